// A bot for either game in another language. Seat it as: --bots "exec:node examples/stdio/thrifty.mjs"
// Each line in is a view, from any seat of any game under way; each line out is {"action": name}.
import { createInterface } from "node:readline";

const WISHES = [/^vote 2/, /^vote 1/, /^join/, /^seize .* bank/, /^build (wind|solar)_farm/, /^fundraise/];

function choose(view) {
  if (view.game === "tragedy" && view.phase === "place") {
    return view.card >= 5 && view.legal.includes("private") ? "private" : "common";
  }
  const wishes = view.role === "baron" ? [/^build fossil/] : WISHES;
  return wishes.map((wish) => view.legal.find((move) => wish.test(move))).find(Boolean) ?? view.legal[0];
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify({ action: choose(JSON.parse(line)) }));
}
