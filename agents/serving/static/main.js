// Puts the page together. The seat's key lives in the address, so a reload resumes it.
import { recall, remember } from "./browser-store.js";
import { discussion } from "./discussion.js";
import { guests, notices } from "./guests.js";
import { gamesInPlay, lobby, rowOf } from "./lobby.js";
import { joined, log, make, panel, percent, withSeats } from "./parts.js";
import { dropSecondPresses } from "./presses.js";
import { call } from "./server.js";
import { costlyMoves, outcome, rules, waiting, why } from "./side.js";

const GAMES = {}; // By name: its entry in the lobby, with the module that draws it.
const GONE = [404, 410];
const HINTS_SHOWN = 3;
const POLL_MS = 1500;
const [main, title, subtitle, leave, error] = ["main", "title", "subtitle", "leave", "error"].map((id) =>
  document.getElementById(id),
);
const keepAtEnd = new ResizeObserver(([{ target }]) => (target.scrollTop = target.scrollHeight));
let table = null;
let underWay = Promise.resolve();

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
    if (problem.status === 410) remember("games", location.hash.slice(1)); // After a 404 another server may have it.
    if (GONE.includes(problem.status)) showLobby();
    if (problem.status === 409) await call(`tables/${table.id}`).then(showTable).catch(console.error);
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

function showLobby() {
  table = null;
  history.replaceState(null, "", location.pathname);
  [title.textContent, subtitle.textContent, leave.hidden, main.className] = ["commonground", "", true, "lobby"];
  const start = (wanted) =>
    attempt(async () => {
      const dealt = await call("tables", wanted);
      remember("options", wanted.game, { ...wanted, seed: null });
      history.pushState(null, "", `#${dealt.id}`);
      showTable(dealt);
    });
  const giveUp = (key) =>
    attempt(async () => {
      await call(`tables/${key}`, undefined, "DELETE");
      remember("games", key);
      showLobby();
    });
  const forms = Object.values(GAMES).map((entry) => lobby(entry, recall("options")[entry.game], start));
  main.replaceChildren(...[gamesInPlay(recall("games"), giveUp), ...forms].filter(Boolean));
}

function showTable(next) {
  const before = table?.id === next.id ? table : null;
  const { view, ruleset } = next;
  table = next;
  const game = GAMES[view.game];
  const drawn = game.draw(table);
  const rounds = view.rounds ?? ruleset.setup?.rounds;
  const label = game.opponents.find(({ name }) => name === table.bot)?.label ?? table.bot;
  const opponents = [label, view.options.group && `${view.options.group} group`, table.skill && `${table.skill.replace("_", " ")} skill`].filter(Boolean).join(", ");
  const facts = [view.round && rounds && `Round ${view.round} of ${rounds}`, view.options.players > table.people.length && `Bots: ${opponents}`];
  [title.textContent, subtitle.textContent] = [game.title, facts.filter(Boolean).join(" · ")];
  remember("games", table.id, view.result ? undefined : rowOf(game, table, facts));
  [leave.hidden, main.className] = [false, `table ${view.game}`];
  const draft = (before?.history.length === table.history.length && main.querySelector("[name=words]")?.value) || "";
  const asked = view.result ? ending(drawn) : table.floor ? discussion(table, draft, say) : view.legal.length ? moves(drawn) : waiting(table);
  const guestsOpen = main.querySelector(".guests:not(.invitations)")?.open ?? false;
  const change = (seat, to) => attempt(async () => showTable(await call(`tables/${table.id}/guests/${seat}/${to}`, {})));
  main.replaceChildren(
    rules(table, main.querySelector(".rules")?.open ?? false),
    make("div.column.status", drawn.status),
    make("div.column.side", notices(table), guests(table, guestsOpen, change), asked, log(view, table.history, (before ?? table).history.length)),
    make("div.column.board", drawn.board),
  );
  keepAtEnd.disconnect();
  keepAtEnd.observe(main.querySelector(".log ol"));
  if (!before) scrollTo(0, 0);
  if (!before || before.view.legal.length || view.legal.length || view.result || table.floor) {
    (asked.querySelector("input") ?? asked.querySelector("h2")).focus({ preventScroll: true });
    (view.result ? asked.firstChild : (asked.querySelector("form") ?? asked)).scrollIntoView({ block: "nearest" });
  }
  if (view.result) showReview(game, table, asked.querySelector(".review"));
}

/** It takes seconds, so the ending is shown first, and the person may leave meanwhile. */
async function showReview(game, finished, place) {
  try {
    const review = await call(`tables/${finished.id}/review`);
    if (!place.isConnected) return;
    place.replaceChildren(...costlyMoves(finished.view, review.costly_moves));
    main.querySelector(".column.board").prepend(...(game.review?.(finished, review.rounds) ?? []).filter(Boolean));
  } catch ({ message }) {
    const again = make("button.quiet", { type: "button", onclick: () => showReview(game, finished, place) }, "Try again");
    place.replaceChildren(make("p", `There is no review yet. ${message}`), again);
  }
  place.ariaBusy = "false";
}

