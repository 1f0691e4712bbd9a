"""Runs both games beside their peers and writes the tables of docs/speed.md. Needs Linux and the `peers` extra.

python benchmarks/speed.py                      every row; rewrites the page
python benchmarks/speed.py --quick --only aec   a rough look at some rows; only prints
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

PAGE = Path(__file__).parent.parent / "docs" / "speed.md"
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
