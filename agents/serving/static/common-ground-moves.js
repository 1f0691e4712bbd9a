// What Common Ground asks of the person, and a button for each legal move.
import { counted, joined, make, moveButton, seatName, signed, sum, words } from "./parts.js";

export const DISTRICTS = ["delta", "reach", "verge", "rim"];

const PASSES = {
  action: "End your turn",
  pledge: "Pledge 0",
  vote: "Vote 0",
  join: "Stay out",
  recruit: "Stand alone",
  support: "Stay out",
  claim: "Make no claim",
  suspect: "Name nobody",
  accuse: "Accuse nobody",
};

/** A move's label and its price or effect. */
function describe({ view, ruleset }, move) {
  const [verb, ...rest] = move.split(" ");
  const { actions, collective, reckoning } = ruleset;
  const target = rest.find((word) => word.startsWith("seat+"));
  const seat = target && `Seat ${(view.seat + Number(target.slice(5))) % view.seats.length}`;
  const asset = ruleset.assets[rest[0]];
  const place = () => `${asset.name} in the ${words(rest[1])}`;
  return {
    pass: () => [PASSES[view.phase]],
    fundraise: () => ["Fundraise", `${signed(actions.fundraise)} Capital`],
    build: () => [`Build ${place()}`],
    buy: () => [`Buy ${place()}`, `costs ${asset.cost}`],
    defend: () => [`Defend ${place()}`, `costs ${actions.defend_cost}`],
    retire: () => [`Retire ${place()}`, `costs ${actions.retire_cost}`],
    seize: () => [`Seize ${seat ? `${seat}’s` : "the unowned"} ${place()}`, `costs ${collective.cost}`],
    join: () => ["Join the attack", `costs ${collective.cost}`],
    recruit: () => ["Recruit defenders"],
    support: () => ["Defend the owner", `costs ${collective.cost}`],
    claim: () => ["Claim it", "reveals you as the Baron"],
    reveal: () => ["Reveal your role"],
    pay: () => ["Pay off your accusers", `${reckoning.payoff} each`],
    strike: () => [`Strike the ${words(rest[0])}`],
    pledge: () => [`Pledge ${rest[0]}`],
    vote: () => [`Vote ${rest[0]}`],
    suspect: () => [`Name ${seat}`],
    accuse: () => [`Accuse ${seat}`, counted(Number(rest[1]), "token")],
  }[verb]();
}

export const nameMove = (table, move) => describe(table, move).slice(0, move.startsWith("accuse") ? 2 : 1).join(", ");

export function question({ view, ruleset, observed }) {
  const own = view.seats[view.seat];
  const needed = view.seats.length + ruleset.vote.margin;
  if (view.seizure) return [seizure(view, ruleset.assets, observed.roll_needed), view.phase === "claim" && " It failed, so a Baron may claim the asset."];
  return {
    strike: "You are the Narrator: pick the district that the Weather strikes.",
    pledge: `The Initiative needs ${needed} tokens. Say how many you will give; it binds nobody.`,
    vote: `The Initiative has ${sum(view.seats.map(({ vote }) => vote ?? 0))} of the ${needed} tokens that it needs. You hold ${own.votes}; they are spent, pass or fail.`,
    action: `${counted(view.actions_left, "action")} left, and ${own.capital} Capital.`,
    suspect: "A Reckoning. Name a suspect aloud; it binds nobody.",
    accuse: "A Reckoning. Put tokens on a suspect, in secret. The seat with the most is confronted.",
    confront: "The Reckoning confronts you.",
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
    view.phase !== "claim" && ` As it stands, two dice must make ${roll}.`,
  ];
}

export function choices(table) {
  const { legal, phase } = table.view;
  const withVerb = (...verbs) => legal.filter((move) => verbs.includes(move.split(" ")[0]));
  const buttons = (moves) => make("div.choices", moves.map((move) => moveButton(move, ...describe(table, move))));
  if (phase !== "action") return buttons([...legal.filter((move) => move !== "pass"), ...withVerb("pass")]);
  const group = (heading, moves, lay = buttons) => moves.length > 0 && [make("h3", heading), lay(moves)];
  return [
    buttons(withVerb("pass", "fundraise")),
    group("Collective Action", withVerb("seize")),
    group("Build", withVerb("build"), (moves) => catalogue(table, moves)),
    group("Unowned assets", withVerb("buy")),
    group("Your assets", withVerb("defend", "retire")),
  ];
}

function catalogue(table, moves) {
  return [...new Set(moves.map((move) => move.split(" ")[1]))].map((key) => {
    const asset = table.ruleset.assets[key];
    const figures = `cost ${asset.cost} · yield ${asset.yield} · Legacy ${signed(asset.legacy)}`;
    const places = DISTRICTS.map((district) => {
      const button = moveButton(`build ${key} ${district}`, words(district));
      button.ariaLabel = nameMove(table, button.dataset.move);
      return button;
    });
    return make(`div.offer.${asset.heat}`, make("div", make("b", asset.name), make("small", figures)), make("div.places", places));
  });
}
