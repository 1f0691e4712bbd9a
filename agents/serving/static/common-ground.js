// Common Ground's board and ending.
import { choices, DISTRICTS, question } from "./common-ground-moves.js";
import { counted, grid, make, panel, seatName, signed, sum, words } from "./parts.js";

export { review } from "./common-ground-review.js";
export const title = "Common Ground";
export const about =
  "Ten rounds to keep the Dial low together, while each of you chases the most Legacy. One of you may be the Baron, who wins if the table fails.";

const OBSERVED_LIMIT = 127;

export const standing = ({ view }) => `You are ${view.role === "baron" ? "the Baron" : "a Citizen"}, with the Dial at ${view.ppm} ppm`;

/** A narrow screen shows the moves alone, so their `context` repeats what the choice turns on. */
export function draw(table) {
  const { view } = table;
  const aim = `You need it to end ${view.role === "baron" ? "at or above" : "below"} ${table.ruleset.dial.danger}.`;
  const aboutTheCard = ["strike", "pledge", "vote", "choose"].includes(view.phase);
  return {
    status: [hand(table), dial(table)],
    board: [make("div.stories", card(table), inForce(table)), seats(table), districts(table)],
    context: make("div.reminder", make("p.note", standing(table), `. ${aim}`), aboutTheCard && card(table)),
    question: view.legal.length > 0 && question(table),
    choices: view.result ? scores(table) : view.legal.length > 0 && choices(table),
  };
}

function dial({ view, ruleset, observed }) {
  const { danger, collapse, tipping_marks } = ruleset.dial;
  const low = Math.min(ruleset.setup.ppm, view.ppm);
  const at = (ppm, radius) => {
    const angle = Math.PI * (1.1 - (1.2 * (Math.min(ppm, collapse) - low)) / (collapse - low));
    return [120 + radius * Math.cos(angle), 115 - radius * Math.sin(angle)];
  };
  const band = (name, from, to) => {
    const long = (to - from) / (collapse - low) > 1 / 1.2 ? 1 : 0;
    return make(`path.${name}`, { d: `M${at(from, 78)} A78 78 0 ${long} 1 ${at(to, 78)}` });
  };
  const placed = (ppm, radius, x, y) => Object.fromEntries(at(ppm, radius).map((value, axis) => [axis ? y : x, value]));
  const marks = tipping_marks.filter((mark) => mark < collapse);
  const drawing = make(
    "svg",
    { viewBox: "0 0 240 172", role: "img", "aria-label": `The Dial stands at ${view.ppm} ppm` },
    band("safe", low, danger),
    band("danger", danger, collapse),
    marks.map((mark) => make(`circle.${view.tipped.includes(mark) ? "tipped" : "mark"}`, { ...placed(mark, 78, "cx", "cy"), r: 4.5 })),
    [...new Set([low, ...marks, danger, collapse])].map((ppm) => make("text.tick", placed(ppm, 103, "x", "y"), ppm)),
    make("line.needle", { x1: 120, y1: 115, ...placed(view.ppm, 67, "x2", "y2") }),
    make("circle.hub", { cx: 120, cy: 115, r: 6 }),
    make("text.reading", { x: 120, y: 158 }, `${view.ppm} ppm`),
  );
  const heading = Math.abs(observed.projected) < OBSERVED_LIMIT ? ` and is heading for ${danger + observed.projected} ppm` : "";
  const outlook = !view.result && view.round < ruleset.setup.rounds && make("p", `With today’s assets it moves ${signed(observed.drift)} ppm next round${heading}.`);
  return panel("dial", "The Dial", drawing, outlook, make("p.note", `The Citizens must end below ${danger} ppm. At ${collapse} the world collapses. Dots are tipping points.`));
}

function card({ view, ruleset, card: effects }) {
  const deck = ["weather", "scenarios", "initiatives", "wildcards"].find((name) => Object.hasOwn(ruleset[name], view.card));
  if (!deck) return null;
  const { title, severe } = ruleset[deck][view.card];
  const passed = sum(view.seats.map(({ vote }) => vote ?? 0)) >= view.seats.length + ruleset.vote.margin;
  const fate = ["pledge", "vote"].includes(view.phase) ? "if it passes" : passed ? "passed" : "failed";
  const kind = { weather: severe ? "Severe Weather" : "Weather", initiatives: `Initiative, ${fate}` }[deck];
  const lines = [view.struck && `Strikes the ${words(view.struck)}`, ...effects].filter(Boolean);
  const isVoid = (line) => deck === "initiatives" && fate === (line.startsWith("If it fails") ? "passed" : "failed");
  const list = make("ul", lines.map((line) => make(`li.${isVoid(line) ? "void" : line.startsWith("In all") ? "net" : ""}`, line)));
  return panel(`story.${deck}`, kind ?? words(deck.slice(0, -1)), make("h3", title), list);
}

function inForce({ view, in_force }) {
  return !view.result && in_force.length > 0 && panel("in-force", "In force", make("ul", in_force.map((line) => make("li", line))));
}

