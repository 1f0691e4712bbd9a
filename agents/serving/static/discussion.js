// The discussion under way: what has been said in it, and a line for one's own words.
import { make, panel, seatName, withSeats } from "./parts.js";

const LONGEST = 200;

/** `draft` is what had been typed when the page was last drawn. */
export function discussion({ view, floor, talk, absent }, draft, say) {
  const words = make("input", { name: "words", value: draft, maxlength: LONGEST, autocomplete: "off", "aria-label": "What you say" });
  const onsubmit = (event) => {
    event.preventDefault();
    say(words.value);
  };
  const pass = make("button.quiet", { type: "button", onclick: () => say("") }, "Say nothing");
  const why = absent.includes(floor.seat) ? ", who has not opened their link yet." : ".";
  return panel(
    "discussion",
    null,
    make("h2", { tabindex: -1 }, `Discussion before ${floor.before}, round ${floor.turn} of ${floor.rounds}`),
    talk.length > 0 && make("ol", talk.map((line) => make("li", withSeats(view, line)))),
    floor.seat === view.seat
      ? [make("p.note", "All hear it, and it binds nobody."), make("form", { onsubmit }, words, make("button.button", { type: "submit" }, "Say it"), pass)]
      : make("p", { role: "status" }, "The floor is with ", seatName(view, floor.seat), why),
  );
}
