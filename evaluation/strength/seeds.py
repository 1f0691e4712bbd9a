"""Several training seeds side by side, and their learning curves with a band."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from commonground.agents.botfile import SUFFIX, save_bot
from commonground.agents.loading import load_bot
from commonground.agents.neural import NeuralBot
from commonground.envs.core.chance import MAX_SEED, checked_seed
from commonground.envs.core.errors import InputError, checked_count
from commonground.envs.core.files import PathLike, read_json, write_atomically
from commonground.envs.core.game import Game
from commonground.envs.core.records import Array
from commonground.envs.registry import find_game
from commonground.evaluation.core.estimates import mean
from commonground.evaluation.core.figures import Estimate, number
from commonground.evaluation.core.panels import MAX_MEMBERS
from commonground.evaluation.report import Document, Grid, Page, Report, Section, line_chart, write_json
from commonground.outputs import Output, config_name

_POINTS = 40
_CURVE_FILE = "curve.json"

Curve = list[dict[str, float]]


class Seeds(Document):
    format: str = "commonground-seeds"
    version: int = 1
    game: str
    seeds: list[int]
    bots: list[str]  # The runs' folders.
    decisions: list[int]  # The points of the curves.
    curves: dict[str, list[Estimate]]  # The mean over the seeds. Each `games` counts seeds.


def train_seeds(
    game: str | Game,
    seeds: int,
    out: PathLike,
    seed: int | None = None,
    *,
    executor: Executor | None = None,
    shared_disk: bool = True,
    progress: Callable[[int, int], None] | None = None,
    **settings: Any,
) -> Seeds:
    """Train runs with seeds that count up, each in a folder `seed_N` of `out`, and write their report there.

    Args:
        game: Its name.
        seeds: How many.
        out: The folder for them all.
        seed: The first; 1 by default.
        executor: Where they train; in turn in this process by default.
        shared_disk: Whether its workers can write to `out`. If not, only finished runs are kept.
        progress: Is told the runs done and their total.
        **settings: As `train` takes them.
    """
    game, count, first = (
        find_game(game),
        checked_count("seeds", seeds, 2, MAX_MEMBERS),
        checked_seed(1 if seed is None else seed),
    )
    numbers = [number % (MAX_SEED + 1) for number in range(first, first + count)]
    folders = [Path(out).absolute() / f"seed_{number}" for number in numbers]
    output = _claimed(game, Path(out), folders, settings)
    curves = {} if shared_disk else _finished(folders)
    waiting = [
        (number, folder) for number, folder in zip(numbers, folders, strict=True) if folder not in curves
    ]
    job = partial(_run, game, shared_disk, settings)
    for (_, folder), (bot, curve, config) in zip(
        waiting, (executor.map if executor else map)(job, waiting), strict=True
    ):
        assert bot.info is not None
        if not shared_disk:
            with Output(folder, "train", overwrite=True).drafting() as draft:  # An unfinished one starts again.
                for role in bot.info.roles:
                    save_bot(draft / f"{role}{SUFFIX}", bot.network, bot.info)
                write_atomically(draft / config_name(folder), config)
                write_json(draft / _CURVE_FILE, curve)
        curves[folder] = curve
        if progress is not None:
            progress(len(curves), count)
    decisions, bands = _bands([curves[folder] for folder in folders])
    result = Seeds(
        game=game.name,
        seeds=numbers,
        bots=[str(Path(out) / folder.name) for folder in folders],
        decisions=decisions,
        curves=bands,
    )
    output.going_on = True
    return seeds_report(result).write(output)


def _claimed(game: Game, out: Path, folders: Sequence[Path], settings: dict[str, Any]) -> Output:
    """Every old seed goes before a new one is begun, so that a kill cannot leave some of each."""
    from commonground.training import train

    resume, overwrite = bool(settings.get("resume")), bool(settings.pop("overwrite", False))
    if resume and overwrite:
        raise InputError("Resuming does not go with --overwrite.")
    output = Output(out, "train --seeds", overwrite, resume)
    if output.going_on:
        held = {file.parent for file in out.absolute().glob(f"seed_*/*{SUFFIX}")}
        if others := sorted(held - set(folders)):
            raise InputError(f"{others[0]} is not among these seeds. Give the run's own --seed and --seeds.")
    elif output.leaving():
        if settings.get("start_from") is not None:  # It may be among the old.
            settings["start_from"] = load_bot(game, settings["start_from"])
        train(game, **{**settings, "decisions": 1})  # Settings that cannot start must cost nothing.
        output.publish()
    return output


def _finished(folders: Sequence[Path]) -> dict[Path, Curve]:
    return {folder: read_json(folder / _CURVE_FILE) for folder in folders if (folder / _CURVE_FILE).exists()}


def _run(
    game: Game, shared_disk: bool, settings: Mapping[str, Any], job: tuple[int, Path]
) -> tuple[NeuralBot, Curve, str]:
    from commonground.training import train

    seed, folder = job
    where: dict[str, Any] = {"out": folder} if shared_disk else {"resume": False}
    run = train(game, seed=seed, **{**settings, **where})
    return run.bot, run.curve, run.config.to_toml()


def _bands(curves: Sequence[Curve]) -> tuple[list[int], dict[str, list[Estimate]]]:
    """Each run is averaged over the same stretches of training."""
    count = min(_POINTS, *map(len, curves))
    stretches = [np.array_split(np.array(curve, object), count) for curve in curves]
    bands = {}
    names = dict.fromkeys(name for curve in curves for point in curve for name in point)
    for name in (name for name in names if name.startswith(("wins_", "reward_"))):
        by_run = np.array([_means_of(own, name) for own in stretches])
        bands[name] = [mean(column) for column in by_run.T]
    return [int(stretch[-1]["decisions"]) for stretch in stretches[0]], bands


def _means_of(stretches: Sequence[Iterable[Mapping[str, float]]], name: str) -> Array:
    """A stretch without the figure, as when a rival had its one batch, takes it from its neighbours."""
    found = [[point[name] for point in stretch if name in point] for stretch in stretches]
    means = {place: float(np.mean(values)) for place, values in enumerate(found) if values} or {0: np.nan}
    return np.interp(range(len(found)), list(means), list(means.values()))


def seeds_report(result: Seeds) -> Report[Seeds]:
    titles = {name: "{} as a {}".format(*name.capitalize().split("_", 1)) for name in result.curves}
    rows = [[titles[name], number(band[-1], 3)] for name, band in result.curves.items()]
    grid = Grid("At the end of training", ["in the training games", f"mean of {len(result.seeds)} seeds"], rows)
    summary = [
        "Bands and brackets are 95% intervals over the seeds. Training games hold the league and the "
        "aids, so judge the bots on others: "
        + f"`commonground yardstick {result.game} --bots {','.join(result.bots)}`"
    ]

    def page() -> Page:
        millions = [round(each / 1e6, 3) for each in result.decisions]
        charts = [
            line_chart(titles[name], millions, {"": band}, "Decisions, millions", titles[name], scale=1)
            for name, band in result.curves.items()
        ]
        facts = {"game": result.game, "seeds": ", ".join(map(str, result.seeds))}
        return Page("Training curves", summary, facts, sections=[Section("Curves", [*charts, grid])])

    return Report(result, [grid, *summary], page)
