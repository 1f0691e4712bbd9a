"""Reads a config of an earlier version as one of today's."""

import warnings
from collections.abc import Mapping
from typing import Any

# Keys that are no more, each with the values for which today's learner does just what was asked.
GONE: dict[str, tuple[Any, ...]] = {
    "ppo.role_networks": (True,),
    "ppo.optimiser": ("muon",),
    "ppo.bfloat16": (True,),
    "ppo.int8_frozen": (True, False),
    "ppo.entropy_by_verb": (True,),
    "ppo.hidden_role_entropy": (1,),
    "ppo.hidden_role_passes": (2,),
    "ppo.first_role_share": (1, [1, 1], (1, 1)),
    "ppo.forecast_weight": (0.4,),
    "ppo.belief_weight": (0.1,),
    "aids.handicap": (True,),
    "aids.handicap_until": (0.4,),
    "aids.prudence": (0.15,),
    "aids.lie_low": (0,),
    "league.sleeper_share": (0,),
    "league.mimicry": (0, [0, 0], (0, 0)),
    "league.snapshots": (12,),
    "league.exploiters": (0,),
    "league.exploiter_decisions": (3_000_000,),
    "league.exploiter_share": (0.3,),
}


def upgraded(values: Mapping[str, Any], source: str | None = None) -> dict[str, Any]:
    """With a `source` to name, it warns of settings that no longer have an effect."""
    values = {key: dict(value) if isinstance(value, Mapping) else value for key, value in values.items()}
    lost = []
    for key, as_today in GONE.items():
        section, name = key.split(".")
        if isinstance(values.get(section), dict) and values[section].pop(name, as_today[0]) not in as_today:
            lost.append(key)
    if lost and source:
        warnings.warn(f"{source}: the learner has no more use for {', '.join(lost)}.", stacklevel=2)
    if values.get("version") in (1, 2):
        values["version"] = 3
    if isinstance(mix := values.get("mix", {}), int | float):
        values["mix"] = mix = {"others": mix}
    vary, focus = values.pop("vary", True), values.pop("focus", None)
    if not vary:
        values["mix"] = {"others": 0}
    elif isinstance(focus, int | float) and isinstance(mix, dict):
        values["mix"] = {"others": 1 - focus, **mix}
    return values
