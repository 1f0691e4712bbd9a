"""Boxes whose faults we know, put to `study`, `fix` and `compare`. Runs are kept in --out, and go on."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import typer

from commonground.envs import find_game
from commonground.evaluation.core.budgets import COMPARE
from commonground.evaluation.core.figures import points
from commonground.evaluation.fix import fix, searching
from commonground.evaluation.study import study
from commonground.evaluation.study.budgeting import CORES
from commonground.evaluation.study.results import Study
from commonground.evaluation.what_if import compare, sweep
from commonground.evaluation.what_if.results import Comparison
from strength_rows import head, show
from strength_rows.against_a_release import rate_in

GAME = find_game("common-ground")
DEFAULT = GAME.ruleset.default()
OUT = Path("runs/planted")


class Box(NamedTuple):
    values: dict[str, Any]
    piece: str  # That is at fault, or in a null box cannot matter.
    players: int = 5
    start: str | None = None

    @property
    def ruleset(self) -> Any:
        return GAME.ruleset.load(self.start).with_values(self.values)


def _twin(key: str) -> Box:
    twin = DEFAULT.assets[key].model_dump() | {"name": "Twin"}
    return Box({"assets.twin": twin}, f"assets.{key}")


_FOLLY = {"name": "Folly", "kind": "civic", "heat": "neutral", "cost": 30, "yield": 0, "legacy": 1, "supply": 6}
_MAGNATE = {"title": "Magnate", "goals": ["landmark >= 12"]}
PLANTED = {
    "swamping_heartland": Box({"agendas.heartland.legacy": 12}, "agendas.heartland"),
    "swamping_bulwark": Box({"agendas.bulwark.legacy": 10}, "agendas.bulwark", 4),
    "impossible_commons": Box({"agendas.commons_seizures": 30}, "agendas.commons"),
    "impossible_magnate": Box({"agendas.magnate": _MAGNATE}, "agendas.magnate"),
    "gift_of_wind": Box({"assets.wind_farm.cost": 3, "assets.wind_farm.supply": 8}, "assets.wind_farm"),
    "gift_of_landmarks": Box({"assets.landmark.cost": 6}, "assets.landmark", 6),
    "dead_rail": Box({"assets.rail_line.cost": 60}, "assets.rail_line"),
    "dead_folly": Box({"assets.folly": _FOLLY}, "assets.folly"),
    "rich_first_seat": Box({"setup.capital": [28, 8]}, "seats"),
    "rich_first_of_four": Box({"setup.capital": [20, 8]}, "seats", 4),
    "hot_baseline": Box({"baselines.baron_on": [12, 15, 17]}, "baron_wins"),
    "cold_baseline": Box({"baselines.baron_on": [4, 7, 9]}, "baron_wins"),
}
NULL = {
    "worthless_agendas": Box({"agendas.legacy": 0}, "agendas"),
    "worthless_at_four": Box({"agendas.legacy": 0}, "agendas", 4),
    "worthless_in_lean": Box({"agendas.legacy": 0}, "agendas", start="lean"),
    "twin_solar": _twin("solar_farm"),
    "twin_logging": _twin("logging_camp"),
    "twin_rail": _twin("rail_line"),
}
CHANGES = {
    "cheap_solar": {"assets.solar_farm.cost": 6},
    "plenty_of_solar": {"assets.solar_farm.supply": 9},
    "dear_landmarks": {"assets.landmark.cost": 32},
    "cheap_landmarks": {"assets.landmark.cost": 15},
    "hotter": {"baselines.baron_on": [9, 12, 14]},
    "cooler": {"baselines.baron_on": [7, 10, 12]},
    "dear_seizures": {"collective.cost": 3},
    "harder_votes": {"vote.margin": 3},
    "richer": {"setup.capital": 14},
    "poor_community": {"income.community": 0},
}
_TUNING = """
from commonground.evaluation.what_if import tune
class Enough(Exception):
    pass
def work(trials):
    def stop(done, total):
        if done >= trials:
            raise Enough
    try:
        tune("common-ground", {"setup.capital": "2..40"}, {"baron_wins": 0.45}, workers=1, progress=stop)
    except Enough:
        return trials
