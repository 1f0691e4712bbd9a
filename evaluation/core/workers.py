"""Where work runs: in this process, on local processes or on a Dask cluster. The results are the same."""

import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import loky

from commonground.agents.lineup import Lineup
from commonground.agents.llm.bot import is_model
from commonground.agents.match import CHUNK, play_games
from commonground.agents.neural import RulesetWarning
from commonground.agents.outsider import OutsiderBot
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Table
from commonground.envs.core.threads import one_blas_thread
from commonground.evaluation.core.compiling import rules_alone

MAX_WORKERS = 256
_FEW_GAMES = 3 * CHUNK  # Played in about the time that a process takes to start.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_ANY_GROWTH = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e12"}  # It would take torch and a batch of games for a leak.
_CONNECT_SECONDS = 10


@contextmanager
def worker_pool(
    table: Table,
    lineups: Iterable[Lineup],
    *,
    games: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Iterator[Executor]:
    """An executor for work with these lineups: a process a core, or the Dask cluster at `scheduler`.

    `games` is the size of all the work, if quick bots play it. Few games, or one worker, run in this process.
    """
    if workers is not None and scheduler is not None:
        raise InputError("Give --workers or --scheduler, not both: a cluster brings its own workers.")
    if workers is not None and not (isinstance(workers, int) and 1 <= workers <= MAX_WORKERS):
        raise InputError(f"workers is 1 to {MAX_WORKERS}, not {workers!r:.60}.")
    lineups = list(lineups)
    if any(is_model(source) for lineup in lineups for source in lineup.sources):
        if scheduler is not None:
            raise InputError(
                "Language models are called from one process: give --concurrency, not --scheduler."
            )
        workers = 1
    if workers is None:
        workers = 1 if games is not None and games <= _FEW_GAMES else loky.cpu_count()
    # A product split over threads may round otherwise, so this process keeps to one as the workers do.
    with one_blas_thread():
        if scheduler is None and workers == 1:
            yield _InProcess()
            return
        has_outsiders = _rehearse(table, lineups)
        with _local(workers) if scheduler is None else _cluster(scheduler, has_outsiders) as executor:
            yield _Prepared(executor)


class _InProcess(Executor):
    def submit(self, job: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(job(*arguments, **keywords))
        return future

    def map(self, job: Callable[..., Any], *columns: Iterable[Any]) -> Iterator[Any]:  # type: ignore[override]
        """Lazy, so that progress shows and each result can be stored before the next is begun."""
        return map(job, *columns)


class _Prepared(Executor):
    """Readies the worker before each job, since a cluster's workers may join at any time."""

    def __init__(self, executor: Executor) -> None:
        self._executor = executor

    def submit(self, job: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        return self._executor.submit(_run_prepared, job, arguments, keywords)


def _run_prepared(job: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    one_blas_thread()
    warnings.simplefilter("ignore", RulesetWarning)  # The rehearsal has warned, where the user can see it.
    try:
        return job(*arguments, **keywords)
    finally:
        sys.stdout.flush()  # Workers are killed at the end, which would lose what a bot has printed.


def _rehearse(table: Table, lineups: Iterable[Lineup]) -> bool:
    """Compiles the kernels once for all workers, and refuses a bad bot early. True if there are outsiders."""
    has_outsiders = False
    rules_alone(table)
    for lineup in lineups:
        bots = lineup.load(0)
        has_outsiders |= any(isinstance(bot, OutsiderBot) for bot in bots)
        for bot in bots:  # An outsider may keep state, which a rehearsal would move on.
            stand_in = "random" if isinstance(bot, OutsiderBot) else bot
            play_games(table, Lineup(table.game, stand_in), 1, 0, events=True)
    return has_outsiders


@contextmanager
def _local(workers: int) -> Iterator[Executor]:
    """Unlike the standard pool, loky neither forks nor runs the user's script again in each worker."""
    pool = loky.ProcessPoolExecutor(
        workers, initializer=_follow, initargs=(os.getpid(),), env=_ONE_THREAD | _ANY_GROWTH
    )
    try:
        yield pool
    except loky.BrokenProcessPool as error:
        raise InputError(f"A worker process died. Try --workers 1. {error}") from None
    finally:
        pool.shutdown(kill_workers=True)


def _follow(parent: int) -> None:
    """A local worker leaves Ctrl-C to its parent, and ends if the parent is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # Windows neither tells of a parent's end nor always starts workers directly.
        threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str, has_outsiders: bool) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs Dask. In the clone, run: pip install ".[cluster]"') from None
    if not address.strip():  # Dask would start a cluster of its own.
        raise InputError("--scheduler takes an address, such as tcp://127.0.0.1:8786.")
    try:
        client = Client(address.strip(), timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address!r:.80}: {error}") from None
    with client:
        for file in _modules_of_this_folder() if has_outsiders else []:
            client.upload_file(file)
        yield client.get_executor(pure=False)


def _modules_of_this_folder() -> list[str]:
    """The single-file modules imported from the current folder, each after those that it imports."""
    files = (vars(module).get("__file__") for name, module in list(sys.modules.items()) if "main__" not in name)
    return [file for file in files if file and file.endswith(".py") and Path(file).parent == Path.cwd()]
