"""What each seed starts from: a member of the panel as it was when the study began, or nothing."""

import warnings
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from itertools import chain, repeat
from typing import Any

from commonground.agents.bot import Bot
from commonground.agents.loading import BotSource, load_bot, panel_names
from commonground.envs.core.errors import InputError, checked_count
from commonground.evaluation.core.budgets import STUDY_SEEDS
from commonground.evaluation.core.panels import MAX_MEMBERS, weights_hash
from commonground.evaluation.lab.adapting import checkpoints_of, has_checkpoint
from commonground.evaluation.lab.running import Lab, settings_of
from commonground.evaluation.scoring.exploiters import SCRATCH


def starts_for(lab: Lab, seeds: int | None, from_scratch: bool) -> list[str]:
    stored: list[str] = lab.cache.setting("starts", None, [])
    seeds = checked_count("seeds", (len(stored) or STUDY_SEEDS) if seeds is None else seeds, 2, MAX_MEMBERS)
    if len(stored) == seeds and not from_scratch:
        return stored
    panel = [] if from_scratch else panel_names(lab.table.game)[:seeds]
    # Two seeds from one member would share its luck, so any further seeds begin afresh.
    return panel + [SCRATCH] * (seeds - len(panel))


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
        panel = chain(panel_names(table.game), repeat(SCRATCH))
        for (seed, gone), today in zip(list(self.starts.items()), panel, strict=False):
            if gone == SCRATCH or self._has_begun(seed):
                continue
            self.starts[seed] = name = today if today == SCRATCH else f"{today} of a later release"
            if today != SCRATCH:
                self._bots[name] = load_bot(table.game, today)
                self._bots[name].name = name
            warnings.warn(
                f"{seed} had not begun, and its {gone} is gone, so it starts from {name}.", stacklevel=2
            )

    @property
    def bots(self) -> list[BotSource | None]:
        """None for a seed that starts from nothing, or whose start is gone and no longer needed."""
        return [self._bot(seed, start) for seed, start in self.starts.items()]

    def _bot(self, seed: str, start: str) -> BotSource | None:
        if start in (*self._bots, *self.lab.cache.state.kept):
            return self._bots.get(start) or self.lab.cache.as_it_began(start)
        if start != SCRATCH and not (seed in self.lab.cache or has_checkpoint(checkpoints_of(self.lab, seed))):
            raise InputError(
                f"{start} is gone, so its seed can only go on from its checkpoint. Leave out --scheduler."
            )
        return None

    def _has_begun(self, seed: str) -> bool:
        folder = self.lab.cache.path
        return seed in self.lab.cache or has_checkpoint(folder and folder / f"{seed}.training")