size = 8
"""
app = typer.Typer(help=__doc__, add_completion=False, rich_markup_mode=None)


def _chosen(boxes: dict[str, Any], only: str) -> dict[str, Any]:
    return {name: box for name, box in boxes.items() if not only or name in only.split(",")}


def rank_of(piece: str, result: Study) -> int | None:
    """Among the three problems."""
    pieces = {each.key: each.piece for each in result.findings}
    return next((rank for rank, each in enumerate(result.problems, 1) if pieces[each.key] == piece), None)


def false_findings(box: Box, result: Study) -> list[str]:
    """Firm ones about a worthless Agenda, or about one twin where the other is not past the same mark."""
    firm = [each for each in result.findings if each.status == "firm"]
    if box.piece == "agendas":
        return [each.key for each in firm if each.piece.startswith("agendas.")]
    other, past = (
        {box.piece: "assets.twin", "assets.twin": box.piece},
        {(e.key, e.side) for e in result.findings},
    )
    return [
        each.key
        for each in firm
        if each.piece in other and (each.key.replace(each.piece, other[each.piece]), each.side) not in past
    ]


@app.command()
def studies(minutes: float = 10, only: str = "", seed: int = 1, out: Path = OUT) -> None:
    """Whether the planted fault is among a study's three problems, and nothing is firm that cannot matter."""
    head("box", "the fault's rank", "false firm findings", "minutes")
    for name, box in _chosen(PLANTED | NULL, only).items():
        started = time.monotonic()
        result = study(GAME, out / name, ruleset=box.ruleset, players=box.players, minutes=minutes, seed=seed)
        cells = (
            ("", false_findings(box, result) or "none")
            if name in NULL
            else (rank_of(box.piece, result) or "missed", "")
        )
        show(name, *cells, f"{(time.monotonic() - started) / 60:.1f}")


@contextmanager
def _timing(owner: Any, name: str) -> Iterator[list[float]]:
    """The core-minutes of each call of that function."""
    function, spent = getattr(owner, name), []

    def timed(*arguments: Any) -> Any:
        started, found = time.monotonic(), function(*arguments)
        spent.append(CORES * (time.monotonic() - started) / 60)
        return found

    with patch.object(owner, name, timed):
        yield spent


@app.command()
def fixes(
    minutes: float = 20,
    study_minutes: float = 10,
    only: str = "",
    seed: int = 1,
    out: Path = OUT,
    against: Path | None = None,
) -> None:
    """Whether a fresh study of the patched box still faults the planted piece, for hobby groups.

    `against` is a checkout whose `tune` is timed too.
    """
    if against:
        print(f"Its tune judges {60 * rate_in(against.absolute(), _TUNING):.1f} candidates a core-minute.")
    head(
        "box",
        "patch",
        "the fault is gone",
        "its rank for any group",
        "screened a core-minute",
        "with the adapting",
        "minutes",
    )
    for name, box in _chosen(PLANTED, only).items():
        started, table = time.monotonic(), {"players": box.players}
        with _timing(searching, "screen") as screening, _timing(searching.Search, "patches") as whole:
            fixed = fix(GAME, out / f"{name}_fix", ruleset=box.ruleset, minutes=minutes, seed=seed, **table)
        took, mended = (time.monotonic() - started) / 60, out / f"{name}_fix" / "fixed.toml"
        again = study(
            GAME, out / f"{name}_fixed", ruleset=mended, minutes=study_minutes, seed=seed + 1, **table
        )
        left = [
            each.key
            for each in again.findings
            if each.piece == box.piece and each.severity and "hobby" in each.groups
        ]
        rates = [f"{fixed.candidates / sum(spent):.0f}" if spent else "" for spent in (screening, whole)]
        show(
            name,
            fixed.patch,
            f"no: {left}" if left else "yes",
            rank_of(box.piece, again) or "none",
            *rates,
            f"{took:.1f}",
        )


@app.command()
def comparisons(only: str = "", seed: int = 1, times: int = 5, out: Path = OUT) -> None:
    """Whether a default `compare` covers the change in the Baron's wins that longer training gives."""

    def baron_wins(name: str, values: dict[str, Any], decisions: int) -> float:
        """One cell, so that every change shares the default box's training."""
        vary, folder = {key: [value] for key, value in values.items()}, out / f"{name}_{seed}_{decisions}"
        swept = sweep(GAME, vary, decisions=decisions, games=COMPARE.games, seed=seed + 1, out=folder)
        return float(swept.cells[0].figures["baron_wins"]["value"])

    head(
        "change",
        "fine-tunes",
        "decisions",
        "by default",
        "its width",
        f"with {times} times the training",
        "covered",
    )
    for name, changes in _chosen(CHANGES, only).items():
        if not (report := out / f"{name}_{seed}" / "report.json").exists():
            compare(GAME, changes=changes, seed=seed, out=report.parent)
        usual = Comparison.model_validate_json(report.read_bytes())
        short, longer = usual.best["baron_wins"].difference, times * usual.basis.decisions
        long = baron_wins(name, changes, longer) - baron_wins("default", {"players": 5}, longer)
        figures = points(short), f"{100 * short.width:.1f}", f"{100 * long:+.1f}"
        show(name, usual.basis.repeats, usual.basis.decisions, *figures, short["low"] <= long <= short["high"])


if __name__ == "__main__":
    app()
