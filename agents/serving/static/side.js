// The panels that every game has: its rules, what came of one's last move, the wait for others, and the review of one's moves.
import { make, panel, seatName, withSeats } from "./parts.js";

export function rules(table, open) {
  const [goal, ...others] = Object.entries(table.rules);
  if (!goal) return "";
  const section = ([heading, lines]) => make("section", make("h3", heading), make("ul", lines.map((line) => make("li", line))));
  const summary = make("summary", make("b", "How to play. "), goal[1][0]);
  return make("details.panel.rules", { open }, summary, make("div.sections", [goal, ...others].map(section)));
}

export const outcome = ({ view, outcome }) =>
  outcome.length > 0 && make("p.outcome", { role: "status" }, make("b", "How it came out. "), withSeats(view, outcome.join(" ")));

export function waiting(table) {
  const { view, absent } = table;
  const why = absent.includes(view.to_act) ? ", who has not opened their link yet." : ".";
  const whom = view.to_act === undefined ? "another seat" : seatName(view, view.to_act);
  return panel("waiting", null, make("h2", { tabindex: -1 }, "Waiting"), outcome(table), make("p", { role: "status" }, "It is up to ", whom, why));
}

export const why = (view, heading, reasons, suspicion) =>
  make(
    "div.why",
    reasons.length > 0 && [make("b", `${heading}:`), make("ul", reasons.map((reason) => make("li", withSeats(view, reason))))],
    suspicion && make("p", withSeats(view, suspicion)),
  );

export function costlyMoves(view, moves) {
  if (!moves) return [];
  const line = ({ round, setting, played, better, worth, reasons, of_played, suspicion }) =>
    make(
      "li",
      make("p.note", `Round ${round}. `, withSeats(view, setting)),
      make("p", "You chose ", make("b", withSeats(view, played)), ". The bot prefers ", make("b", withSeats(view, better)), `, which is worth about ${worth} more.`),
      why(view, "The bot’s move", reasons),
      why(view, "Your move", of_played, suspicion),
    );
  return [
    make("h3", "The moves that cost you most"),
    moves.length > 0 ? make("ol.costly", moves.map(line)) : make("p", "None of your moves was clearly worse than the bot’s."),
    make("p.note", "The trained bot played on from both moves, knowing only what you knew. A gap that luck could explain is left out."),
  ];
}
