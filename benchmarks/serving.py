"""Loads a `commonground serve` of its own over loopback, with views from the bot's own games.

python benchmarks/serving.py [--game G] [--bot X] [--requests N] [--connections N] [--workers N]

Its peer is a bare FastAPI route that parses the same bodies. The two take turns, and rates are per second of
the server's CPU time, so other work on the machine bears on both alike. A missed goal gives exit status 1.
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
from dataclasses import dataclass
from itertools import cycle, islice
from typing import NamedTuple

import psutil
import typer

from commonground.agents import load_bot
from commonground.envs.core.aec import GameEnv

LONE_REQUESTS = 500
BATCH = 64
GAMES_RECORDED = 5
TURNS = 10
GOAL_SHARE_OF_PEER = 0.5
GOAL_IN_BATCHES = 10_000
PEER = """
import sys
from fastapi import FastAPI, Request
from commonground.agents.serving import server

app = FastAPI(telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False})

@app.post("/v1/act")
async def act(request: Request) -> dict[str, str]:
    await request.json()
    return {"action": "pass"}

with server.listen("127.0.0.1", 0) as listener:
    print("Serving on", server.address_of(listener), file=sys.stderr)
    server.run(app, listener)
"""


class Server(NamedTuple):
    process: psutil.Process
    port: int

    @property
    def processes(self) -> list[psutil.Process]:
        return [self.process, *self.process.children()]

    @property
    def cpu(self) -> float:
        return float(sum(sum(each.cpu_times()[:2]) for each in self.processes))


@dataclass
class Tally:
    views: int = 0
    seconds: float = 0
    cpu: float = 0
    errors: int = 0

    def add(
        self, server: Server, requests: Iterator[bytes], count: int, connections: int, size: int = 1
    ) -> None:
        before = server.cpu
        seconds, _, errors = asyncio.run(load(server.port, requests, count, connections))
        self.views, self.cpu = self.views + count * size, self.cpu + server.cpu - before
        self.seconds, self.errors = self.seconds + seconds, self.errors + errors

    @property
    def rate(self) -> float:
        return self.views / self.cpu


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
def started(*arguments: str) -> Iterator[Server]:
    with subprocess.Popen([sys.executable, *arguments], stderr=subprocess.PIPE, text=True) as process:
        try:
            for line in process.stderr or []:
                if serving := re.match(r"Serving on \S+:(\d+)", line):
                    yield Server(psutil.Process(process.pid), int(serving[1]))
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
    port: int, requests: Iterator[bytes], count: int, connections: int
) -> tuple[float, list[float], int]:
    """Seconds in all, seconds for each request, and errors. A bare client leaves the cores to the server."""
    waiting, waits, errors = islice(requests, count), [], 0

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
    game: str = "common-ground",
    bot: str = "champion",
    requests: int = 20_000,
    connections: int = 16,
    workers: int = 1,
) -> None:
    bodies = recorded_bodies(game, bot)
    singles, endless = cycle([wire("/v1/act", body) for body in bodies]), cycle(bodies)
    batches = cycle(
        [wire("/v1/act/batch", {"requests": list(islice(endless, BATCH))}) for _ in bodies[::BATCH]]
    )
    serve = ["serve", "--port", "0", "--no-web", "--bot", f"measured={bot}", "--workers", str(workers)]
    single, bare, batched, memory, share = Tally(), Tally(), Tally(), [], max(1, requests // TURNS)
    with started("-m", "commonground", *serve) as ours, started("-c", PEER) as peer:
        _, lone, errors = asyncio.run(load(ours.port, singles, LONE_REQUESTS, 1))
        asyncio.run(load(peer.port, singles, LONE_REQUESTS, 1))
        for _ in range(TURNS):
            single.add(ours, singles, share, connections)
            bare.add(peer, singles, share, connections)
            batched.add(ours, batches, max(1, share // BATCH), 2 * workers - 1, BATCH)
            memory.append(ours.process.memory_info().rss / 1e6)
    errors += single.errors + bare.errors + batched.errors
    median, slow = statistics.median(lone), statistics.quantiles(lone, n=100)[-1]
    print(f"{game}, {bot}: {requests:,} requests on {connections} connections")
    print(f"{'':26}{'a core-second':>14}{'a second':>10}")
    for name, tally in (("requests", single), ("the bare route's", bare), (f"views, by {BATCH}s", batched)):
        print(f"{name:26}{tally.rate:14,.0f}{tally.views / tally.seconds:10,.0f}")
    goals = {
        f"{GOAL_SHARE_OF_PEER} of the bare route's rate": single.rate >= GOAL_SHARE_OF_PEER * bare.rate,
        f"{GOAL_IN_BATCHES:,} views a core-second": batched.rate >= GOAL_IN_BATCHES,
        "no errors": errors == 0,
    }
    print(f"share of the bare route   {single.rate / bare.rate:.2f}")
    print(
        f"a lone request            {1000 * median:.2f} ms median, {1000 * slow:.2f} ms at the 99th percentile"
    )
    print(f"memory after each tenth   {' '.join(f'{size:.1f}' for size in memory)} MB")
    for goal, met in goals.items():
        print(f"{'met' if met else 'MISSED':8}{goal}")
    raise typer.Exit(not all(goals.values()))


if __name__ == "__main__":
    typer.run(main)