function hand({ view, ruleset, rules, progress }) {
  const { dial, baron, agendas, reckoning } = ruleset;
  const agenda = agendas[view.agenda];
  const goal = agenda && rules.Agendas.find((line) => line.startsWith(`${agenda.title}:`));
  const aim =
    view.role === "baron"
      ? `You win alone if the Dial ends at ${dial.danger} to ${dial.collapse - 1} ppm, or in a Collapse with ${baron.collapse_capital} Capital.` +
        (view.options.unmasking ? " Once revealed, you cannot win." : "")
      : `You win if the Dial ends below ${dial.danger} ppm. Your secret Agenda is worth ${agenda.legacy ?? agendas.legacy} Legacy. ${goal}`;
  const next = Math.min(...reckoning.after_rounds.filter((round) => round >= view.round));
  const coming = !view.result && Number.isFinite(next) && make("p.note", `The next Reckoning is at the end of round ${next}.`);
  return panel(`hand.${view.role}`, "Your role", make("h3", view.role === "baron" ? "The Baron" : "Citizen"), make("p", aim), !view.result && progress.map((line) => make("p.progress", line)), coming);
}

function seats({ view, ruleset }) {
  const rows = view.seats.map((seat, number) => {
    const role = number === view.seat ? view.role : seat.role;
    const heat = (kind) => sum(seat.assets.filter(({ asset }) => ruleset.assets[asset].heat === kind).map(({ count }) => count));
    const said = [
      seat.pledge !== null && `pledged ${counted(seat.pledge, "token")}`,
      seat.vote !== null && `gave ${counted(seat.vote, "token")}`,
      seat.suspect !== null && `named Seat ${seat.suspect}`,
      seat.accusation && `put ${counted(seat.accusation.tokens, "token")} on Seat ${seat.accusation.target}`,
    ];
    return [
      [
        seatName(view, number),
        " ",
        make(`span.role.${role ?? "secret"}`, role ? words(role) : view.options.baron ? "role secret" : "Citizen"),
        seat.revealed && make("span.badge", "revealed"),
        number === view.narrator && make("span.badge", "Narrator"),
        said.some(Boolean) && make("div.note", `Last: ${said.filter(Boolean).join(", ")}`),
      ],
      ...[seat.capital, seat.votes, view.result?.scores[number] ?? seat.legacy, heat("dirty"), heat("clean")],
    ];
  });
  const tallies = Object.keys(view.seats[0].conduct).filter((name) => view.seats.some(({ conduct }) => conduct[name]));
  const conduct = grid(
    "Conduct so far",
    ["Tally", ...view.seats.map((_, number) => seatName(view, number))],
    tallies.map((name) => [words(name), ...view.seats.map(({ conduct }) => conduct[name])]),
  );
  const open = document.querySelector(".seats details")?.open ?? false;
  return panel(
    "seats",
    null,
    grid("The seats", ["Seat", "Capital", "Vote tokens", "Legacy", "Dirty assets", "Clean assets"], rows),
    tallies.length > 0 && make("details", { open }, make("summary", "Conduct so far"), conduct),
  );
}

function districts({ view, ruleset }) {
  const owners = [...view.seats.map(({ assets }, seat) => [seat, assets]), [null, view.unowned]];
  const dot = (seat) => make(`span.dot.seat-${seat}`, { title: `Seat ${seat}` }, seat);
  const figures = (values) => make("small.figures", `${values.heat} ${values.kind}; yields ${values.yield}; ${signed(values.legacy)} Legacy`);
  const tile = (owner, { asset, district, count, defended }) => {
    const values = ruleset.assets[asset];
    const attacked = view.seizure?.owner === owner && view.seizure.asset === asset && view.seizure.district === district;
    return make(
      `li.tile.${values.heat}.${attacked ? "attacked" : ""}`,
      owner === null ? make("span.dot.unowned", { title: "Unowned" }, "–") : dot(owner),
      make("span", values.name, count > 1 && ` ×${count}`, defended > 0 && make("small", count > 1 ? ` (${defended} defended)` : " (defended)"), figures(values)),
    );
  };
  const panels = DISTRICTS.map((name) => {
    const here = ({ district }) => district === name;
    const shared = view.community.filter(here).map(({ asset, seizers }) =>
      make("li.tile.community", make("span", ruleset.assets[asset].name), make("span.dots", seizers.map(dot))),
    );
    const tiles = owners.map(([owner, stacks]) => stacks.filter(here).map((stack) => tile(owner, stack)));
    const heading = [words(name), view.struck === name && make("span.badge", "struck")];
    return panel(`district.${view.struck === name ? "struck" : ""}`, heading, make("ul", tiles, shared));
  });
  const key = ["dirty", "clean", "neutral", "community"].map((kind) => make(`span.tile.${kind}`, words(kind)));
  return make("div.districts", panels, make("p.key.note", key, "A number in a circle is a seat that the asset pays; – is unowned."));
}

function scores({ view, ruleset }) {
  const { scores, roles, agendas, agendas_completed } = view.result;
  const rows = scores.map((score, seat) => [
    seatName(view, seat),
    make(`span.role.${roles[seat]}`, words(roles[seat])),
    agendas[seat] && `${ruleset.agendas[agendas[seat]].title}, ${agendas_completed[seat] ? "met" : "not met"}`,
    score,
  ]);
  return grid("Final scores", ["Seat", "Role", "Agenda", "Legacy"], rows);
}
