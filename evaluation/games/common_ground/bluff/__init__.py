"""Winning, hiding and catching in Common Ground."""

from commonground.evaluation.bluff.benchmark import Benchmark
from commonground.evaluation.games.common_ground.bluff import arena, pages, scoring, text

BENCHMARK = Benchmark(
    "unmasking",
    scoring.tracks,
    scoring.score,
    text.verdict,
    text.headline_grids,
    pages.sections,
    text.notes,
    scoring.derived_bot,
    arena.ARENA,
    text.AUROC,
)
