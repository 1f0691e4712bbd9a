"""`score_bluffing`: the benchmark of either game, from the request to the report."""

import os
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from commonground.agents.bot import ByRole
from commonground.agents.lineup import Lineup
from commonground.agents.loading import BotSource, load_bot
from commonground.agents.neural import NeuralBot
from commonground.envs.core.chance import checked_seed
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike
from commonground.envs.core.game import Game
from commonground.envs.core.ruleset import RulesetSource
from commonground.envs.registry import find_game
from commonground.evaluation.bluff.benchmark import Benchmark
from commonground.evaluation.bluff.matches import Contest, Entrant
from commonground.evaluation.bluff.opponents import Opponents
from commonground.evaluation.bluff.results import Bluffing
from commonground.evaluation.core.workers import worker_pool
from commonground.evaluation.report import Bullets, Page, Report, prepare_folder
from commonground.evaluation.report.failures import save_failures

MOST_GAMES = 100_000
_FEWEST_TO_FIT = 300
_MATCHES_OF_A_BOT, _MATCHES_OF_OURS = 20, 150  # Roughly; enough to tell whether workers are worth starting.


def score_bluffing(
    game: str | Game,
    bots: BotSource | None = None,
    *,
    baron: BotSource | None = None,
    citizens: BotSource | None = None,
    games: int | None = None,
    seed: int | None = None,
    out: PathLike | None = None,
    ruleset: RulesetSource = None,
    opponents: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
    **options: Any,
) -> Bluffing:
    """Score a bot against the frozen opponents, or without one rank those, as `bluff --json` prints it.

    Args:
        game: Its name.
        bots: A bot to score in every role.
        baron: A bot to score as the Baron.
        citizens: A bot to score as all the Citizens.
        games: For each pairing; the set's own number by default.
        seed: Other deals than the set's standard ones.
        out: A folder for report.html and report.json.
        ruleset: Other rule values than the set's.
        opponents: The folder of another frozen set.
        workers: Local processes; one a core by default.
        scheduler: The address of a Dask cluster to work on instead.
        progress: Is told the matches played so far and their total.
        **options: Other options than the set's.
    """
    frozen = Opponents(game, opponents)
    manifest, benchmark = frozen.manifest, frozen.benchmark
    games = manifest.games if games is None else games
    if not isinstance(games, int | np.integer) or not 1 <= games <= MOST_GAMES:
        raise InputError(f"games is 1 to {MOST_GAMES:,} for each pairing, not {games!r:.60}.")
    seed = checked_seed(manifest.seed if seed is None else seed)
    entrants = _entrants(frozen, bots, {"baron": baron, "citizen": citizens}, seed)
    contest = Contest(frozen, benchmark.tracks(frozen, ruleset, options), entrants, int(games), seed)
    folder = None if out is None else prepare_folder(out)

    sources = [entrant.source for entrant in entrants.values()]
    if workers is None and scheduler is None and not all(map(_is_named, (bots, baron, citizens))):
        workers = 1  # An object that was handed in may hold state, or a connection, that must not be copied.
    # A scripted bot and a trained one are enough to compile every kernel before the workers start.
    rehearsed = [*sources, frozen.cast("scripted")[0], frozen.bot("champion")]
    work = games * (_MATCHES_OF_A_BOT if entrants else _MATCHES_OF_OURS)
    lineups = [Lineup(frozen.game, source) for source in rehearsed]
    with worker_pool(
        contest.tracks[0].table, lineups, games=work, workers=workers, scheduler=scheduler
    ) as pool:
        rows, studies = benchmark.score(contest, options, pool, progress or (lambda done, total: None))
    result = _result(contest, rows, studies, folder)
    result.verdict = benchmark.verdict(result)
    return report_of(result).write(folder)


def report_of(result: Bluffing) -> Report[Bluffing]:
    benchmark: Benchmark = find_game(result.game).require("bluffing")
    opponents, lines = "{name} ({hash})".format(**result.opponents), [*result.verdict, *result.notes]
    brackets = "In brackets are 95% intervals."

    def page() -> Page:
        facts = {"opponents": opponents, "ruleset": result.ruleset_hash, "games a pairing": f"{result.games:,}"}
        every = {**facts, "seed": result.seed, **result.options}
        return Page(
            f"Bluffing in {result.title}", [*lines, brackets], every, sections=benchmark.sections(result)
        )

    basis = f"Opponents {opponents}, {result.games:,} games a pairing, seed {result.seed}. {brackets}"
    return Report(result, [*benchmark.grids(result), basis, Bullets("", lines)], page)


def _entrants(
    frozen: Opponents, bots: BotSource | None, by_role: Mapping[str, BotSource | None], seed: int
) -> dict[str, Entrant]:
    Lineup(
        frozen.game, baron=by_role["baron"], citizen=by_role["citizen"]
    )  # Refuses a role that the game lacks.
    entrants = {}
    for role in reversed(frozen.game.roles):
        if (given := bots if by_role.get(role) is None else by_role[role]) is not None:
            source = frozen.bot(given)
            bot = load_bot(frozen.game, source, seed)
            # A file is read once: a run may rewrite it meanwhile, and a distant worker may not have it.
            entrants[role] = Entrant(bot.name, bot if isinstance(bot, NeuralBot | ByRole) else source)
    return entrants


def _is_named(source: BotSource | None) -> bool:
    return source is None or isinstance(source, str | os.PathLike)


def _result(contest: Contest, rows: list[Any], studies: list[Any], folder: PathLike | None) -> Bluffing:
    frozen, table, failed = contest.opponents, contest.tracks[0].table, len(contest.failures)
    options = table.options.model_dump(exclude={frozen.benchmark.track_option})
    standard = (
        options == frozen.table().options.model_dump(include=set(options))
        and table.ruleset.fingerprint == frozen.ruleset.fingerprint
    )
    names = [track.name for track in contest.tracks]
    notes = {
        "This is not the standard table. The opponents were not trained for it, and its scores do not "
        "compare with standard ones.": not standard,
        "A printed value or a card is changed, so every track is a variant of the game.": frozen.is_variant(
            table
        ),
        **dict.fromkeys(frozen.benchmark.notes(options), True),
        f"With fewer than {_FEWEST_TO_FIT} games to learn from, the detector misses faint signs, so a low "
        "AUROC proves little.": contest.games < _FEWEST_TO_FIT,
        f"A bot failed in {failed:,} of the games. They are left out, which may flatter it.": failed,
    }
    return Bluffing(
        game=frozen.game.name,
        title=frozen.game.title,
        opponents={"name": frozen.manifest.name, "hash": frozen.fingerprint},
        ruleset_hash=table.ruleset.fingerprint,
        options=options,
        tracks=names,
        games=contest.games,
        seed=contest.seed,
        standard_table=standard,
        reference=[
            row for row in frozen.reference() if contest.entrants and standard and row["track"] in names
        ],
        rows=rows,
        studies=studies,
        failed_games=failed,
        failures=save_failures(contest.failures, folder),
        notes=[note for note, applies in notes.items() if applies],
        verdict=[],
    )
