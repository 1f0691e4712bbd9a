"""`arena`: every bot plays every role on the same deals, against a frozen bot and, if asked, each other."""

import math
from functools import partial
from itertools import combinations, permutations
from typing import Any

from scipy.special import ndtri

from commonground.agents.llm.bot import is_model
from commonground.agents.loading import BotSource
from commonground.envs.core.chance import checked_seed
from commonground.envs.core.errors import InputError, checked_count
from commonground.envs.core.files import PathLike
from commonground.envs.core.game import Game
from commonground.envs.core.ruleset import RulesetSource
from commonground.evaluation.arena.matches import (
    ANSWERS,
    MOST_GAMES,
    match,
    roles_to_play,
    talking_table,
    transcripts_in,
)
from commonground.evaluation.arena.report import report_of
from commonground.evaluation.arena.results import Difference, Standing, Standings
from commonground.evaluation.arena.transcripts import TRANSCRIPTS_FILE, Transcript
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.panels import Bots
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.lab.running import Progress
from commonground.evaluation.scoring.opponents import Opponents
from commonground.evaluation.scoring.pooling import estimates_of
from commonground.evaluation.scoring.scenarios import Scenario
from commonground.evaluation.scoring.scorer import Scorer

MOST_BOTS = 16
_POWER, _FEWEST_TO_TELL = 0.8, 30
_FAILURES = ("forfeits", "walkovers")


def arena(
    game: str | Game,
    bots: Bots,
    games: int = 100,
    *,
    role: str | None = None,
    against: BotSource | None = None,
    meet: bool = False,
    seed: int | None = None,
    out: PathLike | None = None,
    ruleset: RulesetSource = None,
    opponents: PathLike | None = None,
    overwrite: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Standings:
    """Compare bots at bluffing, as `arena --json` prints it. `language_models` says how `llm:` bots are called.

    Args:
        game: Its name.
        bots: A list of them, or their names with commas between.
        games: Deals for each bot in each role.
        role: Play only this one.
        against: Who takes the other seats, in place of the game's usual bot of the frozen set.
        meet: Whether each bot also plays against each other one. Persuasion is scored there.
        seed: Other deals than the set's standard ones.
        out: A folder for report.html, report.json and transcripts.jsonl.
        overwrite: Replace the run that `out` holds.
        ruleset: Other rule values than the set's.
        opponents: Another frozen set: its name, or a folder.
        workers: Local processes; one a core by default. Language models are called from this one.
        scheduler: The address of a Dask cluster to work on instead.
        progress: Is told the work done and its total.
        **options: Other options than the set's, which here include `talk`.
    """
    frozen = Opponents(game, opponents)
    roles = roles_to_play(table := talking_table(frozen, ruleset, options), role)
    games = checked_count("games", games, 1, MOST_GAMES)
    seed = checked_seed(frozen.manifest.seed if seed is None else seed)
    scorer = Scorer("arena", table, out, overwrite, workers, scheduler, progress)
    if len(entrants := scorer.enter(bots, seed, frozen)) > MOST_BOTS:
        raise InputError(f"An arena takes up to {MOST_BOTS} bots, not {len(entrants)}.")
    host, *more = scorer.enter([against or frozen.host], seed, frozen)
    if more:
        raise InputError("against is one bot, not a panel.")
    judged = partial(frozen.benchmark.arena_hiding, frozen)
    hosted = [judged(match(table, each, bot, host, games, seed)) for each in roles for bot in entrants]
    meetings = [
        judged(match(table, roles[0], *pair, games, seed)) for pair in permutations(entrants, 2) if meet
    ]
    played = scorer.play([*hosted, *meetings], games=games, seed=seed, opponents=frozen.fingerprint)
    result = Standings(
        **scorer.record(),
        opponents={"name": frozen.manifest.name, "hash": frozen.fingerprint},
        ruleset_hash=table.ruleset.fingerprint,
        options=table.options.model_dump(),
        games=games,
        seed=seed,
        rows=[_standing(each, played[each]) for each in hosted],
        differences=[
            _difference(first, second, name, played[first].less(played[second], name).estimate())
            for first, second in combinations(hosted, 2)
            for name in _meanings(first)
            if first.role == second.role and name in _meanings(second)
        ],
        meetings=[_standing(each, played[each]) for each in meetings],
    )
    transcripts = list(filter(None, map(transcripts_in, played.values())))
    scorer.cache.output.drafts[TRANSCRIPTS_FILE] = b"".join(transcripts)
    shown = [Transcript.model_validate_json(each.partition(b"\n")[0]) for each in transcripts]
    meanings = {name: meaning for each in played for name, meaning in _meanings(each).items()}
    return scorer.publish(report_of(result, meanings, shown))


def _meanings(scenario: Scenario) -> dict[str, str]:
    """Of the figures that its row lists."""
    unlisted = _FAILURES if is_model(scenario.bot.source) else (*_FAILURES, *ANSWERS)
    return {each.name: each.meaning for each in scenario.scores if each.name not in unlisted}


def _standing(scenario: Scenario, figures: Figures) -> Standing:
    return Standing(
        bot=scenario.bot.name,
        role=scenario.role,
        against=scenario.other(scenario.role).name,
        figures=estimates_of(figures, _meanings(scenario)),
        **{name: int(figures.deals(name)[0][:, 0].sum()) for name in _FAILURES},
    )


def _difference(first: Scenario, second: Scenario, measure: str, gap: Estimate) -> Difference:
    return Difference(
        role=first.role,
        measure=measure,
        first=first.bot.name,
        second=second.bot.name,
        difference=gap,
        more_games=more_games(gap, first.games),
    )


def more_games(gap: Estimate, deals: int) -> int | None:
    """Until a difference of this size would show four times in five."""
    if gap.sign:
        return max(_FEWEST_TO_TELL - deals, 0)
    if not gap.value or gap.low is None or gap.high is None:
        return None
    reach = gap.width / 2 * (1 + ndtri(_POWER) / ndtri(0.975))
    return max(math.ceil(deals * (reach / gap.value) ** 2) - deals, 1)
