"""What a change of the box does to each figure."""

from collections.abc import Iterable, Sequence

from commonground.evaluation.core.metrics import Description
from commonground.evaluation.core.shifts import Shift
from commonground.evaluation.lab.groups import group_of
from commonground.evaluation.lab.measuring import Figures


class Effect(Shift):
    outcome: str
    description: Description
    group: str
    players: int

    @property
    def span(self) -> str:
        """'39% to 27%'."""
        ends = [each.value or 0 for each in (self.before, self.after)]
        return " to ".join(
            f"{end:.0%}" if self.description.share else self.description.bare(end) for end in ends
        )

    @property
    def words(self) -> str:
        return f"{self.description.meaning}: from {self.span}"


def effect_on(name: str, before: Figures, after: Figures) -> Effect | None:
    if (moved := after.since(before, name)) is None:
        return None
    where = {"group": group_of(after.table), "players": after.table.players}
    return Effect(**moved, outcome=name, description=after.description(name), **where)


def clear_effects(names: Iterable[str], before: Figures, after: Figures) -> list[Effect]:
    """On those of the figures that every member moves the same way, by enough to matter."""
    return [each for name in names if (each := effect_on(name, before, after)) and each.sign]


def largest_first(effects: Sequence[Effect]) -> list[Effect]:
    """Shares before amounts, since they say who wins."""
    return sorted(
        effects, key=lambda each: (not each.description.share, -abs(each.size) / each.description.tolerance)
    )
