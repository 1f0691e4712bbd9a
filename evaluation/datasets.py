"""Games as data: Parquet with a row for each decision, or a Minari dataset of one seat."""

import errno
import json
import os
import shutil
import textwrap
import warnings
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any
from unittest.mock import patch

import numpy as np
from gymnasium.envs.registration import EnvSpec

from commonground.agents.bot import Turns
from commonground.agents.gym_env import OneSeatEnv
from commonground.agents.lineup import Lineup
from commonground.agents.llm.bot import conditions_of
from commonground.agents.loading import load_bot
from commonground.agents.match import check_game_count, play_games
from commonground.envs.core.chance import bots_seed, checked_seed, derived_seed
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike, write_atomically
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.envs.core.states import Games
from commonground.evaluation.core.result import Result
from commonground.outputs import Output

__all__ = ["write_dataset", "write_minari"]

_GAMES_AT_ONCE, _GAMES_A_FILE = 256, 16_384
_ROOM_FOR_A_GAME = 2_000_000  # Bytes.
COLUMNS = {
    "game": "Its number in the series.",
    "step": "The decision's number in its game.",
    "seat": "Who decided.",
    "observation": "What that seat saw, as int8.",
    "mask": "Which actions were legal.",
    "action": "The number of the one that it took.",
    "action_name": "Its name.",
    "reward": "What that seat got when the game ended.",
    "done": "Whether this was the seat's last decision.",
    "hidden_role": "HIDDEN from the other seats: this seat's true role.",
    "hidden_roles": "HIDDEN: every seat's true role, in seat order.",
}


class Dataset(Result):
    format: str = "commonground-dataset"
    version: int = 1
    game: str
    environment: str
    options: dict[str, Any]
    ruleset: dict[str, Any]  # What differs from the default.
    bots: list[str]
    seed: int
    games: int
    decisions: int
    failed_games: int
    files: list[str]
    models: dict[str, Any]


def write_dataset(
    table: Table,
    lineup: Lineup,
    games: int,
    out: PathLike,
    seed: int | None = None,
    *,
    overwrite: bool = False,
    progress: Callable[[int], None] | None = None,
) -> Dataset:
    """Play games and write them as Parquet, in constant memory. Those that a bot fails in are left out.

    Args:
        table: The game with its options and ruleset.
        lineup: Who sits where.
        games: How many.
        out: A folder for data/train-N.parquet and a README.md that describes them.
        seed: Makes the games repeatable.
        overwrite: Replace the run that `out` holds.
        progress: Is told each number of games that has been played.
    """
    check_game_count(games)
    parquet, seed = _needed("pyarrow.parquet"), checked_seed(seed)
    about = _about(table, [bot.name for bot in lineup.load(bots_seed(seed))], seed)
    metadata = json.dumps({key: about[key] for key in list(about)[:8]})
    schema = _schema(table).with_metadata({"commonground": metadata})
    with Output(out, "dataset", overwrite).drafting() as draft:
        (draft / "data").mkdir()
        for start in range(0, games, _GAMES_A_FILE):
            name, end = f"data/train-{len(about.files):05}.parquet", min(start + _GAMES_A_FILE, games)
            with parquet.ParquetWriter(
                draft / name, schema, compression="zstd", write_statistics=["game"]
            ) as file:
                for first in range(start, end, _GAMES_AT_ONCE):
                    count = min(_GAMES_AT_ONCE, end - first)
                    rows, failed = _rows(table, lineup, count, seed, first, schema)
                    file.write_table(rows)
                    about.games, about.decisions = about.games + count - failed, about.decisions + len(rows)
                    about.failed_games += failed
                    if progress is not None:
                        progress(count)
            about.files.append(name)
        write_atomically(draft / "README.md", _card(table, about))
    return about


def write_minari(
    table: Table,
    bots: str,
    games: int,
    out: PathLike,
    seed: int | None = None,
    *,
    role: str | None = None,
    overwrite: bool = False,
    progress: Callable[[int], None] | None = None,
) -> Dataset:
    """One seat's episodes of the Gymnasium environment, with the masks in their infos.

    Args:
        table: The game with its options and ruleset.
        bots: The bot in every seat, that one included.
        games: How many.
        out: A Minari root. With MINARI_DATASETS_PATH set to it, `minari.load_dataset(files[0])` opens it.
        seed: Makes the games repeatable.
        role: That seat's; any by default.
        overwrite: Replace the dataset of this game and role in `out`.
        progress: Is told each number of games that has been played.
    """
    check_game_count(games)
    minari, seed, game = _needed("minari"), checked_seed(seed), table.game
    bot, name = load_bot(game, bots, bots_seed(seed)), f"commonground/{game.package}/{role or 'any'}-v0"
    about, settings = (
        _about(table, [bot.name], seed),
        {"ruleset": table.ruleset.changes(), **table.options.model_dump()},
    )
    env = OneSeatEnv(game, role, bots, **settings)
    env.spec = EnvSpec(
        f"commonground/{game.package}",
        "commonground.agents.gym_env:OneSeatEnv",
        kwargs={"game": game.name, "role": role, "bots": bots, **settings},
    )
    # A Minari root holds a dataset for each game and role, so only this one is in the way.
    with (
        Output(out, "dataset --minari", overwrite, claims=[f"{name}/"]).drafting() as draft,
        patch.dict(os.environ, MINARI_DATASETS_PATH=str(draft.absolute())),
        warnings.catch_warnings(action="ignore"),
    ):
        _check_room(draft)
        collector = minari.DataCollector(env, record_infos=True)
        for number in range(games):
            collector.reset(seed=derived_seed(seed, number))
            bot.forget()
            done = False
            while not done:
                done = collector.step(table.action_index[bot.act(env.view())])[2]
                about.decisions += 1
            _check_room(draft)
            if progress is not None:
                progress(1)
        collector.create_dataset(name, algorithm_name=bot.name, description=f"One seat of {game.title}.")
        collector.close()
        for shared in list(draft.rglob("namespace_metadata.json")):
            if (Path(out) / shared.relative_to(draft)).exists():
                shared.unlink()
    about.games, about.files = games, [name]
    return about


