// A table of several people: what all are told, and the host's links and say over the guests' seats.
import { make, seatName, withSeats } from "./parts.js";

const ONLY_HERE = /^(localhost|.+\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

export function notices({ view, notices, seeded, people }) {
  const chosen = seeded && people.length > 1 && "The host chose the seed or their role, so may know the deal.";
  const lines = [...notices, chosen].filter(Boolean).map((line) => make("p", withSeats(view, line)));
  return lines.length > 0 && make("div.notices", { role: "status" }, lines);
}

/** `change(seat, "link" or "bot")` asks the server. The panel is open while a link waits to be opened. */
export function guests({ view, guests }, wasOpen, change) {
  if (guests.length === 0 || view.result) return null;
  const row = ({ seat, invitation, has_moved }) => {
    const value = `${location.origin}${location.pathname}#join=${invitation}`;
    const link = { readonly: true, value, "aria-label": `The link for Seat ${seat}`, onfocus: ({ target }) => target.select() };
    const button = (label, to, check) => make("button.quiet", { type: "button", onclick: () => (!check || confirm(check)) && change(seat, to) }, label);
    return make(
      "div.guest",
      seatName(view, seat),
      invitation ? make("input", link) : make("span.note", has_moved ? "Playing." : "Their link has been opened."),
      !has_moved && button("New link", "link"),
      button("Seat a bot", "bot", `Let a bot play Seat ${seat} for the rest of the game?`),
    );
  };
  const inviting = guests.some(({ invitation }) => invitation);
  const onlyHere = [
    "These links work only on this computer. For guests on others, start the server with ",
    make("code", "--host 0.0.0.0"),
    " and open this page by this computer’s network address.",
  ];
  return make(
    `details.panel.guests.${inviting ? "invitations" : ""}`,
    { open: inviting || wasOpen },
    make("summary", inviting ? "Send each guest their own link. It opens once." : "Your guests, and new links"),
    guests.map(row),
    inviting && ONLY_HERE.test(location.hostname) && make("p.note.only-here", onlyHere),
  );
}
