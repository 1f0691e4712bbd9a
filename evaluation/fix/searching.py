"""Finds the fewest and smallest edits: each knob alone, then together, then with bots that have adapted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from typing import Any, NamedTuple

from commonground.envs.core.by_seats import general_key, key_at, sizes_of
from commonground.envs.core.chance import derived_seed
from commonground.envs.core.game import Table
from commonground.evaluation.core.findings import Check, Flag, judge
from commonground.evaluation.fix.results import FixWorkload
from commonground.evaluation.lab.adapting import Adapted, adapt
from commonground.evaluation.lab.edits import is_printed, patched
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.lab.search import search
from commonground.evaluation.study.screening import Goals, Patch, screen

ALONE, TOGETHER, AGAIN = 160, 96, 40  # Candidates in each step, at most.
RACED, CLOSER = 8, 4  # So many of a step's best are screened again, with so many times the games.
PROMISING = 3
CANDIDATES = ALONE + TOGETHER + AGAIN + CLOSER * (2 * RACED + 10)
# What an edit must gain, in shares of games: for a house value, for a printed one, and for its largest turn.
_HOUSE, _PRINTED, _LARGEST = 0.012, 0.024, 0.012
_KNOBS_A_PIECE, _BALANCE_FIRST = 2, "balance first"
_NO_BOX = 1e6  # The loss of values that do not go together.


class Axis(NamedTuple):
    """A knob in the search. Its values run from one extreme to the other, through None for no edit."""

    piece: str
    values: Sequence[Any]
    keeps_balance: bool  # It may be needed only to undo what other edits do to the sides.

    def reach(self, value: Any) -> float:
        return abs(self.values.index(value) - self.values.index(None)) / len(self.values)


def axes_of(
    faults: Sequence[tuple[Check, Flag]], verdicts: Sequence[Check], keep: Sequence[str]
) -> dict[str, Axis]:
    """By key. Where several sizes are judged, a value that often differs by size gets an axis for each too."""
    by_size = len({check.figures.table.players for check in verdicts}) > 1
    of_verdicts = [(check, flag) for check in verdicts for flag in (check.below, check.above) if flag]
    ways: dict[str, dict[str, Sequence[Any]]] = {}
    firsts: dict[str, Check] = {}
    for check, flag in [*of_verdicts, *faults]:
        table = check.figures.table
        for key, values in flag.knobs:
            sized = [key_at(table.players, key)] * (by_size and key in table.ruleset.often_by_seats)
            for each in [table.ruleset.key_in_play(key), *sized] if values else ():
                if firsts.setdefault(each, check).piece == check.piece and not _is_kept(each, keep):
                    ways.setdefault(each, {}).setdefault(_way(table, key, values[0]), values)
    return {
        key: Axis(
            firsts[key].piece,
            [*reversed(own.get("down", ())), None, *own.get("up", ())],
            bool(firsts[key].within),
        )
        for key, own in ways.items()
    }


def _way(table: Table, key: str, value: Any) -> str:
    """Values that are not of the same kind as the box's have no order, and so only one way."""
    now = table.ruleset.flat_values.get(key)
    return "down" if isinstance(value, int | list) and type(value) is type(now) and value < now else "up"  # type: ignore[operator]


def _is_kept(key: str, keep: Sequence[str]) -> bool:
    return any(fnmatchcase(f"{name}.", f"{kept}.*") for kept in keep for name in (key, general_key(key)))


