// Answers views line by line: node play.mjs MODEL.onnx < views.jsonl
import { createInterface } from "node:readline";
import { loadBot } from "./bot.mjs";

const answer = await loadBot(process.argv[2]);
for await (const line of createInterface({ input: process.stdin })) {
  if (!line.trim()) continue;
  try {
    console.log(JSON.stringify(await answer(JSON.parse(line.trim()))));
  } catch (error) {
    console.log(JSON.stringify({ error: error.message }));
  }
}
