"""What --concurrency gains against a server that takes 200 ms. Run as `python -m benchmarks.concurrency`."""

import time
from contextlib import suppress
from typing import Any

from commonground.agents.llm import CallsSpent, language_models
from commonground.evaluation.arena import arena
from tests.agents.model_server import model_server, playing


def slowly(request: dict[str, Any]) -> Any:
    time.sleep(0.2)
    return playing(request)


def calls_a_second(game: str, concurrency: int) -> float:
    with (
        model_server(slowly) as server,
        language_models(server.url, concurrency=concurrency, max_calls=30 * concurrency) as calls,
    ):
        calls.check("m")
        arena(game, "random", 1)  # Loads the kernels.
        started = time.perf_counter()
        with suppress(CallsSpent):
            arena(game, "llm:m", 100)
    return len(server.requests) / (time.perf_counter() - started)


if __name__ == "__main__":
    for game in ("common-ground", "tragedy"):
        one, many = calls_a_second(game, 1), calls_a_second(game, 32)
        print(f"{game}: {one:.1f} calls a second with 1 in flight, {many:.0f} with 32: {many / one:.1f} times")
