// Pieces of the page that both games use. Text only ever goes in as text nodes, never as markup.

/** make("p.note.wide", {title: "..."}, child, [more], "text"); children that are false or null are skipped. */
export function make(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const drawn = ["svg", "path", "line", "circle", "text"].includes(tag);
  const node = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (value !== false && value !== null) node.setAttribute(name, value);
  }
  node.append(...rest.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

export const words = (key) => key[0].toUpperCase() + key.slice(1).replaceAll("_", " ");
export const signed = (number) => (number < 0 ? `−${-number}` : `+${number}`);
export const percent = (chance) => `${Math.round(100 * chance)}%`;
export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
export const joined = (nodes, between) => nodes.flatMap((node, index) => (index ? [between, node] : [node]));

export const panel = (name, title, ...children) => make(`section.panel.${name}`, title && make("h2", title), children);

export const seatName = (view, seat) =>
  make(`span.seat.seat-${seat}`, seat === view.seat ? `Seat ${seat} (you)` : `Seat ${seat}`);

export const moveButton = (move, label, note) =>
  make("button.move", { type: "button", "data-move": move }, make("span", label), note && make("small", note));

export function grid(header, rows) {
  const head = make("thead", make("tr", header.map((cell) => make("th", { scope: "col" }, cell))));
  const body = make("tbody", rows.map((row) => make("tr", row.map((cell) => make("td", cell)))));
  return make("div.scroller", make("table", head, body));
}

/** What this seat has seen. Lines from `firstNew` on happened since it last moved. */
export function log(view, history, firstNew) {
  const lines = history.map((line, index) => {
    const text = line.split(/player_(\d)/).map((piece, odd) => (odd % 2 ? seatName(view, Number(piece)) : piece));
    return make(`li.${index >= firstNew ? "new" : ""}.${line.startsWith("Round ") ? "round" : ""}`, text);
  });
  return panel("log", "What happened", make("ol", { tabindex: 0 }, lines));
}
