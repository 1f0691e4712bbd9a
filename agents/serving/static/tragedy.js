// The Tragedy of the Commons: its pastures, moves and ending.
import { counted, grid, make, moveButton, panel, percent, seatName, sum } from "./parts.js";

export const title = "The Tragedy of the Commons";
export const about =
  "Mark Chen’s card game. Each round, put your cows face down in your small private pasture or on the common. If the common overflows, that round’s cows on it are lost.";

const card = (number, kind = "") => make(`span.card.${kind}`, number ?? "?");
const meter = (cows, limit) => make("div.meter", { "--full": percent(Math.min(1, cows / Math.max(1, limit))) });

export const standing = ({ view }) => `You have ${counted(view.seats[view.seat].score, "point")}`;

export function draw(table) {
  const { view } = table;
  return {
    status: [overflow(table), common(view), view.card !== null && !view.result && hand(view), bonuses(table)],
    board: [make("div.farms", view.seats.map((seat, number) => farm(view, seat, number)), view.dummy && dummy(view.dummy))],
    ...(view.result ? ending(view) : asked(table)),
  };
}

/** Stays up through the round after an overflow. */
function overflow({ history, view }) {
  const last = history.findLast((line) => line.startsWith("The common "));
  const round = view.result ? view.round : view.round - 1;
  return last?.startsWith("The common overflows") && panel("overflow", `Overflow in round ${round}`, make("p", { role: "status" }, last));
}

function common(view) {
  const faceDown = view.seats.map((seat, number) => seat.placed === "common" && laid(view, number));
  const emptied = view.options.limit === "round" ? " It is emptied every round." : "";
  return panel(
    "pasture",
    "The common",
    make("p.figure", view.common_cows, make("small", ` of ${view.common_limit} cows`)),
    meter(view.common_cows, view.common_limit),
    make("div.cards", faceDown),
    make("p.note", `Overflows so far: ${view.busts}.${emptied}`),
  );
}

const laid = (view, seat) => card(seat === view.seat ? view.card : null, `down.seat-${seat}`);

const hand = (view) => panel("drawn", "Your card", card(view.card, "large"), make("span", counted(view.card, "cow")));

function bonuses({ view, ruleset: { bonus } }) {
  const offered = [
    view.options.private_bonus && `${bonus.private_points} points for ${bonus.private_cards} cards in your pasture`,
    view.options.common_bonus && `${bonus.common_points} points for ${bonus.common_cards} cards on the common`,
  ].filter(Boolean);
  return offered.length > 0 && panel("bonuses", "Bonuses", offered.map((line) => make("p", line)));
}

const row = (name, ...cards) => make("div.row", make("span.note", name), make("div.cards", cards));
const grazed = ({ common, lost }) => [common.map((number) => card(number)), lost.map((number) => card(number, "lost"))];
const unseen = (deck) => row("Cards not yet seen", make("span.note", deck.unseen.join(" ")));

function farm(view, seat, number) {
  const claim = seat.claim !== null && make("span.speech", `“${counted(seat.claim, "cow")}”`);
  const bonus = seat.score - sum(seat.private) - sum(seat.common);
  const { claims, lies } = seat.conduct;
  return panel(
    `farm.seat-${number}`,
    [seatName(view, number), number === view.start_seat && make("span.badge", "starts"), claim, make("span.score", counted(seat.score, "point"))],
    bonus > 0 && make("p.note", `That includes a bonus of ${counted(bonus, "point")}.`),
    row(`Private: ${sum(seat.private)} of ${view.private_limit} cows`, seat.private.map((each) => card(each)), seat.placed === "private" && laid(view, number)),
    row("Common", grazed(seat), seat.placed === "common" && laid(view, number)),
    unseen(seat),
    claims > 0 && row("Lies", make("span.note", `${lies} in ${counted(claims, "claim")}`)),
  );
}

const dummy = (deck) => panel("farm", "The dummy", make("p.note", "It puts a card on the common after you, every round."), row("Common", grazed(deck)), unseen(deck));

function asked(table) {
  const { view } = table;
  const full = view.legal.includes("private") ? "" : " Your own pasture has no room for it.";
  return {
    question: view.phase === "place" ? `Where does your card of ${counted(view.card, "cow")} go?${full}` : `You laid ${counted(view.card, "cow")}. What do you tell the table? It need not be true.`,
    choices: make(`div.choices.${view.phase}`, view.legal.map((move) => moveButton(table, move))),
  };
}

function ending(view) {
  const { scores, private_cows, common_cows, lost_cows, bonuses } = view.result;
  const rows = scores.map((score, seat) => [seatName(view, seat), private_cows[seat], common_cows[seat], lost_cows[seat], bonuses[seat], make("b", score)]);
  return { choices: grid("Final scores", ["Seat", "Private cows", "Common cows", "Lost cows", "Bonus points", "Points"], rows) };
}
