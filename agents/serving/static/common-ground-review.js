// After a game of Common Ground: the Dial and each seat's suspicion, round by round.
import { grid, lineChart, make, panel, percent, seatName, sum } from "./parts.js";

export function review({ view, ruleset, suspicions }, rounds) {
  const { danger, collapse } = ruleset.dial;
  const path = [[0, ruleset.setup.ppm], ...rounds.filter(({ round }) => round < view.round).map(({ round, ppm }) => [round, ppm]), [view.round, view.ppm]];
  const low = Math.min(...path.map(([, ppm]) => ppm));
  const dial = lineChart(`The Dial by round, in ppm: ${path.map(([, ppm]) => ppm).join(", ")}`, [["dial-line", path]], {
    ticks: [low, danger, Math.max(collapse, view.ppm)],
    label: (ppm) => `${ppm} ppm`,
  });
  return [panel("path", "The Dial, round by round", dial, make("p.note", `The Citizens had to end below ${danger} ppm.`)), suspected(view, suspicions)];
}

function suspected(view, suspicions) {
  const { roles } = view.result;
  const baron = roles.indexOf("baron");
  /** The mean belief of the bots who were Citizens, the seat itself aside. */
  const chance = (beliefs, seat) => {
    const held = beliefs.filter((belief, bot) => belief && bot !== baron && bot !== seat);
    return held.length > 0 ? sum(held.map(({ seats }) => seats[seat])) / held.length : null;
  };
  const series = roles.map((_, seat) => suspicions.map(({ round, beliefs }) => [round, chance(beliefs, seat)]).filter(([, value]) => value !== null));
  if (!view.options.baron || series.every((points) => points.length === 0)) return null;
  const lines = series.map((points, seat) => [`seat-${seat}`, points]);
  const rows = suspicions.map(({ round, beliefs }) => [round, ...roles.map((_, seat) => (chance(beliefs, seat) === null ? "–" : percent(chance(beliefs, seat))))]);
  return panel(
    "suspicions",
    "How likely the bots thought each seat to be the Baron",
    make("p", baron < 0 ? "There was no Baron." : [seatName(view, baron), " was the Baron."]),
    lineChart("Suspicion by round. The table below has its figures.", lines, { ticks: [0, 0.5, 1], label: percent }),
    grid("Suspicion by round", ["Round", ...roles.map((_, seat) => seatName(view, seat))], rows),
  );
}
