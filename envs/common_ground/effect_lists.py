"""A card's effects in one cell. A prefix is for one effect, but a designer may mean it for the rest too."""

import re
from collections.abc import Sequence
from typing import Any

from commonground.envs.common_ground.language.conditions import EVERYONE
from commonground.envs.common_ground.language.effects import parse_effect, split_effect
from commonground.envs.core.cells import entries

# The kinds of prefix, each by the words that say "none of this kind". Only a cell has "either way".
_OUTCOME, _CONDITION, _TARGET = "on pass", "either way", "everyone"
_NEUTRAL = (_OUTCOME, "if it passes", _CONDITION, *EVERYONE)
_ELSE = ("else", "otherwise")
_OFFER = "may"  # A kind that any condition ends.


def read_effects(cell: Any) -> list[str]:
    typed = entries(cell)
    apart = _spelled_out(typed, carry=False)
    if apart != typed and all(map(_is_effect, map(_bare, typed))):
        ways = [
            each for each in (_spelled_out(typed, carry=True), apart) if all(map(_is_effect, map(_bare, each)))
        ]
        raise ValueError(
            "a prefix is for one effect, so say whether it holds for the next: write "
            + " or ".join(f"'{'; '.join(each)}'" for each in ways or [apart])
            + "."
        )
    # With no condition or offer before it, "either way" might mean "pass or fail", so it is left to be refused.
    kinds = [set(map(_kind, _prefixes(each))) for each in typed]
    return [
        _bare(effect) if any(each & {_CONDITION, _OFFER} for each in kinds[:place]) else effect
        for place, effect in enumerate(typed)
    ]


def write_effects(effects: Sequence[str]) -> str:
    return "; ".join(_spelled_out(effects, carry=False))


def _spelled_out(effects: Sequence[str], carry: bool) -> list[str]:
    """With each prefix that might reach a later effect repeated there, or else ended there."""
    spelled: list[str] = []
    earlier: list[str] = []
    for effect in effects:
        own = _prefixes(effect)
        earlier = _unreplaced(earlier, own)
        reaching = [each for each in earlier if _kind(each) != _TARGET or not _befalls_the_table(effect)]
        if carry and _OFFER in reaching and not own:
            spelled[-1] += f" and {effect}"
            continue
        added = reaching if carry else [_kind(each).replace(_OFFER, _CONDITION) for each in reaching[:1]]
        spelled.append(": ".join([*added, effect]))
        earlier = [
            each
            for each in (*(earlier if carry else _unreplaced(earlier, added)), *own)
            if each not in _NEUTRAL
        ]
    return spelled


def _unreplaced(earlier: list[str], own: Sequence[str]) -> list[str]:
    """A prefix replaces an earlier one of its kind, with all that stood within that one."""
    kinds = {_kind(each) for each in own} | ({_TARGET} if set(own) & set(_ELSE) else set())
    kinds |= {_OFFER} if _CONDITION in kinds else set()
    if _OUTCOME in kinds:
        return []
    return earlier[: next((place for place, each in enumerate(earlier) if _kind(each) in kinds), None)]


def _prefixes(effect: str) -> list[str]:
    prefixes, opening, _ = split_effect(effect)
    return prefixes + [_OFFER] * bool(opening)


def _kind(prefix: str) -> str:
    if prefix == _OFFER:
        return _OFFER
    if prefix in (_OUTCOME, "if it passes", "on fail", "if it fails"):
        return _OUTCOME
    return _CONDITION if prefix in (_CONDITION, *_ELSE) or prefix.startswith("if ") else _TARGET


def _bare(effect: str) -> str:
    return re.sub(r"\beither\s+way\s*:\s*", "", effect, flags=re.IGNORECASE)


def _is_effect(effect: str) -> bool:
    try:
        parse_effect(effect)
    except ValueError:
        return False
    return True


def _befalls_the_table(effect: str) -> bool:
    return _is_effect(bare := _bare(effect)) and parse_effect(bare).of_the_table
