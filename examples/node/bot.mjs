// A trained bot without Python: all that a client needs to run an exported model, for either game.
import { readFile } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";
import * as ort from "onnxruntime-web";

ort.env.wasm.numThreads = 1;

/** The model's input for a view, by the rule in the description. */
export function encode({ size, absent, fields }, view) {
  const numbers = new Float32Array(size).fill(absent);
  for (const { path, start, shape, names } of fields) {
    const write = (value, [step, ...steps], axis, place) => {
      if (value === null || value === undefined) return;
      if (step === "*") {
        if (value.length > shape[axis]) throw new Error(`${path}: more than ${shape[axis]} items`);
        value.forEach((item, index) => write(item, steps, axis + 1, place * shape[axis] + index));
      } else if (step !== undefined) {
        write(value[step], steps, axis, place);
      } else if (names) {
        if (!names.includes(value)) throw new Error(`${path}: ${value} is unknown`);
        numbers[start + place] = names.indexOf(value);
      } else {
        numbers[start + place] = Array.isArray(value) ? value.length : Number(value);
      }
    };
    write(view, path.split("."), 0, 0);
  }
  return numbers;
}

/** Resolves to a function from a view to an answer like the server's. */
export async function loadBot(file) {
  const description = JSON.parse(await readFile(`${file}.json`, "utf8"));
  const session = await ort.InferenceSession.create(await readFile(file));
  return async (view) => {
    if ((view.game ?? description.game) !== description.game) throw new Error(`game: not ${description.game}`);
    if (!isDeepStrictEqual(view.rules ?? {}, description.rules)) throw new Error("rules: not the model's own");
    const experts = [view.type?.skill, view.options?.group].every((name) => (name ?? "expert") === "expert");
    if (!experts && !description.plays_skills) throw new Error("type: this bot has one level of skill");
    if (!view.legal?.length) throw new Error("legal: the model needs this seat's legal moves");
    const outputs = await session.run({ view: new ort.Tensor(encode(description.input, view)) });
    const chances = view.legal.map((name) => [name, outputs.probabilities.data[description.actions.indexOf(name)]]);
    const beliefs = outputs.beliefs && [...outputs.beliefs.data];
    return {
      action: sample(chances),
      probabilities: Object.fromEntries(chances),
      value: outputs.value.data[0],
      beliefs: beliefs ? { seats: beliefs.slice(0, view.seats.length), nobody: beliefs.at(-1) } : null,
    };
  };
}

// Always taking the likeliest move would make the bot easy to read.
function sample(chances) {
  let left = Math.random();
  return (chances.find(([, chance]) => (left -= chance) < 0) ?? chances.at(-1))[0];
}
