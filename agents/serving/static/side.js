// The panels that every game has: its rules, the invitations, the wait for others, and the review of one's moves.
import { make, panel, percent, seatName, withSeats } from "./parts.js";

export function rules(table, open) {
  const [goal, ...others] = Object.entries(table.rules);
  if (!goal) return "";
  const section = ([heading, lines]) => make("section", make("h3", heading), make("ul", lines.map((line) => make("li", line))));
  const summary = make("summary", make("b", "How to play. "), goal[1][0]);
  return make("details.panel.rules", { open }, summary, make("div.sections", [goal, ...others].map(section)));
}

export function invitations({ view, guests, seeded, people }) {
  const links = guests.filter(({ invitation }) => invitation).map(({ seat, invitation: token }) => {
    const value = `${location.origin}${location.pathname}#join=${token}`;
    const onfocus = ({ target }) => target.select();
    return make("label.field", seatName(view, Number(seat)), make("input", { readonly: true, value, onfocus }));
  });
  const chosen = seeded && people.length > 1 && make("p.note", "The host chose the seed or their role, so may know the deal.");
  const sending = make("p", "Send each person their own link. It opens once, and the seat is then theirs.");
  return links.length > 0 ? panel("invitations", "Invite the others", sending, links, chosen) : chosen;
}

export function waiting({ view, absent }) {
  const why = absent.includes(view.to_act) ? ", who has not opened their link yet." : ".";
  const whom = view.to_act === undefined ? "another seat" : seatName(view, view.to_act);
  return panel("waiting", null, make("h2", { tabindex: -1 }, "Waiting"), make("p", { role: "status" }, "It is up to ", whom, why));
}

export function costlyMoves({ view, review: { costly_moves: moves } }) {
  if (!moves) return null;
  const line = ({ round, played, better, cost }) =>
    make("li", `Round ${round}: you chose `, make("b", withSeats(view, played)), ". The bot prefers ", make("b", withSeats(view, better)), `, which is worth about ${percent(cost)} of a win more.`);
  return [
    make("h3", "The moves that cost you most"),
    moves.length > 0 ? make("ol.costly", moves.map(line)) : make("p", "None of your moves was clearly worse than the bot’s."),
    make("p.note", "The trained bot played on from each move, knowing only what you knew. These are estimates."),
  ];
}
