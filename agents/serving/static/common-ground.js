// Common Ground's board and ending.
import { choices, DISTRICTS, question } from "./common-ground-moves.js";
import { grid, make, panel, percent, seatName, signed, sum, words } from "./parts.js";

export { nameMove } from "./common-ground-moves.js";
export const title = "Common Ground";
export const about =
  "Ten rounds to keep the Dial low together, while each of you chases the most Legacy. One of you may be the Baron, who wins if the table fails.";

const OBSERVED_LIMIT = 127;
const VERDICTS = {
  table: "The table wins together.",
  baron: "The Baron wins alone.",
  failed: "The table fails its goal.",
  collapse: "The world collapses, and nobody wins.",
};
const GOALS = {
  sanctuary: (a) => `own ${a.sanctuary_assets} or more nature assets, and more than anyone else`,
  heartland: (a) => `in one district, own ${a.heartland_lead} more assets than anyone else`,
  smokestack: (a) => `collect income from a dirty asset in ${a.smokestack_rounds} rounds`,
  unbroken: () => "never lose an asset to the Weather",
  bulwark: (a) => `have ${a.bulwark_assets} defended assets in one district`,
  commons: (a) => `join ${a.commons_seizures} successful seizures, the first by round ${a.commons_first_by}`,
};
const EFFECTS = {
  dial: (amount) => `The Dial moves ${signed(+amount)}`,
  capital: (amount) => `Everyone: ${signed(+amount)} Capital`,
  votes: (amount) => `Everyone: ${signed(+amount)} to their vote tokens`,
  per_asset: (group, amount) => `${signed(+amount)} Capital for each ${group} asset owned`,
  spawn: (asset, district) => `An unowned ${words(asset)} appears in the ${words(district)}`,
  close: () => "An unowned dirty asset closes",
  privatise: () => "The oldest Community asset becomes unowned",
  draw: () => "Another card is drawn",
};

