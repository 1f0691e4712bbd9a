"""Winning, hiding and catching in Common Ground."""

from commonground.agents.loading import DEFAULT_BOT
from commonground.evaluation.bluff.benchmark import Benchmark
from commonground.evaluation.games.common_ground.bluff import arena, pages, rows, scenarios, text

BENCHMARK = Benchmark(
    track_option="unmasking",
    tracks=scenarios.tracks,
    ranked={"baron": "barons", "citizen": "citizens"},
    derived_bot=scenarios.derived_bot,
    scenarios=scenarios.scenarios,
    row=rows.row,
    result=rows.CommonGroundBluffing,
    preface=text.AUROC,
    verdict=text.verdict,
    notes=text.notes,
    grids=text.headline_grids,
    sections=pages.sections,
    arena_host=DEFAULT_BOT,
    arena_scenario=arena.scenario,
)
