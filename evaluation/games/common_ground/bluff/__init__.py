"""Winning, hiding and catching in Common Ground."""

from commonground.agents.loading import DEFAULT_BOT
from commonground.evaluation.bluff.benchmark import Benchmark
from commonground.evaluation.games.common_ground.bluff import arena, pages, rankings, rows, scenarios, text

BENCHMARK = Benchmark(
    track_option="unmasking",
    tracks=scenarios.tracks,
    ranked={"baron": "barons", "citizen": "citizens"},
    derived_bot=scenarios.derived_bot,
    scenarios=scenarios.scenarios,
    row=rows.row,
    result=rows.CommonGroundBluffing,
    verdict=rankings.verdict,
    notes=text.notes,
    rankings=rankings.ranking_grids,
    chart=rankings.opening_chart,
    grids=text.lead_grids,
    sections=pages.sections,
    arena_host=DEFAULT_BOT,
    arena_scenario=arena.scenario,
    arena_hiding=arena.hiding,
)
