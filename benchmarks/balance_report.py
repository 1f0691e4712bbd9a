"""Time and memory of a full balance report at five seats: python benchmarks/balance_report.py

Each row is the whole command in a new process, from start-up to the last file. Linux only.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def measure(games: int, flags: list[str]) -> str:
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "commonground", "balance", "common-ground", "--players", "5"]
        command += ["--games", str(games), "--seed", "1", "--out", out, *flags]
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)  # Its usage includes the workers'.
        seconds = time.perf_counter() - started
        if status:
            sys.exit(f"Failed: {' '.join(command)}")
        table = (Path(out) / "games.csv").stat().st_size
    cpu = usage.ru_utime + usage.ru_stime
    return f"| {games:,} | {seconds:.1f} | {cpu:.1f} | {usage.ru_maxrss / 1024:.0f} | {table / 2**20:.1f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to `commonground balance`.")
    parser.add_argument("--games", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument(
        "--compiled", action="store_true", help="Skip the first run, which compiles the kernels."
    )
    arguments, flags = parser.parse_known_args()
    if not arguments.compiled:
        measure(1, flags)
    print("| games | seconds | CPU seconds | largest process, MiB | games.csv, MiB |\n|---|---|---|---|---|")
    for games in arguments.games:
        print(measure(games, flags), flush=True)


if __name__ == "__main__":
    main()
