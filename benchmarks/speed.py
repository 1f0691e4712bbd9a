"""Runs both games beside their peers and writes the speed tables of docs/measurements.md.

python benchmarks/speed.py                      every row; rewrites the page
python benchmarks/speed.py --quick --only aec   a rough look at some rows; only prints

It needs Linux and the `peers` extra. Every row but two threads is held to one core. Threads and start are timed
by the wall clock, and the rest by CPU time. In the AEC, batch and thread rows, contestants take turns and each
figure is the median of five rounds. One function picks moves for us and for the peers. Inside the clock:

AEC loop        agent_iter, last, step and reset. Tic-tac-toe is as pettingzoo.make returns it, and also
                without the wrappers that take most of its time; we check order and legality without any.
Parallel loop   step with the asked seats' moves, which builds every seat's observation.
Hanabi          The observation in OpenSpiel's reusable buffer, the mask, the move and the chance nodes.
batch           The deal, then 300 calls of observe and step, with legality checked and fresh arrays returned.
Leduc           The deal, then 300 calls of one jit(vmap(auto_reset(step))), with keys split beforehand.
threads         observe and step with replayed moves. The final states are compared byte for byte.
act_batch       A match of 1,024 games, by a torch module with the champion's hidden layers.
training        One whole train call, with its league. Only the learner's decisions count.
the recipe      Stock MaskablePPO on our AEC environment, as in PettingZoo's tutorial, with our trainer's
                layers, epochs and minibatch size. The tutorial has one environment.
memory          The first 20 moves of every game, traced by tracemalloc, with the observations and masks.
start           From launching Python to the end of the first step.
physical limit  Filling one array the size of the batch's observations.
"""

import argparse
import json
import os
import platform
import re
import sys
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name

from threadpoolctl import threadpool_limits

from speed_rows.table import markdown
from speed_rows.timing import FULL, QUICK, cores

PAGE = Path(__file__).parent.parent / "docs" / "measurements.md"
BEGIN, END = "<!-- measured -->", "<!-- end of measured -->"
# Each is imported only when asked for, so that a single row needs only its own peers.
ROWS = {
    "threads": "batches:measure_threads",
    "aec": "turns:measure",
    "batch": "batches:measure",
    "policies": "policies:measure",
    "training": "learning:measure",
    "memory": "footprint:measure_growth",
    "start": "footprint:measure_start",
}
LIBRARIES = ("numba", "pettingzoo", "open-spiel", "pgx", "jax", "torch", "sb3-contrib")


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    libraries = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    processor = f"{os.cpu_count()} vCPUs ({model[1] if model else platform.machine()})"
    return f"Measured on {processor}, with Python {platform.python_version()}, {libraries}."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--quick", action="store_true", help="shorter and noisier, and skips the first compile")
    parser.add_argument("--only", nargs="+", choices=ROWS, metavar="ROW", help=f"of {', '.join(ROWS)}")
    parser.add_argument("--json", action="store_true", help="print the figures, not the tables")
    arguments = parser.parse_args()
    figures = {}
    for row in arguments.only or ROWS:
        print(f"Measuring {row}...", file=sys.stderr)
        with cores(2 if row == "threads" else 1), threadpool_limits(1):
            figures[row] = resolve_name(f"speed_rows.{ROWS[row]}")(QUICK if arguments.quick else FULL)
    print(json.dumps(figures, indent=1) if arguments.json else markdown(figures))
    if not (arguments.quick or arguments.only):
        page = PAGE.read_text("utf-8")
        before, after = page[: page.index(BEGIN)], page[page.index(END) :]
        PAGE.write_text(f"{before}{BEGIN}\n\n{machine()}\n\n{markdown(figures)}\n\n{after}", "utf-8")


if __name__ == "__main__":
    main()
