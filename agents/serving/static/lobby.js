// The form that starts a game. Its options are read from the game's own schema.
import { make, panel, words } from "./parts.js";

const field = (label, control, note) => make("label.field", make("span", label), control, note && make("small", note));
const select = (name, pairs, chosen) =>
  make("select", { name }, pairs.map(([value, label]) => make("option", { value: JSON.stringify(value), selected: value === chosen }, label)));
const read = ({ type, value }) => (value === "" ? null : type === "number" ? Number(value) : JSON.parse(value));

function option(name, schema) {
  const kind = schema.anyOf?.[0] ?? schema;
  if (kind.type === "number") {
    const range = { name, type: "number", min: kind.minimum, max: kind.maximum, step: "any", value: schema.default };
    return field(words(name), make("input", { ...range, required: true }), schema.description);
  }
  const pairs =
    kind.type === "boolean"
      ? [[false, "Off"], [true, "On"]]
      : kind.enum?.map((value) => [value, words(value)]) ??
        Array.from({ length: kind.maximum - kind.minimum + 1 }, (_, step) => [kind.minimum + step, `${kind.minimum + step}`]);
  return field(words(name), select(name, schema.anyOf ? [[null, "As usual"], ...pairs] : pairs, schema.default), schema.description);
}

export function lobby({ game, title, roles, bots, options }, about, start) {
  const { players, ...others } = options;
  const onsubmit = (event) => {
    event.preventDefault();
    const values = [...event.target.querySelectorAll("[name]")].map((control) => [control.name, read(control)]);
    const { bot, role, seed, ...chosen } = Object.fromEntries(values);
    start({ game, bot, role, seed, options: chosen });
  };
  const seed = make("input", { name: "seed", type: "number", min: 0, max: Number.MAX_SAFE_INTEGER });
  const anyRole = [[null, "As dealt"], ...roles.map((role) => [role, words(role)])];
  return panel(
    game,
    title,
    make("p", about),
    make(
      "form",
      { onsubmit },
      option("players", players),
      field("Bots", select("bot", bots.map((name) => [name, words(name)]), "champion")),
      roles.length > 1 && field("Your role", select("role", anyRole)),
      make(
        "details",
        make("summary", "More options"),
        Object.entries(others).map(([name, schema]) => option(name, schema)),
        field("Seed", seed, "The same seed deals the same game."),
      ),
      make("button.button", { type: "submit" }, "Deal"),
    ),
  );
}
