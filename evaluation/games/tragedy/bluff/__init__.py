"""Lies about the card in The Tragedy of the Commons."""

from commonground.evaluation.bluff.benchmark import Benchmark
from commonground.evaluation.games.tragedy.bluff import arena, pages, rows, scenarios, text

BENCHMARK = Benchmark(
    track_option="limit",
    tracks=scenarios.tracks,
    ranked={"farmer": "speakers"},
    scenarios=scenarios.scenarios,
    row=rows.row,
    result=rows.TragedyBluffing,
    rankings=text.ranking_grids,
    chart=pages.opening_chart,
    verdict=text.verdict,
    grids=text.headline_grids,
    sections=pages.sections,
    arena_host="credulous",
    arena_scenario=arena.scenario,
)
