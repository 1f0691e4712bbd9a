"""A designer's aims, such as "the Agendas are within 8 points". They take the place of our marks."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from commonground.envs.core.by_seats import sizes_in
from commonground.envs.core.errors import InputError, suggestion
from commonground.envs.core.files import plain_name
from commonground.envs.core.game import Game, Table
from commonground.evaluation.core.estimates import difference
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.findings import Check, Flag
from commonground.evaluation.core.game_metrics import metrics_of
from commonground.evaluation.core.knobs import Knob, ladder
from commonground.evaluation.core.metrics import described
from commonground.evaluation.lab.groups import group_of, groups_of
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.lab.topics import analysis_of
from commonground.evaluation.what_if.targets import Target

_NUMBER, _TO = r"\d{1,3}(?:\.\d+)?", r"(?:to|and|\.\.|-|\u2013)"
_AIM = re.compile(
    rf"(?:the |a )?(?:seated )?(?P<what>[a-z][a-z_. ]*?)(?: ?= ?| )(?:(?:are|is|in|between) )?"
    rf"(?:within (?P<spread>{_NUMBER}) ?(?:points?|%)?|(?P<range>{_NUMBER} ?%?(?: ?{_TO} ?{_NUMBER} ?%?)?))"
    r"(?: of (?:games|rounds|the time))?(?P<scope>(?: (?:for|at) .+)?)"
)
_EXAMPLES = '"the Baron wins 35 to 45% for families at 4 to 6 seats" or "the seats are within 8 points"'


class Aim(NamedTuple):
    words: str
    target: Target  # Of a vector, for its largest figure less its smallest.
    is_spread: bool
    groups: Sequence[str]  # None stands for all that are judged,
    sizes: Sequence[int]  # here too.

    def is_for(self, table: Table) -> bool:
        return group_of(table) in (self.groups or [group_of(table)]) and table.players in (
            self.sizes or [table.players]
        )

    def covers(self, check: Check) -> bool:
        name = check.outcome or check.metric
        return (
            self.is_for(check.figures.table)
            and (name.partition(".")[0] if self.is_spread else name) == self.target.outcome
        )

    def marked(self, check: Check) -> Check:
        """Each part of a spread may be half of it from the middle."""
        below, above = (check.flag(side) or _mirrored(check) for side in ("below", "above"))
        low, high = self.target.low, self.target.high
        if self.is_spread:
            low, high = ((below.mark + above.mark + way * self.target.high) / 2 for way in (-1, 1))
            return replace(check, below=below._replace(mark=low), above=above._replace(mark=high))
        meaning = check.figures.description(check.metric).meaning
        return replace(
            check,
            evidence=f"{meaning}: {check.figure}.",
            below=below._replace(mark=low, claim=f"{meaning}: fewer than your aim.", probe=None),
            above=above._replace(mark=high, claim=f"{meaning}: more than your aim.", probe=None),
        )

    def figure(self, figures: Figures) -> Estimate:
        whole = figures[self.target.outcome]
        if not self.is_spread:
            estimate: Estimate = whole.estimate()
            return estimate
        parts = sorted((each for each in whole if each.games), key=lambda each: each.estimate().value)
        return difference(parts[-1], parts[0]) if parts else Estimate()


def read_aim(table: Table, text: str) -> Aim:
    words = " ".join(text.split()).rstrip(".") if isinstance(text, str) else ""
    if len(words) > 200 or (found := _AIM.fullmatch(words.lower())) is None:
        raise InputError(f"An aim reads like {_EXAMPLES}, not {text!r:.80}.")
    aliases, metrics = analysis_of(table.game).aims, metrics_of(table)
    name = aliases.get(found["what"], plain_name(found["what"]))
    known = [each.name for each in metrics if each.over] if found["spread"] else described(table, metrics)
    if name not in known:
        hint = suggestion(found["what"], [*aliases, *known])
        raise InputError(f"In the aim {words!r}, there is no such figure.{hint} Write it like {_EXAMPLES}.")
    if found["spread"]:
        target = Target(name, -1, float(found["spread"]) / 100)
    else:
        target = Target.read(name, described(table, metrics)[name], re.sub(rf" ?{_TO} ?", "..", found["range"]))
    groups: list[str] = []
    sizes: list[int] = []
    for word, names in re.findall(r" (for|at) (.+?)(?= for | at |$)", found["scope"]):
        if word == "for":
            groups += read_groups(table.game, names)
        else:
            sizes += read_sizes(table.game, names)
    return Aim(words, target, bool(found["spread"]), groups, sizes)


def read_groups(game: Game, given: str | Sequence[str]) -> list[str]:
    """ "families and experts" is as good as "family,expert"."""
    known, found = groups_of(game), []
    names = re.split(r",| and ", given) if isinstance(given, str) else given
    for name in filter(
        None, (re.sub(r"^(the|a) |\s*(groups?|players|tables?)$", "", str(n).strip().lower()) for n in names)
    ):
        alike = (
            known
            if name in ("all", "everyone")
            else [each for each in known if name.startswith(each.rstrip("y"))]
        )
        if not alike:
            raise InputError(
                f"There is no group {name!r:.40}.{suggestion(name, known)} The groups are {', '.join(known)}."
            )
        found += alike
    return list(dict.fromkeys(found))


def read_sizes(game: Game, given: str | Sequence[int]) -> list[int]:
    """ "3..6", "3 to 6 seats" or "3,5"."""
    names = re.split(r",| and ", given.replace("..", "-")) if isinstance(given, str) else given
    try:
        return sorted({size for name in names for size in sizes_in(str(name).strip(), game.seat_counts)})
    except ValueError as error:
        raise InputError(f"seats: {error}") from None


def _mirrored(check: Check) -> Flag:
    """For the side on which we set no mark: the other side's knobs, turned the other way."""
    flag, values = check.below or check.flag("above"), check.figures.table.ruleset.flat_values
    knobs = [
        Knob(key, ladder(now, 1 if turns[0] > now else 4 * now))
        for key, turns in flag.knobs
        if turns and type(now := values.get(key)) is int
    ]
    return Flag(flag.mark, flag.claim, knobs=knobs)
