// The table of a game that brings no drawing of its own: its text board, and a button for each move.
import { make, moveButton, panel } from "./parts.js";

export const about = "";
export const nameMove = (table, move) => move;

export function draw({ view, board }) {
  return {
    status: [],
    board: [panel("board", "The table", make("pre", board))],
    question: view.result ? "The table shows how it ended." : "Choose a move.",
    choices: make("div.choices", view.legal.map((move) => moveButton(move, move))),
  };
}
