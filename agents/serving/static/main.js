// Talks to the server and puts the page together. The game's key lives in the address, so a reload resumes it.
import { lobby } from "./lobby.js";
import { joined, log, make, panel, percent } from "./parts.js";

const GAMES = {}; // By name: its entry in the lobby, with the module that draws it.
const HINTS_SHOWN = 3;
const DOUBLE_CLICK_MS = 300;
const [main, title, subtitle, leave, error] = ["main", "title", "subtitle", "leave", "error"].map((id) =>
  document.getElementById(id),
);
const keepAtEnd = new ResizeObserver(([{ target }]) => (target.scrollTop = target.scrollHeight));
let table = null;
let movedAt = 0;
let underWay = Promise.resolve();

async function call(path, body) {
  const sending = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, body && sending).catch(() => {
    throw new Error("The server does not answer.");
  });
  const reply = await response.json().catch(() => ({ error: response.statusText }));
  if (!response.ok) throw Object.assign(new Error(reply.error), { status: response.status });
  return reply;
}

/** A click made while the last is still being answered is dropped. */
function attempt(work) {
  if (main.ariaBusy !== "true") underWay = showingProblems(work);
}

async function showingProblems(work) {
  main.ariaBusy = "true";
  error.hidden = true;
  try {
    await work();
  } catch (problem) {
    error.textContent = problem.message;
    error.hidden = false;
    if (problem.status === 404) await showLobby().catch(console.error);
    if (problem.status === 409) await call(`tables/${table.id}`).then(showTable, console.error);
  } finally {
    main.ariaBusy = "false";
  }
}

async function loadGames() {
  if (Object.keys(GAMES).length) return;
  const entries = await call("lobby");
  const modules = await Promise.all(entries.map(({ game }) => import(`./table-of-${game}.js`)));
  entries.forEach((entry, index) => (GAMES[entry.game] = { ...entry, ...modules[index] }));
}

async function showLobby() {
  history.replaceState(null, "", location.pathname);
  [title.textContent, subtitle.textContent, leave.hidden, main.className] = ["commonground", "", true, "lobby"];
  const start = (wanted) =>
    attempt(async () => {
      // This page's last game would otherwise hold one of the server's few tables until it expired.
      if (table) await fetch(`tables/${table.id}`, { method: "DELETE" });
      table = null;
      showTable(await call("tables", wanted));
      history.pushState(null, "", `#${table.id}`);
    });
  main.replaceChildren(...Object.values(GAMES).map((entry) => lobby(entry, entry.about, start)));
}

function showTable(next) {
  const firstNew = table?.id === next.id ? table.history.length : next.history.length;
  const { view, ruleset } = (table = next);
  const game = GAMES[view.game];
  const drawn = game.draw(table);
  title.textContent = game.title;
  const rounds = view.rounds ?? ruleset.setup?.rounds;
  subtitle.textContent = `${view.round && rounds ? `Round ${view.round} of ${rounds} · against` : "Against"} ${table.bot}`;
  [leave.hidden, main.className] = [false, `table ${view.game}`];
  main.replaceChildren(
    make("div.column.status", drawn.status),
    make("div.column.board", drawn.board),
    make("div.column.side", view.result ? ending(drawn) : moves(drawn), log(view, table.history, firstNew)),
  );
  keepAtEnd.disconnect();
  keepAtEnd.observe(main.querySelector(".log ol"));
  main.querySelector(".side h2").focus({ preventScroll: true });
}

function moves({ question, choices }) {
  const button = make("button.quiet", { type: "button", id: "hint", onclick: () => attempt(showHint) }, "Hint");
  const heading = make("div.heading", make("h2", { tabindex: -1 }, "Your move"), button);
  return panel("moves", null, heading, make("p.question", question), make("p.hint", { role: "status" }), choices);
}

function ending({ question, choices }) {
  const record = { href: `tables/${table.id}/record`, download: `${table.view.game}.json` };
  const links = make("div.choices", make("a.button", { href: "#" }, "Play again"), make("a.quiet", record, "Download the record"));
  return panel("ending", null, make("h2", { tabindex: -1 }, "Game over"), make("p.verdict", question), choices, links);
}

async function showHint() {
  const hint = await call(`tables/${table.id}/hint`);
  const ranked = Object.entries(hint.probabilities ?? { [hint.action]: null });
  const best = ranked.slice(0, HINTS_SHOWN).filter(([, chance], index) => index === 0 || chance >= 0.005);
  for (const button of main.querySelectorAll("[data-move]")) {
    button.classList.toggle("hinted", best.some(([move]) => move === button.dataset.move));
  }
  const named = best.map(([move, chance]) => [
    make("b", GAMES[table.view.game].nameMove(table, move)),
    chance !== null && ` (${percent(chance)})`,
  ]);
  main.querySelector(".hint").replaceChildren(make("span", "The bot would choose: ", joined(named, "; "), "."));
}

main.addEventListener("click", ({ target, detail }) => {
  const action = target.closest("[data-move]")?.dataset.move;
  // The second click of a double click would land on the next question.
  if (!action || (detail > 1 && performance.now() - movedAt < DOUBLE_CLICK_MS)) return;
  movedAt = performance.now();
  attempt(async () => showTable(await call(`tables/${table.id}/moves`, { action, seen: table.history.length })));
});

function route() {
  underWay = underWay.then(() =>
    showingProblems(async () => {
      await loadGames();
      const key = location.hash.slice(1);
      return key ? showTable(await call(`tables/${encodeURIComponent(key)}`)) : showLobby();
    }),
  );
}
addEventListener("hashchange", route);
route();
