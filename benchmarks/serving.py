"""Loads a `commonground serve` of its own over loopback, with views from the bot's own games.

python benchmarks/serving.py [--game G] [--bot X] [--requests N] [--connections N]
"""

import asyncio
import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice

import psutil
import typer

from commonground.agents import load_bot
from commonground.envs.core.aec import GameEnv

LONE_REQUESTS = 1000
BATCH = 64
GAMES_RECORDED = 5


def recorded_bodies(game: str, source: str) -> list[dict[str, object]]:
    bot, bodies = load_bot(game, source, seed=0), []
    env = GameEnv(bot.game.table())
    for seed in range(GAMES_RECORDED):
        env.reset(seed=seed)
        while (view := env.view(env.agent_selection))["legal"]:
            bodies.append({"game": bot.game.name, "bot": "measured", "view": view})
            env.step(bot.act(view))
    return bodies


@contextmanager
def server(bot: str) -> Iterator[tuple[psutil.Process, int]]:
    command = [sys.executable, "-m", "commonground", "serve", "--port", "0", "--bot", f"measured={bot}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            for line in process.stderr or []:
                if serving := re.match(r"Serving on \S+:(\d+)", line):
                    yield psutil.Process(process.pid), int(serving[1])
                    return
                print(line, end="", file=sys.stderr)
            sys.exit("The server did not start.")
        finally:
            process.terminate()


def wire(path: str, body: object) -> bytes:
    content = json.dumps(body).encode()
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content


async def load(
    port: int, requests: list[bytes], count: int, connections: int
) -> tuple[float, list[float], int]:
    """Seconds in all, seconds for each request, and errors. A bare client leaves the cores to the server."""
    waiting, waits, errors = islice(cycle(requests), count), [], 0

    async def client() -> None:
        nonlocal errors
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for request in waiting:
            sent = time.perf_counter()
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(head.split(b"content-length: ")[1].split()[0]))
            waits.append(time.perf_counter() - sent)
            errors += not (head.startswith(b"HTTP/1.1 200") and b'"action"' in body)
        writer.close()

    began = time.perf_counter()
    await asyncio.gather(*(client() for _ in range(connections)))
    return time.perf_counter() - began, waits, errors


def main(
    game: str = "common-ground", bot: str = "champion", requests: int = 100_000, connections: int = 16
) -> None:
    bodies = recorded_bodies(game, bot)
    singles = [wire("/v1/act", body) for body in bodies]
    batches = [wire("/v1/act/batch", {"requests": bodies[start::2][:BATCH]}) for start in range(2)]
    with server(bot) as (process, port):
        _, lone, errors = asyncio.run(load(port, singles, LONE_REQUESTS, 1))
        memory, cpu, seconds = [], sum(process.cpu_times()[:2]), 0.0
        for _ in range(10):
            took, _, failed = asyncio.run(load(port, singles, requests // 10, connections))
            seconds, errors = seconds + took, errors + failed
            memory.append(process.memory_info().rss / 1e6)
        cpu = sum(process.cpu_times()[:2]) - cpu
        batch_seconds, _, failed = asyncio.run(load(port, batches, 30, 1))
    median, slow = statistics.median(lone), statistics.quantiles(lone, n=100)[-1]
    print(f"{game}, {bot}: {requests:,} requests on {connections} connections")
    print(f"requests a second         {requests / seconds:,.0f}")
    print(f"server CPU a request      {1000 * cpu / requests:.2f} ms")
    print(
        f"a lone request            {1000 * median:.2f} ms median, {1000 * slow:.2f} ms at the 99th percentile"
    )
    print(f"views a second, by {BATCH}s    {30 * BATCH / batch_seconds:,.0f}")
    print(f"errors                    {errors + failed}")
    print(f"memory after each tenth   {' '.join(f'{size:.1f}' for size in memory)} MB")


if __name__ == "__main__":
    typer.run(main)