def _check_room(draft: Path) -> None:
    """HDF5 crashes the process when a write fails. Minari ends by copying all that it has written."""
    needed = sum(file.stat().st_size for file in draft.rglob("*.hdf5")) + _ROOM_FOR_A_GAME
    if shutil.disk_usage(draft).free < needed:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    with TemporaryFile(dir=draft) as probe:
        probe.truncate(needed)  # There may be a limit to a file's size.


def _needed(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        extra = "minari" if module == "minari" else "datasets"
        raise InputError(f'This needs {module}. In the clone, run: pip install ".[{extra}]"') from None


def _about(table: Table, bots: list[str], seed: int) -> Dataset:
    return Dataset(
        game=table.game.name,
        environment=table.game.env_name,
        options=table.options.model_dump(),
        ruleset=table.ruleset.changes(),
        bots=bots,
        seed=seed,
        games=0,
        decisions=0,
        failed_games=0,
        files=[],
        models=conditions_of(bots),
    )


def _schema(table: Table) -> Any:
    import pyarrow as pa

    def vector(kind: Any, size: int) -> Any:
        return pa.list_(pa.field("element", kind, nullable=False), size)

    kinds = [
        *(pa.int64(), pa.int16(), pa.int8()),
        *(vector(pa.int8(), table.game.layout.size), vector(pa.bool_(), table.game.action_count)),
        *(pa.int16(), pa.string(), pa.float32(), pa.bool_(), pa.string(), vector(pa.string(), table.players)),
    ]
    return pa.schema(
        pa.field(name, kind, False, {"description": meaning, "hidden": json.dumps(name.startswith("hidden"))})
        for (name, meaning), kind in zip(COLUMNS.items(), kinds, strict=True)
    )


def _rows(table: Table, lineup: Lineup, games: int, seed: int, first: int, schema: Any) -> tuple[Any, int]:
    """Game by game and in order, and how many games failed."""
    import pyarrow as pa

    steps: list[tuple[Array, ...]] = []

    def keep(batch: Games, turns: Turns, actions: Array) -> None:
        steps.append((turns.games, turns.seats, turns.observations, turns.masks, actions))

    played = play_games(table, lineup, games, seed, first=first, watch=keep)
    if not steps or not len(played.games):
        return schema.empty_table(), len(played.failures)
    numbers = first + np.concatenate([step[0] for step in steps])
    order = np.argsort(numbers, kind="stable")
    order = order[np.isin(numbers[order], played.numbers)]
    _, seats, observations, masks, actions = (
        np.concatenate(column)[order] for column in zip(*steps, strict=True)
    )
    rows, done = np.searchsorted(played.numbers, numbers[order]), np.zeros(len(order), np.bool_)
    done[-1 - np.unique((rows * table.players + seats)[::-1], return_index=True)[1]] = True
    roles, role_names = played.games.roles[rows, : table.players], pa.array(table.game.roles)
    values = [
        *(
            numbers[order],
            np.arange(len(rows)) - np.searchsorted(rows, rows),
            seats,
            observations.ravel(),
            masks.ravel(),
        ),
        *(actions, pa.array(table.action_names).take(actions), played.games.rewards[rows, seats], done),
        *(role_names.take(roles[np.arange(len(rows)), seats]), role_names.take(roles.ravel())),
    ]
    columns = [
        pa.FixedSizeListArray.from_arrays(pa.array(each), type=field.type)
        if pa.types.is_fixed_size_list(field.type)
        else pa.array(each).cast(field.type, safe=False)
        for each, field in zip(values, schema, strict=True)
    ]
    return pa.Table.from_arrays(columns, schema=schema), len(played.failures)


def _card(table: Table, about: Dataset) -> str:
    columns = "".join(f"| `{name}` | {meaning} |\n" for name, meaning in COLUMNS.items())
    return (
        f"# {table.game.title}: {about.decisions:,} decisions\n\nEvery move was made by a bot. "
        f"A policy must not be given the columns marked HIDDEN.\n\n"
        f"| column | meaning |\n|---|---|\n{columns}\n"
        + textwrap.indent(json.dumps(dict(about), indent=1), "    ")
        + "\n"
    )
