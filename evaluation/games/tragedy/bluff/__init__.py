"""Lies about the card in The Tragedy of the Commons."""

from commonground.evaluation.bluff.benchmark import Benchmark
from commonground.evaluation.games.tragedy.bluff import arena, pages, scoring, text

BENCHMARK = Benchmark(
    "limit",
    scoring.tracks,
    scoring.score,
    text.verdict,
    text.headline_grids,
    pages.sections,
    arena=arena.ARENA,
    preface=text.AUROC,
)
