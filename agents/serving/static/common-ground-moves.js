// What Common Ground asks of the person, and a button for each legal move.
import { counted, joined, make, moveButton, seatName, signed, sum, words } from "./parts.js";

export const DISTRICTS = ["delta", "reach", "verge", "rim"];
const HEATS = { clean: "Cools the Dial 1 ppm a round.", dirty: "Warms the Dial 1 ppm a round.", neutral: "Leaves the Dial alone." };

export function question({ view, ruleset, observed }) {
  const own = view.seats[view.seat];
  const needed = view.seats.length + ruleset.vote.margin;
  if (view.seizure) return [seizure(view, ruleset.assets, observed.roll_needed), view.phase === "claim" && " It failed, so a Baron may reveal themselves and claim the asset."];
  return {
    strike: "You are the Narrator: pick the district that the Weather strikes.",
    pledge: `The Initiative needs ${needed} tokens. Say how many you will give; it binds nobody.`,
    vote: `The Initiative has ${sum(view.seats.map(({ vote }) => vote ?? 0))} of the ${needed} tokens that it needs. You hold ${own.votes}; they are spent, pass or fail.`,
    choose: view.legal.some((move) => move.startsWith("pick"))
      ? "The card has you pick a seat, in front of everyone."
      : `The card offers you a choice, in front of everyone. You hold ${own.capital} Capital.`,
    action: `${counted(view.actions_left, "action")} left, and ${own.capital} Capital.`,
    suspect: "A Reckoning. Name a suspect aloud; it binds nobody.",
    accuse: "A Reckoning. Put tokens on a suspect, in secret. The seat with the most is confronted; a tie confronts nobody.",
    confront: "The Reckoning confronts you: you have the most tokens on you.",
  }[view.phase];
}

function seizure(view, assets, roll) {
  const { asset, district, owner, attackers, defenders } = view.seizure;
  const names = (seats) => joined(seats.map((seat) => seatName(view, seat)), ", ");
  return [
    names(attackers),
    attackers.length > 1 ? " attack " : " attacks ",
    owner === null ? "the unowned" : owner === view.seat ? "your" : [seatName(view, owner), "’s"],
    ` ${assets[asset].name} in the ${words(district)}`,
    defenders.length > 0 && [", defended by ", names(defenders)],
    ".",
    view.phase !== "claim" && ` As it stands, two dice must make ${roll} or more.`,
  ];
}

export function choices(table) {
  const { legal, phase } = table.view;
  const withVerb = (...verbs) => legal.filter((move) => verbs.includes(move.split(" ")[0]));
  const buttons = (moves) => make("div.choices", moves.map((move) => moveButton(table, move)));
  if (phase !== "action") return buttons([...legal.filter((move) => move !== "pass"), ...withVerb("pass")]);
  const group = (heading, moves) => moves.length > 0 && [make("h3", heading), buttons(moves)];
  return [
    buttons(withVerb("pass", "fundraise")),
    group("Seize a dirty asset", withVerb("seize")),
    make("h3", "Build, in one of the four districts"),
    catalogue(table),
    group("Unowned assets", withVerb("buy")),
    group("Your assets", withVerb("defend", "retire")),
  ];
}

/** Those out of reach are listed too, so that there is something to save for. */
function catalogue({ view, ruleset, moves }) {
  const now = (key, name) => view.terms?.[`assets.${key}.${name}`];
  const assets = Object.entries(ruleset.assets)
    .filter(([, { supply }]) => supply > 0)
    .map(([key, asset]) => [key, { ...asset, cost: now(key, "cost") ?? asset.cost, yield: now(key, "yield") ?? asset.yield }]);
  assets.sort(([, one], [, other]) => Object.keys(HEATS).indexOf(one.heat) - Object.keys(HEATS).indexOf(other.heat) || one.cost - other.cost);
  return assets.map(([key, asset]) => {
    const figures = `Costs ${asset.cost} Capital. Yields ${asset.yield} a round, ${signed(asset.legacy)} Legacy. ${HEATS[asset.heat]}`;
    const short = asset.cost - view.seats[view.seat].capital;
    const places = DISTRICTS.map((district) => [district, `build ${key} ${district}`])
      .filter(([, move]) => moves[move])
      .map(([district, move]) => make("button.move", { type: "button", "data-move": move, "aria-label": moves[move].label }, words(district)));
    const barred = now(key, "banned") || view.terms?.["actions.per_turn"] === 0;
    const why = view.supply[key] === 0 ? "None is left." : barred ? "A card in force forbids it." : `You need ${short} more Capital.`;
    const lacking = make("small.lacking", why);
    const name = make("div", make("b", asset.name), make("small", `${asset.heat} ${asset.kind}`));
    return make(`div.offer.${asset.heat}`, name, places.length > 0 ? make("div.places", places) : lacking, make("small.terms", figures));
  });
}