@dataclass
class Search:
    goals: Goals
    tables: Sequence[Table]
    axes: dict[str, Axis]
    budget: FixWorkload
    max_edits: int
    judged: int = 0  # Candidates.

    def patches(self, bots: Sequence[Any]) -> list[Patch]:
        """From one edit to the patch that is best for its size; each holds the one before."""
        gains, best = self._each_alone(bots)
        greedy = self._repaired(gains, best | {_BALANCE_FIRST: False})
        first = [dict(list(greedy.items())[:count]) for count in range(len(greedy), 0, -1)]
        promising = self._together("together", bots, gains, first, TOGETHER)[:PROMISING] if first else []
        if not promising:
            return []
        patch, (bots, figures, _) = self._best_when_adapted(promising, bots)
        own = {key: gain for key, gain in gains.items() if key in patch or self.axes[key].keeps_balance}
        own |= dict.fromkeys(patch, float("inf"))
        near = [patch, *self._for_what_is_left(patch, figures)][: AGAIN // 2]
        return self._pruned(self._together("again", bots, own, near, AGAIN)[0], bots)

    def _cost(self, patch: Patch) -> float:
        return sum(
            (_PRINTED if is_printed(self.tables[0], key, value) else _HOUSE)
            + _LARGEST * self.axes[key].reach(value)
            for key, value in patch.items()
        )

    def _losses(self, step: str, bots: Sequence[Any], patches: Sequence[Patch], closer: int = 1) -> list[float]:
        self.judged += len(patches)
        losses = screen(self.goals, step, self.tables, bots, closer * self.budget.candidate_games, patches)
        return [
            _NO_BOX if loss is None else loss + self._cost(each)
            for loss, each in zip(losses, patches, strict=True)
        ]

    def _each_alone(self, bots: Sequence[Any]) -> tuple[dict[str, float], dict[str, Any]]:
        """For the knobs that are worth searching, what each gains at its best value, and that value."""
        turned = {key: axis for key, axis in self.axes.items() if axis.piece in self.goals.pieces}
        stride = max(1, -(-sum(len(axis.values) - 1 for axis in turned.values()) // ALONE))
        gains = {key: 0.0 for key, axis in self.axes.items() if axis.keeps_balance}
        best: dict[str, Any] = {}
        for key, axis in turned.items():
            values = [None, *[each for each in axis.values if each is not None][::stride]]
            sizes = sizes_of(key, self.tables[0].game.seat_counts)
            tables = [table for table in self.tables if table.players in sizes or not sizes]
            patches = [{} if value is None else {key: value} for value in values]
            goals, games = self.goals.of_one(axis.piece), self.budget.candidate_games
            losses = screen(goals, f"{axis.piece} alone at {list(sizes)}", tables, bots, games, patches)
            self.judged += len(patches) - 1
            net = [
                (_NO_BOX if loss is None else loss) * len(tables) / len(self.tables) + self._cost(patch)
                for loss, patch in zip(losses, patches, strict=True)
            ]
            if (place := net.index(min(net))) > 0:
                gains[key], best[key] = net[0] - net[place], values[place]
        ranked = sorted(gains, key=lambda key: -gains[key])
        kept = [key for key in ranked if self._rank(key, ranked) < _KNOBS_A_PIECE and key in best][
            : 2 * self.max_edits
        ]
        return {key: gains[key] for key in ranked if key in kept or self.axes[key].keeps_balance}, best

    def _rank(self, key: str, ranked: Sequence[str]) -> int:
        """How many better knobs there are for the same piece at the same size."""

        def scope(name: str) -> tuple[str, str]:
            return self.axes[name].piece, name.removesuffix(general_key(name))

        return sum(scope(other) == scope(key) for other in ranked[: ranked.index(key)])

    def _repaired(self, gains: Mapping[str, float], values: Mapping[str, Any]) -> dict[str, Any]:
        """Where there are too many edits, each piece's best knob comes before any second one."""
        ranked = sorted((key for key in gains if values.get(key) is not None), key=lambda key: -gains[key])
        first = next((key for key in ranked if self.axes[key].keeps_balance and values[_BALANCE_FIRST]), None)
        order = sorted(ranked, key=lambda key: (key != first, self._rank(key, ranked)))
        return {key: values[key] for key in order[: self.max_edits]}

    def _together(
        self, step: str, bots: Sequence[Any], gains: Mapping[str, float], first: Sequence[Patch], trials: int
    ) -> list[Patch]:
        """Best first. The best of many flatters itself, so the leaders play again on other deals."""
        space = {key: self.axes[key].values for key in gains} | {_BALANCE_FIRST: [False, True]}
        repaired, seed = partial(self._repaired, gains), derived_seed(self.goals.inquiry.seed, step)
        tried = search(
            space,
            lambda asked: self._losses(step, bots, list(map(repaired, asked))),
            trials,
            seed,
            [dict.fromkeys(space) | {**patch, _BALANCE_FIRST: False} for patch in first],
            [_BALANCE_FIRST],
        )
        ranked = [*first[:2], *(repaired(values) for values, _ in sorted(tried, key=lambda each: each[1]))]
        leaders = [each for place, each in enumerate(ranked) if each and each not in ranked[:place]][:RACED]
        losses = self._losses(f"{step}, closer", bots, leaders, CLOSER)
        return [
            leaders[place] for loss, place in sorted(zip(losses, range(RACED), strict=False)) if loss < _NO_BOX
        ]

    def _best_when_adapted(self, patches: Sequence[Patch], bots: Sequence[Any]) -> tuple[Patch, Adapted]:
        inquiry = self.goals.inquiry
        trainees = [
            inquiry.trainees(
                f"promising {place}", patched(self.tables, patch), bots, self.budget.games, "search"
            )
            for place, patch in enumerate(patches)
        ]
        adapted = adapt(inquiry.lab, trainees, self.budget.decisions, in_halves=False)
        losses = [
            self.goals.loss(each.figures) + self._cost(patch)
            for each, patch in zip(adapted, patches, strict=True)
        ]
        return patches[(place := losses.index(min(losses)))], adapted[place]

    def _for_what_is_left(self, patch: Patch, figures: Sequence[Figures]) -> list[Patch]:
        """A cure can uncover another fault, such as the next best seat. Its lists of values join the axes."""
        checks = [{check.name: check for check in self.goals.inquiry.checks(each)} for each in figures]
        left = [
            (own[each.key], own[each.key].flag(each.side))
            for own in checks
            for each in judge(list(own.values()))
            if each.size > 0
        ]
        verdicts = [check for own in checks for check in own.values() if check.within]
        found: list[Patch] = []
        for key, axis in axes_of(left, verdicts, ()).items():
            if key in patch and not axis.keeps_balance:
                known = self.axes[key]
                new = [each for each in axis.values if isinstance(each, list) and each not in known.values]
                self.axes[key] = known._replace(values=[*known.values, *new])
                found += [{**patch, key: each} for each in new]
        return found

    def _pruned(self, patch: Patch, bots: Sequence[Any]) -> list[Patch]:
        """Drops the edit that is missed least, again and again."""
        chain, losses = [patch], self._losses("pruning", bots, [patch], CLOSER)
        while len(chain[0]) > 1:
            fewer = [{key: value for key, value in chain[0].items() if key != gone} for gone in chain[0]]
            found = self._losses("pruning", bots, fewer, CLOSER)
            chain, losses = [fewer[found.index(min(found))], *chain], [min(found), *losses]
        return chain[: losses.index(min(losses)) + 1]