export function draw(table) {
  const { view, suspicions } = table;
  return {
    status: [dial(table), card(table), hand(table)],
    board: [suspicions?.length > 0 && suspected(table), seats(table), districts(table)],
    question: view.result ? VERDICTS[view.result.outcome] : question(table),
    choices: view.result ? scores(view) : choices(table),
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
  const heading = Math.abs(observed.projected) < OBSERVED_LIMIT ? ` and is heading for ${danger + observed.projected}` : "";
  const outlook = !view.result && view.round < ruleset.setup.rounds && make("p", `With today’s assets it moves ${signed(observed.drift)} next round${heading}.`);
  return panel("dial", "The Dial", drawing, outlook, make("p.note", `End below ${danger}. At ${collapse} the world collapses. Dots are tipping points.`));
}

function card({ view, ruleset }) {
  const deck = ["weather", "scenarios", "initiatives", "wildcards"].find((name) => Object.hasOwn(ruleset[name], view.card));
  if (!deck) return null;
  const { title, kinds, severe, effects } = ruleset[deck][view.card];
  const lines =
    deck === "weather"
      ? [
          view.struck && `Strikes the ${words(view.struck)}`,
          `Undefended ${kinds.join(", ")} assets there pay nothing`,
          severe && "Each owner loses the cheapest of them",
        ]
      : [...(deck === "initiatives" ? [`dial ${ruleset.vote.dial}`] : []), ...effects].map((effect) => {
          const [operation, ...rest] = effect.split(" ");
          return EFFECTS[operation](...rest);
        });
  const kind = { weather: severe ? "Severe Weather" : "Weather", initiatives: "Initiative, if it passes" }[deck];
  const list = make("ul", lines.filter(Boolean).map((line) => make("li", line)));
  return panel(`story.${deck}`, kind ?? words(deck.slice(0, -1)), make("h3", title), list);
}

function hand({ view, ruleset }) {
  const { dial, baron, agendas } = ruleset;
  const aim =
    view.role === "baron"
      ? `You win alone if the Dial ends at ${dial.danger} to ${dial.collapse - 1}, or in a Collapse with ${baron.collapse_capital} Capital.` +
        (view.options.unmasking ? " Once revealed, you cannot win." : "")
      : [make("b", words(view.agenda)), `, your secret Agenda, scores ${agendas.legacy}: ${GOALS[view.agenda](agendas)}.`];
  return panel(`hand.${view.role}`, "Your role", make("h3", view.role === "baron" ? "The Baron" : "Citizen"), make("p", aim));
}

function seats({ view, ruleset }) {
  const rows = view.seats.map((seat, number) => {
    const role = number === view.seat ? view.role : seat.role;
    const heat = (kind) => sum(seat.assets.filter(({ asset }) => ruleset.assets[asset].heat === kind).map(({ count }) => count));
    const said = [
      seat.pledge !== null && `pledged ${seat.pledge}`,
      seat.vote !== null && `voted ${seat.vote}`,
      seat.suspect !== null && `named Seat ${seat.suspect}`,
      seat.accusation && `put ${seat.accusation.tokens} on Seat ${seat.accusation.target}`,
    ];
    return [
      [seatName(view, number), number === view.narrator && make("span.badge", "Narrator")],
      make(`span.role.${role ?? "secret"}`, role ? words(role) : view.options.baron ? "secret" : "Citizen"),
      ...[seat.capital, seat.votes, seat.legacy, heat("dirty"), heat("clean")],
      make("span.note", said.filter(Boolean).join(", ")),
    ];
  });
  const tallies = Object.keys(view.seats[0].conduct).filter((name) => view.seats.some(({ conduct }) => conduct[name]));
  const conduct = grid(
    ["", ...view.seats.map((_, number) => seatName(view, number))],
    tallies.map((name) => [words(name), ...view.seats.map(({ conduct }) => conduct[name])]),
  );
  const open = document.querySelector(".seats details")?.open ?? false;
  return panel(
    "seats",
    null,
    grid(["Seat", "Role", "Capital", "Votes", "Legacy", "Dirty", "Clean", "Last"], rows),
    tallies.length > 0 && make("details", { open }, make("summary", "Conduct so far"), conduct),
  );
}

function districts({ view, ruleset }) {
  const owners = [...view.seats.map(({ assets }, seat) => [seat, assets]), [null, view.unowned]];
  const dot = (seat) => make(`span.dot.seat-${seat}`, { title: `Seat ${seat}` }, seat);
  const tile = (owner, { asset, district, count, defended }) => {
    const values = ruleset.assets[asset];
    const attacked = view.seizure?.owner === owner && view.seizure.asset === asset && view.seizure.district === district;
    return make(
      `li.tile.${values.heat}.${attacked ? "attacked" : ""}`,
      { title: `${words(values.heat)}, ${values.kind}: yields ${values.yield}, Legacy ${signed(values.legacy)}` },
      owner === null ? make("span.dot.unowned", { title: "Unowned" }, "–") : dot(owner),
      make("span", values.name, count > 1 && ` ×${count}`, defended > 0 && make("small", count > 1 ? ` (${defended} defended)` : " (defended)")),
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
  return make("div.districts", panels, make("p.key.note", key, "Numbers are the seats that it pays; – is unowned."));
}

function scores(view) {
  const { scores, roles, agendas, agendas_completed, champion, ppm } = view.result;
  const rows = scores.map((score, seat) => [
    seatName(view, seat),
    make(`span.role.${roles[seat]}`, words(roles[seat])),
    agendas[seat] && `${words(agendas[seat])} ${agendas_completed[seat] ? "✓" : "✗"}`,
    score,
  ]);
  return [
    make("p", `The Dial ended at ${ppm} ppm. `, champion !== null && [seatName(view, champion), " is the champion."]),
    grid(["Seat", "Role", "Agenda", "Legacy"], rows),
  ];
}

function suspected({ view, suspicions }) {
  const { roles } = view.result;
  const baron = roles.indexOf("baron");
  const bots = roles.map((_, seat) => seat).filter((seat) => seat !== view.seat && seat !== baron);
  const cell = ({ seats, nobody }) => {
    const chance = Math.max(nobody, ...seats);
    const suspect = seats.indexOf(chance);
    const all = [...seats.map((each, seat) => `Seat ${seat}: ${percent(each)}`), `Nobody: ${percent(nobody)}`];
    const name = suspect < 0 ? "Nobody" : suspect === view.seat ? "You" : `Seat ${suspect}`;
    return make(`span.suspect.${suspect === baron ? "right" : ""}`, { title: all.join("\n"), "--chance": percent(chance) }, `${name}: ${percent(chance)}`);
  };
  const rows = suspicions.map(({ round, beliefs }) => [round, ...bots.map((bot) => beliefs[bot] && cell(beliefs[bot]))]);
  const truth = baron < 0 ? "There was no Baron." : [seatName(view, baron), " was the Baron."];
  const table = grid(["Round", ...bots.map((bot) => seatName(view, bot))], rows);
  return panel("suspicions", "Whom each bot suspected", make("p", truth, " Green is right."), table);
}
