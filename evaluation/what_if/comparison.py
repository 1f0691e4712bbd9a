"""`compare`: two rulesets on the same deals, with frozen bots and with bots adapted to each."""

from collections.abc import Mapping
from typing import Any

from commonground.agents.loading import DEFAULT_BOT, BotSource
from commonground.envs.core.files import PathLike
from commonground.envs.core.game import Game, Table
from commonground.envs.core.ruleset import RulesetSource
from commonground.evaluation import budgets
from commonground.evaluation.outcomes import outcomes_of
from commonground.evaluation.report import prepare_folder
from commonground.evaluation.what_if.contrast import contrast, described
from commonground.evaluation.what_if.pages import write_report
from commonground.evaluation.what_if.trials import Bench, Progress, Trial, ticker
from commonground.evaluation.what_if.values import differences, starting_table, varied


def compare(
    game: str | Game,
    a: RulesetSource = None,
    b: RulesetSource = None,
    *,
    changes: Mapping[str, Any] | None = None,
    bots: BotSource = DEFAULT_BOT,
    games: int = budgets.COMPARE.games,
    decisions: int | None = None,
    repeats: int = budgets.COMPARE.repeats,
    seed: int | None = None,
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> dict[str, Any]:
    """What going from ruleset `a` to `b` does to each outcome, as the document that `--json` prints.

    Without `b`, side B starts as a copy of A. `changes` sets options or rule values on side B alone.
    Each side is fine-tuned `repeats` times for `decisions`; with 0, only frozen bots play.
    """
    first = starting_table(game, a, options)
    second = varied(first if b is None else starting_table(game, b, options), changes or {})
    bench = Bench.checked(first, bots, games, decisions, budgets.COMPARE.decisions, repeats, seed)
    folder = None if out is None else prepare_folder(out)
    stages = {"frozen": 0} | ({"adapted": bench.decisions} if bench.decisions else {})
    trials = [Trial(table, budget) for budget in stages.values() for table in (first, second)]
    outcomes = outcomes_of(first) | outcomes_of(second)
    figures: dict[str, Any] = {"frozen": None, "adapted": None}
    with bench.pool(len(trials), workers, scheduler) as executor:
        results = bench.run(executor, trials, ticker(progress, len(trials) * bench.repeats))
        for stage, budget in stages.items():
            figures[stage] = contrast(outcomes, next(results), next(results), budget > 0)
    document = {
        "format": "commonground-comparison",
        "version": 1,
        "basis": bench.basis(out),
        "a": _side(first),
        "b": _side(second),
        "differences": differences(first, second),
        "outcomes": described(outcomes),
        **figures,
    }
    if folder is not None:
        write_report(folder, document)
    return document


def _side(table: Table) -> dict[str, Any]:
    rules = table.ruleset
    return {"options": table.options.model_dump(), "ruleset": rules.fingerprint, "variant": rules.is_variant()}
