"""The panel that plays an experiment: the bots that were named, or those that a stored run began with."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from commonground.agents.bot import ByRole
from commonground.agents.llm.bot import conditions_of
from commonground.agents.loading import DEFAULT_BOT, BotSource, bot_names, load_bot
from commonground.agents.neural import NeuralBot
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import plain_name
from commonground.envs.core.game import Table
from commonground.evaluation.core.panels import (
    PANEL,
    Bots,
    is_repeatable,
    label_of,
    members_of,
    policies_in,
    weights_hash,
)
from commonground.evaluation.lab.job_cache import JobCache

_MEMBERS_IN_VERSION_1 = 4


@dataclass
class Members:
    names: list[str]
    label: str  # Of them all.
    weights: str | None  # A hash.
    trained_on: str | None  # The hash of the first one's ruleset.
    sources: list[BotSource] = field(default_factory=list)  # None are left where a stored run's are gone.
    untrained: list[str] = field(default_factory=list)  # The names of those that cannot adapt.
    repeatable: bool = True


def members_for(table: Table, bots: Bots, cache: JobCache) -> Members:
    members = _resumed(table, bots, cache) if cache.state.settings else _named(table, bots)
    return (
        members if _are_asked_as_before(conditions_of(members.sources), cache) else replace(members, sources=[])
    )


def _named(table: Table, bots: Bots) -> Members:
    sources = members_of(table.game, bots)
    loaded = [load_bot(table.game, source, 0) for source in sources]
    names, info = [bot.name for bot in loaded], loaded[0].info if isinstance(loaded[0], NeuralBot) else None
    return Members(
        names,
        label_of(table, names),
        weights_hash(loaded),
        info.ruleset_hash if info else None,
        # Weights travel with each job, since a cluster's workers may not have the file.
        [
            bot if isinstance(bot, ByRole) or policies_in(bot) else each
            for bot, each in zip(loaded, sources, strict=True)
        ],
        [bot.name for bot in loaded if not isinstance(bot, NeuralBot)],
        all(map(is_repeatable, loaded)),
    )


def _resumed(table: Table, bots: Bots, cache: JobCache) -> Members:
    stored, names = cache.state.settings, cache.state.panel or _names_in_version_1(table, cache)
    gone = Members(names, stored["bots"], stored["weights"], cache.reported("basis", "bots_trained_on"))
    by_default = plain_name(bots) == PANEL and stored["bots"] in (PANEL, DEFAULT_BOT)
    sources: Sequence[BotSource] = names if by_default else members_of(table.game, bots)
    try:
        found = _named(table, list(map(cache.as_it_began, sources)))
    except InputError as error:
        if [os.fspath(each) if isinstance(each, os.PathLike) else each for each in sources] != names:
            raise
        if not by_default:  # That a panel of ours is gone, the report says itself.
            warnings.warn(f"{error} Only what is finished can be reported.", stacklevel=2)
        return gone
    if found.names != names and (
        found.weights is None or found.weights != gone.weights
    ):  # A file may have moved.
        cache.check({"bots": ", ".join(found.names), "weights": found.weights})
    ours = [each for bot in found.sources for each in policies_in(bot) if each.name in bot_names(table.game)]
    if found.weights != gone.weights and not cache.state.kept and (ours or not gone.weights):
        return gone
    return replace(found, label=gone.label)


def _names_in_version_1(table: Table, cache: JobCache) -> list[str]:
    """It stored only a label."""
    if (label := cache.state.settings["bots"]) != PANEL:
        return str(label).split(", ")
    stem = "lean" if table.ruleset.box == "lean" else DEFAULT_BOT
    return [f"{stem}_{number}" for number in range(1, _MEMBERS_IN_VERSION_1 + 1)]


def _are_asked_as_before(models: Mapping[str, Any], cache: JobCache) -> bool:
    """Results of language models go together only if they were asked alike. Our earlier wording is gone."""
    before = cache.state.models
    if not (models and cache.state.results):
        return True
    for key, now in _chosen(models).items() if before else ():
        cache.check_setting(key, _chosen(before).get(key, now), now)
    if not (is_alike := before.get("prompt") == models["prompt"]):
        warnings.warn("The prompt's wording has changed. Only what is finished can be reported.", stacklevel=2)
    return bool(is_alike)


def _chosen(models: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the models' conditions that the user decides."""
    template = models["prompt"].partition(",")[0] if models["prompt"].startswith("own") else "ours"
    keys = ("servers", "options", "table_talk", "discussion", "max_prompt_tokens")
    return {key: models[key] for key in keys if key in models} | {"prompt": template}
