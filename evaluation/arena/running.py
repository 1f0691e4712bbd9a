"""`arena`: every bot plays every role on the same deals, against a frozen bot and, if asked, each other."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, permutations
from typing import Any

from scipy.special import ndtri

from commonground.agents.llm.bot import LanguageBot, conditions_of
from commonground.agents.loading import BotSource, load_bot
from commonground.agents.neural import NeuralBot
from commonground.agents.scripted import RandomBot, ScriptedBot
from commonground.envs.core.chance import bots_seed, checked_seed
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike, plain_name
from commonground.envs.core.game import Game
from commonground.envs.core.ruleset import RulesetSource
from commonground.evaluation.arena.matches import Pairing, Scored, arena_of, play, talking_table
from commonground.evaluation.arena.report import report_of
from commonground.evaluation.arena.results import Difference, Standing, Standings
from commonground.evaluation.arena.transcripts import TRANSCRIPTS_FILE, as_lines
from commonground.evaluation.bluff.opponents import Opponents
from commonground.evaluation.core.estimates import contrast, ratio
from commonground.evaluation.core.figures import Estimate
from commonground.evaluation.core.panels import Bots, members_of
from commonground.outputs import Output

MOST_GAMES, MOST_BOTS = 2000, 16
_POWER, _FEWEST_TO_TELL = 0.8, 30
_MATCHES_AT_ONCE = 32
_STATELESS = (LanguageBot, NeuralBot, RandomBot, ScriptedBot)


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
    progress: Callable[[int, int], None] | None = None,
    **options: Any,
) -> Standings:
    """Compare bots at bluffing, as `arena --json` prints it. `language_models` says how `llm:` bots are called.

    Args:
        game: Its name.
        bots: A list of them, or their names with commas between.
        games: Deals for each bot in each role.
        role: Play only this one.
        against: Who takes the other seats, in place of the game's usual bot of the frozen set.
        meet: Whether each bot also plays against each other one.
        seed: Other deals than the set's standard ones.
        out: A folder for report.html, report.json and transcripts.jsonl.
        overwrite: Replace the run that `out` holds.
        ruleset: Other rule values than the set's.
        opponents: The frozen set: "v1", "v2" or a folder.
        progress: Is told the matches played so far and their total.
        **options: Other options than the set's, which here include `talk`.
    """
    frozen = Opponents(game, opponents)
    game, kind, table = frozen.game, arena_of(frozen), talking_table(frozen, ruleset, options)
    if not isinstance(games, int) or not 1 <= games <= MOST_GAMES:
        raise InputError(f"games is 1 to {MOST_GAMES:,} for each match, not {games!r:.60}.")
    if not (roles := [each for each in reversed(game.roles) if role is None or each == plain_name(role)]):
        raise InputError(f"role is one of {', '.join(game.roles)}, not {role!r:.40}.")
    if len(sources := members_of(game, bots)) > MOST_BOTS:
        raise InputError(f"An arena takes up to {MOST_BOTS} bots, not {len(sources)}.")
    seed = checked_seed(frozen.manifest.seed if seed is None else seed)
    *entrants, host = (
        load_bot(game, frozen.bot(each), bots_seed(seed)) for each in (*sources, against or kind.against)
    )
    output = Output(out, "arena", overwrite)
    hosted = [Pairing(table, each, bot, host) for each in roles for bot in entrants]
    pairings = hosted + [Pairing(table, roles[0], *pair) for pair in permutations(entrants, 2) if meet]
    models = [bot for bot in (*entrants, host) if isinstance(bot, LanguageBot)]

    # Matches that wait for models run side by side, to keep the calls in flight. Other bots may not be shared.
    pool = ThreadPoolExecutor(_MATCHES_AT_ONCE)
    try:
        waiting = {
            each: pool.submit(play, kind, each, games, seed)
            for each in pairings
            if models and isinstance(each.bot, _STATELESS) and isinstance(each.against, _STATELESS)
        }
        scored: list[Scored] = []
        for each in pairings:
            scored.append(waiting[each].result() if each in waiting else play(kind, each, games, seed))
            if progress is not None:
                progress(len(scored), len(pairings))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)

    standings = list(map(_standing, pairings, scored))
    result = Standings(
        game=game.name,
        opponents={"name": frozen.manifest.name, "hash": frozen.fingerprint},
        ruleset_hash=table.ruleset.fingerprint,
        options=table.options.model_dump(),
        games=games,
        seed=seed,
        models=conditions_of(models),
        rows=standings[: len(hosted)],
        differences=[
            each
            for (one, first), (other, second) in combinations(zip(hosted, scored, strict=False), 2)
            if one.role == other.role
            for each in _differences(one, first, other, second)
        ],
        meetings=standings[len(hosted) :],
    )
    output.drafts[TRANSCRIPTS_FILE] = "".join(as_lines(each.transcripts) for each in scored)
    return report_of(result, [each.transcripts[0] for each in scored if each.transcripts]).write(output)


def _standing(pairing: Pairing, scored: Scored) -> Standing:
    figures = {name: ratio(*pair) for name, pair in scored.deals.items()}
    return Standing(
        bot=pairing.bot.name,
        role=pairing.role,
        against=pairing.against.name,
        figures=figures,
        forfeits=scored.forfeits,
        walkovers=scored.walkovers,
    )


def _differences(one: Pairing, first: Scored, other: Pairing, second: Scored) -> list[Difference]:
    deals = first.deals["wins"].shape[1]
    gaps = {
        name: contrast(*first.deals[name], *second.deals[name]).estimate()
        for name in first.deals
        if name in second.deals
    }
    return [
        Difference(
            role=one.role,
            measure=name,
            first=one.bot.name,
            second=other.bot.name,
            difference=gap,
            more_games=more_games(gap, deals),
        )
        for name, gap in gaps.items()
    ]


def more_games(gap: Estimate, deals: int) -> int | None:
    """Until a difference of this size would show four times in five."""
    if gap.sign:
        return max(_FEWEST_TO_TELL - deals, 0)
    if not gap.value or gap.low is None or gap.high is None:
        return None
    reach = (gap.high - gap.low) / 2 * (1 + ndtri(_POWER) / ndtri(0.975))
    return max(math.ceil(deals * (reach / gap.value) ** 2) - deals, 1)