function moves({ context, question, choices }) {
  const button = make("button.quiet", { type: "button", id: "hint", onclick: () => attempt(showHint) }, "Hint");
  const heading = make("div.heading", make("h2", { tabindex: -1 }, "Your move"), button);
  return panel("moves", null, heading, outcome(table), context, make("p.question", question), make("div.hint", { role: "status" }), choices);
}

function ending({ choices }) {
  const save = make("button.quiet", { type: "button", onclick: () => attempt(download) }, "Download the record");
  return panel(
    "ending",
    null,
    make("h2", { tabindex: -1 }, "Game over"),
    make("p.verdict", table.ending.headline),
    table.ending.reasons.map((reason) => make("p", withSeats(table.view, reason))),
    choices,
    make("div.choices", make("a.button", { href: "#" }, "Play again"), save),
    make("div.review", { "aria-busy": "true" }, make("p.note", "Going over your moves…")),
  );
}

async function download() {
  const record = await call(`tables/${table.id}/record`).catch(({ message }) => {
    throw new Error(`The record was not downloaded. ${message}`);
  });
  const href = URL.createObjectURL(new Blob([JSON.stringify(record, null, 1)], { type: "application/json" }));
  make("a", { href, download: `${table.view.game}.json` }).click();
}

async function showHint() {
  const hint = await call(`tables/${table.id}/hint?seen=${table.history.length}`);
  const ranked = Object.entries(hint.probabilities ?? { [hint.action]: null });
  const best = ranked.slice(0, HINTS_SHOWN).filter(([, chance], index) => index === 0 || chance >= 0.005);
  for (const button of main.querySelectorAll("[data-move]")) {
    button.classList.toggle("hinted", button.dataset.move === best[0][0]);
  }
  const named = best.map(([move, chance]) => [
    make("b", withSeats(table.view, table.moves[move].label)),
    chance !== null && ` (${percent(chance)} of the time)`,
  ]);
  main.querySelector(".hint").replaceChildren(
    make("p", "The bot would choose: ", joined(named, "; "), "."),
    why(table.view, best.length > 1 ? "Why the first" : "Why", hint.reasons, hint.suspicion),
    make("button.quiet", { type: "button", onclick: () => play(best[0][0]) }, best.length > 1 ? "Play the first" : "Play it"),
  );
  main.querySelector(".hint").scrollIntoView({ block: "nearest" });
}

const play = (action) => attempt(async () => showTable(await call(`tables/${table.id}/moves`, { action, seen: table.history.length })));

const say = (words) => attempt(async () => showTable(await call(`tables/${table.id}/words`, { words, seen: table.history.length })));

main.addEventListener("click", (press) => {
  const action = press.target.closest("[data-move]")?.dataset.move;
  if (action) play(action);
});

// After a failure the address is already the link's, so following the link again would change nothing.
addEventListener("click", ({ target }) => target.closest("a")?.href === location.href && route());

/** While there are other people, who may move, arrive or leave. A server that is restarting is simply asked again. */
async function poll() {
  const shown = table;
  if (shown && !shown.view.result && (!shown.view.legal.length || shown.floor || shown.people.length > 1) && main.ariaBusy !== "true") {
    const next = await call(`tables/${shown.id}`).catch(({ status }) => (GONE.includes(status) ? route() : null));
    const state = ({ history, view, absent, notices }) => `${history.length} ${view.to_act} ${absent} ${notices.length}`;
    if (next && table === shown && state(next) !== state(shown)) attempt(() => showTable(next));
  }
  setTimeout(poll, POLL_MS);
}

/** An invitation is exchanged once for a key of one's own, which this browser then remembers for it. */
async function keyIn(hash) {
  if (!hash.startsWith("join=")) return hash;
  const token = hash.slice("join=".length);
  let key = recall("invitations")[hash] ?? hostedInstead(token);
  if (!key) {
    key = (await call(`invitations/${encodeURIComponent(token)}`, {})).id;
    remember("invitations", hash, key);
  }
  history.replaceState(null, "", `#${key}`);
  return key;
}

/** A host who only wants to check a guest's link gets their own key, and the link stays unused. */
function hostedInstead(token) {
  const [key] = Object.entries(recall("games")).find(([, { links }]) => links?.includes(token)) ?? [];
  const question = "This link is for one of your guests. Take their seat yourself, and see its secrets?";
  return key && !confirm(question) ? key : null;
}

function route() {
  underWay = underWay.then(() =>
    showingProblems(async () => {
      await loadGames();
      const key = await keyIn(location.hash.slice(1));
      return key ? showTable(await call(`tables/${encodeURIComponent(key)}`)) : showLobby();
    }),
  );
}
addEventListener("hashchange", route);
dropSecondPresses();
route();
poll();
