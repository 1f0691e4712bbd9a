"""What an ONNX model costs at three boxes: its size, and the CPU time of the export, of loading and of a move.

python benchmarks/export.py [--bot X]
"""

import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import typer

from commonground.agents import load_bot
from commonground.agents.export.model import export_bot
from commonground.envs import find_game

BOXES = {"default": None, "lean": "lean", "examples/box": Path(__file__).parent.parent / "examples" / "box"}
MOVES = 100


def timed(work: Callable[[], Any], times: int = 1) -> tuple[Any, float]:
    start = time.process_time()
    results = [work() for _ in range(times)]
    return results[-1], (time.process_time() - start) / times


def main(bot: str = "champion") -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    game, settings = find_game("common-ground"), onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    print("| box | MB | nodes | inputs | export, s | load, s | a move, ms |\n|---|---|---|---|---|---|---|")
    for name, box in BOXES.items():
        (model, description), exporting = timed(partial(export_bot, load_bot(game, bot), game.table(box)))
        content, size = model.SerializeToString(), description["input"]["size"]
        session, loading = timed(partial(onnxruntime.InferenceSession, content, settings))
        view = np.full(
            size, description["input"]["absent"], np.float32
        )  # No branches: any view costs the same.
        _, moving = timed(partial(session.run, None, {"view": view}), MOVES)
        sizes = f"{len(content) / 1e6:.1f} | {len(model.graph.node):,} | {size:,}"
        print(f"| {name} | {sizes} | {exporting:.0f} | {loading:.1f} | {1000 * moving:.1f} |")


if __name__ == "__main__":
    typer.run(main)
