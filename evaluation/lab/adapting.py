"""Bots learn a table in stretches. They are measured after each, which tells whether a figure has settled."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from math import ceil, log2
from pathlib import Path
from typing import Any, NamedTuple

from commonground.agents.botfile import SUFFIX
from commonground.agents.neural import NeuralBot
from commonground.envs.core.chance import derived_seed
from commonground.envs.core.game import Table
from commonground.evaluation.lab.arms import Arm
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.lab.running import Lab

FEWEST_TO_SETTLE = 100_000  # Decisions, below which a figure stays put because nothing was learned.
# Beside a decision of self-play: the work of one for a lone seat among frozen bots, and of a measured move.
ALONE, PLAYING = 1.8, 0.33
A_GAME = 50  # Roughly, for progress alone.
MAX_DECISIONS = 10**10


class Trainees(NamedTuple):
    """A bot for each run of an arm, and what they are to learn."""

    key: str  # Names their jobs in the cache.
    table: Table
    bots: Sequence[Any]  # None starts from nothing.
    seeds: Sequence[int]
    arms: Callable[[Sequence[Any]], Sequence[Arm]]  # Takes the bots as they stand.
    settings: Sequence[Mapping[str, Any]] = ()  # For each, more of `fine_tune`'s.
    names: Sequence[str] = ()  # With these, the bots stay in the run's folder.


class Adapted(NamedTuple):
    bots: Sequence[Any]
    figures: Sequence[Figures]  # By arm, each with those from `halfway`.
    decisions: int


def adapt(
    lab: Lab,
    trainees: Sequence[Trainees],
    decisions: int,
    *,
    most: int = 0,
    is_settled: Callable[[Sequence[Adapted]], bool] = lambda adapted: True,
    in_halves: bool = True,
) -> list[Adapted]:
    """All get as much training: `decisions`, and then as much again until it `is_settled`, up to `most`."""
    if not trainees:
        return []
    stands, marks = [Adapted(each.bots, (), 0) for each in trainees], [decisions // 2] * in_halves + [decisions]
    for mark in filter(None, marks) if decisions else [0]:
        stands = _stretch(lab, trainees, stands, mark, mark < decisions)
    while 0 < 2 * decisions <= most and not is_settled(stands):
        lab.expect(sum(len(each.bots) for each in trainees) * decisions)
        stands = _stretch(lab, trainees, stands, decisions := 2 * decisions, False)
    return stands


def doublings_needed(drift: float, tolerance: float) -> int:
    """If each doubling of the training moves a figure half as far as the last did."""
    return max(1, ceil(log2(max(abs(drift), tolerance) / tolerance)))


def checkpoints_of(lab: Lab, name: str) -> Path | None:
    """A cluster has not our disk."""
    return None if lab.cache.path is None or lab.scheduler else (lab.cache.path / f"{name}.training").absolute()


def has_checkpoint(folder: Path | None) -> bool:
    return folder is not None and (folder / f"checkpoint{SUFFIX}").exists()


def _stretch(
    lab: Lab, trainees: Sequence[Trainees], stands: Sequence[Adapted], mark: int, is_halfway: bool
) -> list[Adapted]:
    bots = _trained(lab, trainees, stands, mark, is_halfway) if mark else [each.bots for each in stands]
    arms = [
        [replace(arm, key=f"{arm.key}, after {mark}") if mark else arm for arm in each.arms(own)]
        for each, own in zip(trainees, bots, strict=True)
    ]
    played, found = lab.run([arm for own in arms for arm in own]), []
    for stand, own_bots, own_arms in zip(stands, bots, arms, strict=True):
        figures = list(islice(played, len(own_arms)))
        for now, halfway in zip(figures, stand.figures, strict=False):
            now.halfway = halfway
        found.append(Adapted(own_bots, figures, mark))
    return found


def _trained(
    lab: Lab, trainees: Sequence[Trainees], stands: Sequence[Adapted], mark: int, is_halfway: bool
) -> list[Sequence[NeuralBot]]:
    jobs, folders, decisions = {}, {}, mark - stands[0].decisions
    for each, stand in zip(trainees, stands, strict=True):
        for run, (bot, seed) in enumerate(zip(stand.bots, each.seeds, strict=True)):
            key = f"{each.key}, run {run}, after {mark}"
            if each.names:
                key = f"bots/{Path(each.names[run]).name}_halfway" if is_halfway else each.names[run]
                folders[key] = checkpoints_of(lab, key)
            own_seed = derived_seed(seed, stand.decisions) if stand.decisions else seed
            settings = each.settings[run] if each.settings else {}
            jobs[key] = partial(_learn, each.table, bot, decisions, own_seed, folders.get(key), settings)
    bots = []
    for key, bot in zip(jobs, lab.do(jobs, NeuralBot, passing=jobs.keys() - folders.keys()), strict=True):
        if folder := folders.get(key):
            shutil.rmtree(folder, ignore_errors=True)
        bots.append(bot)
        lab.advance(decisions * (ALONE if "lone_role" in jobs[key].args[-1] else 1))
    in_order = iter(bots)
    return [list(islice(in_order, len(each.bots))) for each in trainees]


def _learn(
    table: Table, bot: Any, decisions: int, seed: int, folder: Path | None, settings: Mapping[str, Any]
) -> NeuralBot:
    from commonground.training import fine_tune, train  # Frozen bots need no torch.

    if has_checkpoint(folder):  # By its own config, whatever fine-tuning has become.
        return train(table.game.name, out=folder, resume=True).bot
    return fine_tune(table, bot, decisions, seed, out=folder, whole_recipe=bot is None, **settings)
