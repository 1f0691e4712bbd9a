// The table of a game that brings no drawing of its own: its text board, and a button for each move.
import { make, moveButton, panel } from "./parts.js";

export const about = "";

export function draw(table) {
  return {
    status: [],
    board: [panel("board", "The table", make("pre", table.board))],
    question: "Choose a move.",
    choices: make("div.choices", table.view.legal.map((move) => moveButton(table, move))),
  };
}
