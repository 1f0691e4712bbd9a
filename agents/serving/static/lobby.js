// The form that starts a game. Its options are read from the game's own schema.
import { counted, make, panel, words } from "./parts.js";

const field = (label, control, note) => make("label.field", make("span", label), control, note && make("small", note));
const select = (name, pairs, chosen) =>
  make("select", { name }, pairs.map(([value, label]) => make("option", { value: JSON.stringify(value), selected: value === chosen }, label)));
const read = ({ type, value }) => (value === "" ? null : type === "number" ? Number(value) : JSON.parse(value));

function option(name, schema, chosen = schema.default) {
  const kind = schema.anyOf?.[0] ?? schema;
  if (kind.type === "number") {
    const range = { name, type: "number", min: kind.minimum, max: kind.maximum, step: "any", value: chosen };
    return field(words(name), make("input", { ...range, required: true }), schema.description);
  }
  const pairs =
    kind.type === "boolean"
      ? [[false, "Off"], [true, "On"]]
      : kind.enum?.map((value) => [value, words(value)]) ??
        Array.from({ length: kind.maximum - kind.minimum + 1 }, (_, step) => [kind.minimum + step, `${kind.minimum + step}`]);
  return field(words(name), select(name, schema.anyOf ? [[null, "As usual"], ...pairs] : pairs, chosen), schema.description);
}

/** What the browser keeps of a game in play, to tell it from the others. */
export function rowOf(game, table, facts) {
  const { view, people, guests } = table;
  const seats = `${counted(view.options.players, "seat")}${people.length > 1 ? `, ${people.length} people` : ""}`;
  const about = [game.standing?.(table), ...facts, seats].filter(Boolean).join(" · ");
  return { title: game.title, about, played: Date.now(), links: guests.map(({ invitation }) => invitation) };
}

export function gamesInPlay(games, giveUp) {
  const when = (played) => new Date(played).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
  const latestFirst = Object.entries(games).sort(([, one], [, other]) => (other.played ?? 0) - (one.played ?? 0));
  const rows = latestFirst.map(([key, { title, about, played }]) =>
    make(
      "div.resume",
      make("span", make("b", title), played && make("small", ` last played ${when(played)}`), make("div", about)),
      make("a.button", { href: `#${key}` }, "Resume"),
      make("button.quiet", { type: "button", onclick: () => confirm("Give up this game? If others are playing it, a bot takes your seat.") && giveUp(key) }, "Give up"),
    ),
  );
  return rows.length > 0 && panel("in-play", "Your games in play", rows);
}

/** A list whose note says what the chosen entry means. `entries` are [value, label, about]. */
function explained(label, name, entries, chosen) {
  const control = select(name, entries, chosen);
  const made = field(label, control, " ");
  const explain = () => (made.lastChild.textContent = entries[control.selectedIndex][2]);
  const pick = (value) => ((control.value = JSON.stringify(value)), explain());
  control.addEventListener("change", explain);
  explain();
  return { made, control, pick };
}

/** Only some bots can play a group or a skill, so each of these choices keeps the others in step. */
function opponentFields({ opponents, groups, skills, options }, last) {
  const bots = explained("Bots", "bot", opponents.map(({ name, label, about }) => [name, label, about]), last?.bot);
  const able = opponents.find(({ types }) => types);
  if (!able || !options.group) return [bots.made];
  const entries = (lines) => Object.entries(lines).map(([key, about]) => [key, words(key), about]);
  const group = explained("Their group", "group", entries(groups), last?.options.group ?? options.group.default);
  const skill = explained("Their skill", "skill", [[null, "As in the group", "Each bot has the skill that its group deals it."], ...entries(skills)], last?.skill);
  const canPlay = () => opponents[bots.control.selectedIndex].types;
  group.control.onchange = skill.control.onchange = () => canPlay() || bots.pick(able.name);
  bots.control.onchange = () => canPlay() || [group.pick(options.group.default), skill.pick(null)];
  bots.control.onchange();
  return [bots.made, group.made, skill.made];
}

/** `last` is what was asked for the last time. */
export function lobby(entry, last, start) {
  const { game, title, about, roles, options, groups, discussion } = entry;
  const { players, ...others } = options;
  if (Object.keys(groups).length > 0) delete others.group;
  const onsubmit = (event) => {
    event.preventDefault();
    const values = [...event.target.querySelectorAll("[name]")].map((control) => [control.name, read(control)]);
    const { bot, skill, people, role, seed, discussion: rounds, ...chosen } = Object.fromEntries(values);
    if (chosen.players === 1 && chosen.talk) chosen.talk = false; // There is nobody to talk to.
    if (chosen.group && chosen.group !== options.group.default) delete chosen.ambition; // The group deals it.
    start({ game, bot, skill, people, role, seed, discussion: rounds, options: chosen });
  };
  const people = { minimum: 1, maximum: players.maximum, default: 1, description: "Each gets a secret link. Bots take the other seats." };
  const talk = { minimum: 0, maximum: discussion?.most, default: discussion?.usual, description: "Rounds of free talk before each Reckoning, for people and language models." };
  const seed = make("input", { name: "seed", type: "number", min: 0, max: Number.MAX_SAFE_INTEGER });
  const anyRole = [[null, "As dealt"], ...roles.map((role) => [role, words(role)])];
  return panel(
    game,
    title,
    make("p", about),
    make(
      "form",
      { onsubmit },
      option("players", players, last?.options.players),
      option("people", people, last?.people),
      opponentFields(entry, last),
      roles.length > 1 && field("Your role", select("role", anyRole, last?.role)),
      discussion && option("discussion", talk, last?.discussion),
      make(
        "details",
        make("summary", "More options"),
        Object.entries(others).map(([name, schema]) => option(name, schema, last?.options[name])),
        field("Seed", seed, "The same seed deals the same game."),
      ),
      make("button.button", { type: "submit" }, "Deal"),
    ),
  );
}
