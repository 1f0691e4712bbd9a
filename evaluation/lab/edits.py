"""A change of one rule value, in the game's words."""

import json
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from commonground.envs.core.by_seats import general_key, sizes_of
from commonground.envs.core.game import Table
from commonground.evaluation.core.findings import Check, Flag
from commonground.evaluation.core.result import Result
from commonground.evaluation.lab.groups import reseated
from commonground.evaluation.lab.topics import analysis_of
from commonground.evaluation.report.english import command, listed, on_or_off, seats


class Edit(Result):
    key: str
    before: Any  # None where the box had no such value of its own.
    after: Any
    words: str
    printed: bool  # Whether it departs from a value that the rulebook prints in full.


def edit_of(table: Table, key: str, value: Any) -> Edit:
    sizes, general = sizes_of(key, table.game.seat_counts), general_key(key)
    rules = table.ruleset.at(sizes[0]) if sizes else table.ruleset.unsized
    before = rules.flat_values.get(general)
    words = analysis_of(table.game).wording(rules, general, value) or f"Set the rule value {general} to {{}}"
    if words.endswith("{}"):
        words = (
            words.removesuffix("{}") + _in_words(value) + f", not {_in_words(before)}" * (before is not None)
        )
    return Edit(
        key=key,
        before=before,
        after=value,
        words=f"At {seats(*sizes)}, {words[0].lower()}{words[1:]}" if sizes else words,
        printed=is_printed(table, general, value),
    )


def is_printed(table: Table, key: str, value: Any) -> bool:
    """Whether it departs from a printed value, or from one for which a piece's own stands in."""
    section, *_, name = general_key(key).split(".")
    marks, ours = table.ruleset.marks(), table.ruleset.default().flat_values
    printed = general_key(key) if general_key(key) in marks else f"{section}.{name}"
    return marks.get(printed) == "printed" and value != ours.get(printed)


def patched(tables: Sequence[Table], patch: Mapping[str, Any]) -> list[Table]:
    """Of one box. Keys are of the whole box, so a size that has its own value keeps it."""
    with warnings.catch_warnings(action="ignore"):  # The designer has been warned of their own box.
        box = tables[0].ruleset.unsized.with_values(patch)
    return [reseated(table, ruleset=box) for table in tables]


def compare_command(table: Table, key: str, value: Any, outcome: str, ruleset: str | None = None) -> str:
    setting = f"{key}={json.dumps(value, separators=(',', ':'), ensure_ascii=False)}"
    return command("compare", table, "--set", setting, "--outcome", outcome, ruleset=ruleset)


def advice_of(check: Check, flag: Flag) -> str:
    """Its own, and a modest turn of its first knob."""
    table = check.figures.table
    for key, values in flag.knobs:
        if values:
            edit = edit_of(table, table.ruleset.key_in_play(key), values[len(values) // 3])
            trial = compare_command(table, edit.key, edit.after, check.outcome or check.metric)
            return f"{flag.advice} To try: {edit.words[0].lower()}{edit.words[1:]}, with {trial}.".strip()
    return flag.advice


def _in_words(value: Any) -> str:
    return listed(value) if isinstance(value, list) and value else on_or_off(value)
