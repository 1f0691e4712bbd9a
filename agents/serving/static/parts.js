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

/** The server calls seats player_0, player_1 and so on. */
export const withSeats = (view, text) => text.split(/player_(\d)/).map((piece, odd) => (odd % 2 ? seatName(view, Number(piece)) : piece));

export function moveButton({ view, moves }, move) {
  const { label, effect, warning } = moves[move];
  const notes = [effect && make("small", withSeats(view, effect)), warning && make("small.warning", warning)];
  return make("button.move", { type: "button", "data-move": move }, make("span", withSeats(view, label)), notes);
}

export function grid(name, header, rows) {
  const head = make("thead", make("tr", header.map((cell) => make("th", { scope: "col" }, cell))));
  const body = make("tbody", rows.map((row) => make("tr", row.map((cell) => make("td", cell)))));
  return make("div.scroller", { tabindex: 0, role: "group", "aria-label": name }, make("table", head, body));
}

/** `lines` holds a class and [round, value] points for each line. The first and last tick bound the values. */
export function lineChart(description, lines, { ticks, label }) {
  const rounds = [...new Set(lines.flatMap(([, points]) => points.map(([round]) => round)))];
  const [first, last] = [Math.min(...rounds), Math.max(...rounds)];
  const x = (round) => 62 + (268 * (round - first)) / Math.max(1, last - first);
  const y = (value) => 130 - (120 * (value - ticks[0])) / (ticks.at(-1) - ticks[0]);
  return make(
    "svg.chart",
    { viewBox: "0 0 340 166", role: "img", "aria-label": description },
    ticks.map((tick) => [make("line", { x1: 62, x2: 330, y1: y(tick), y2: y(tick) }), make("text.value", { x: 56, y: y(tick) }, label(tick))]),
    rounds.map((round) => make("text", { x: x(round), y: 143 }, round)),
    make("text", { x: 196, y: 159 }, "Round"),
    lines.filter(([, points]) => points.length > 0).map(([kind, points]) => make(`path.${kind}`, { d: `M${points.map(([round, value]) => [x(round), y(value)]).join("L")}` })),
  );
}

/** What this seat has seen. Lines from `firstNew` on happened since it last moved. */
export function log(view, history, firstNew) {
  const lines = history.map((line, index) => {
    const kind = line.startsWith("Round ") ? "round" : line.startsWith("The common overflows") ? "alarm" : "";
    return make(`li.${index >= firstNew ? "new" : ""}.${kind}`, withSeats(view, line));
  });
  return panel("log", "What happened", make("ol", { tabindex: 0, "aria-label": "What happened" }, lines));
}
