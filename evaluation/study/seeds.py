"""Each seed's bot: what it starts from, and its training, which goes on from a checkpoint."""

import shutil
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext, suppress
from functools import partial
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from commonground.agents.bot import Bot
from commonground.agents.botfile import SUFFIX
from commonground.agents.loading import load_bot, panel_names
from commonground.agents.neural import NeuralBot
from commonground.envs.core.chance import derived_seed
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Game
from commonground.evaluation.core.panels import weights_hash
from commonground.evaluation.lab.arms import adapted
from commonground.evaluation.lab.running import Lab, settings_of
from commonground.evaluation.scoring.exploiters import SCRATCH


class Seeds:
    """Begins the study in the lab's folder, or goes on with it. `starts` names each seed's first bot."""

    def __init__(self, lab: Lab, settings: Mapping[str, Any]) -> None:
        self.lab, state, settings = lab, lab.cache.state, {**settings_of(lab.table), **settings}
        lab.cache.check(settings)
        self.starts = {
            f"seed_{number}": name for number, name in enumerate(state.panel or settings["starts"], 1)
        }
        self._bots: dict[str, Bot] = {}
        if not state.panel:
            with suppress(InputError) if state.settings else nullcontext():
                self._bots = {
                    name: load_bot(lab.table.game, name) for name in self.starts.values() if name != SCRATCH
                }
            weights = weights_hash(list(self._bots.values()))
            if state.settings.get("weights", weights) != weights:
                self._take_todays_panel()
            lab.cache.begin(settings | {"weights": weights}, [*self.starts.values()], [*self._bots.values()])

    def _take_todays_panel(self) -> None:
        """Version 1 kept no bots. Seeds are independent, so one that has not begun may start from another."""
        self._bots, table = {}, self.lab.table
        panel = chain(panel_names(table.game, table.ruleset), repeat(SCRATCH))
        for (seed, gone), today in zip(list(self.starts.items()), panel, strict=False):
            if gone == SCRATCH or seed in self.lab.cache or self._has_checkpoint(seed):
                continue
            self.starts[seed] = name = today if today == SCRATCH else f"{today} of a later release"
            if today != SCRATCH:
                self._bots[name] = load_bot(table.game, today)
                self._bots[name].name = name
            warnings.warn(
                f"{seed} had not begun, and its {gone} is gone, so it starts from {name}.", stacklevel=2
            )

    def trained(self, decisions: int, seed: int) -> Iterator[NeuralBot]:
        jobs = {name: self._job(name, decisions, derived_seed(seed, name)) for name in self.starts}
        for name, bot in zip(jobs, self.lab.do(jobs, NeuralBot), strict=True):
            if folder := self._checkpoints(name):
                shutil.rmtree(folder, ignore_errors=True)
            yield bot

    def _job(self, name: str, decisions: int, seed: int) -> Callable[[], Any]:
        lab, start = self.lab, self.starts[name]
        folder = self._checkpoints(name) if lab.scheduler is None else None  # A cluster has not our disk.
        if name in lab.cache or (folder and self._has_checkpoint(name)):
            return partial(_resumed, lab.table.game, folder)
        if start not in (SCRATCH, *self._bots, *lab.cache.state.kept):
            raise InputError(
                f"{start} is gone, so its seed can only go on from its checkpoint. Leave out --scheduler."
            )
        bot = None if start == SCRATCH else self._bots.get(start) or lab.cache.as_it_began(start)
        return partial(adapted, lab.table, bot, decisions, seed, out=folder, whole_recipe=bot is None)

    def _checkpoints(self, name: str) -> Path | None:
        return self.lab.cache.path and (self.lab.cache.path / f"{name}.training").absolute()

    def _has_checkpoint(self, name: str) -> bool:
        folder = self._checkpoints(name)
        return folder is not None and (folder / f"checkpoint{SUFFIX}").exists()


def _resumed(game: Game, checkpoints: Path | None) -> NeuralBot:
    """By the checkpoint's own config, whatever fine-tuning has become."""
    from commonground.training import train

    return train(game, out=checkpoints, resume=True).bot
