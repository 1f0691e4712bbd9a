"""How fast this machine trains. It is timed once and remembered, so that a seed repeats its run."""

import os
import time
from contextlib import suppress
from typing import Annotated

from llvmlite.binding import get_host_cpu_name
from platformdirs import user_cache_path
from pydantic import Field, TypeAdapter, ValidationError

from commonground import __version__
from commonground.agents.lineup import Lineup
from commonground.agents.loading import DEFAULT_BOT, panel_names
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import write_atomically
from commonground.envs.core.game import Game, Table
from commonground.evaluation.core.workers import worker_pool
from commonground.evaluation.lab.running import Lab, log
from commonground.evaluation.lab.topics import analysis_of
from commonground.evaluation.study.budgeting import CORES

VARIABLE = "COMMONGROUND_SPEED"
_SPEED = TypeAdapter[float](Annotated[float, Field(ge=0.01, le=100)])
_AT_SPEED_ONE = 68_000  # Decisions a second in the timed job, in Common Ground.
_DECISIONS, _GAMES_A_BATCH, _TRIES = 90_000, 512, 5


def speed_for(lab: Lab) -> float | None:
    """A run that goes on keeps its own. That is None, and means 1, if an earlier release began it."""
    if settings := lab.cache.state.settings:
        return settings.get("speed")
    if not (given := os.environ.get(VARIABLE, "").strip()):
        return _remembered(lab.table.game, min(lab.workers or CORES, CORES))
    try:
        return _SPEED.validate_python(given)
    except ValidationError:
        raise InputError(f"{VARIABLE} is a number from 0.01 to 100, not {given!r:.40}.") from None


def _remembered(game: Game, workers: int) -> float:
    file = user_cache_path("commonground") / f"speed-{game.name}-{get_host_cpu_name()}-{__version__}"
    with suppress(OSError, ValidationError):
        return _SPEED.validate_json(file.read_bytes())
    log.info(f"Timing this machine. Later runs reuse it, until you delete {file}.")
    table, bot = game.table(), DEFAULT_BOT if panel_names(game) else None
    # On both cores at once, since two threads of one core slow each other.
    with worker_pool(table, [Lineup(game, bot or "random")], workers=workers) as pool:
        rate = sum(pool.map(_training_rate, [table] * workers, [bot] * workers)) / workers
    speed = round(rate * analysis_of(game).pace / _AT_SPEED_ONE, 2)
    with suppress(OSError, InputError):
        write_atomically(file, str(speed))
    return speed


def _training_rate(table: Table, bot: str | None) -> float:
    """The best of a few tries, in CPU time, so that neither warming up nor other work counts."""
    from commonground.training import fine_tune

    def rate() -> float:
        started = time.process_time()
        tuned = fine_tune(table, bot, _DECISIONS, 0, config={"ppo": {"games_per_batch": _GAMES_A_BATCH}})
        assert tuned.info is not None
        return tuned.info.decisions / (time.process_time() - started)

    return max(rate() for _ in range(_TRIES))
