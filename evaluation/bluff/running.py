"""`score_bluffing`: the benchmark of either game, from the request to the report."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from commonground.agents.bot import ByRole
from commonground.agents.lineup import Lineup
from commonground.agents.llm.bot import conditions_of
from commonground.agents.loading import BotSource, load_bot, panel_names
from commonground.agents.neural import NeuralBot
from commonground.envs.core.chance import bots_seed, checked_seed
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike
from commonground.envs.core.game import Game
from commonground.envs.core.ruleset import RulesetSource
from commonground.envs.registry import find_game
from commonground.evaluation.bluff.benchmark import Benchmark
from commonground.evaluation.bluff.matches import FEWEST_FITTING_GAMES, Contest, Entrant
from commonground.evaluation.bluff.opponents import Opponents
from commonground.evaluation.bluff.pooling import pooled
from commonground.evaluation.bluff.results import Bluffing, Row
from commonground.evaluation.core.panels import PANEL, Bots, members_of
from commonground.evaluation.core.workers import worker_pool
from commonground.evaluation.report import Bullets, Page, Report, Section
from commonground.evaluation.report.failures import forfeits_told, save_failures
from commonground.evaluation.report.models import models_told
from commonground.outputs import Output

MOST_GAMES = 100_000
_MATCHES_OF_A_BOT, _MATCHES_OF_OURS = 20, 150  # Roughly; enough to tell whether workers are worth starting.


def score_bluffing(
    game: str | Game,
    bots: Bots | None = None,
    *,
    baron: Bots | None = None,
    citizens: Bots | None = None,
    games: int | None = None,
    seed: int | None = None,
    out: PathLike | None = None,
    ruleset: RulesetSource = None,
    opponents: PathLike | None = None,
    overwrite: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
    **options: Any,
) -> Bluffing:
    """Score a bot against the frozen opponents, as `bluff --json` prints it.

    Without one, the opponents are ranked, and the game's panel is scored beside them.

    Args:
        game: Its name.
        bots: A bot, or a panel of them, to score in every role.
        baron: A bot to score as the Baron.
        citizens: A bot to score as all the Citizens.
        games: For each pairing; the set's own number by default.
        seed: Other deals than the set's standard ones.
        out: A folder for report.html and report.json.
        overwrite: Replace the run that `out` holds.
        ruleset: Other rule values than the set's.
        opponents: The frozen set: "v1", "v2" or a folder.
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
    panels = _entrants(frozen, bots, {"baron": baron, "citizen": citizens}, seed)
    contest = Contest(frozen, benchmark.tracks(frozen, ruleset, options), {}, int(games), seed)
    # With nobody named, the set's own bots are ranked, and the shipped panel is scored beside them.
    ranking, panels = not panels, panels or _entrants(frozen, PANEL, {"baron": None, "citizen": None}, seed)
    contests = [contest] * ranking + [replace(contest, entrants=entrants, failures=[]) for entrants in panels]
    output = Output(out, "bluff", overwrite)

    sources = [entrant.source for entrant in panels[0].values()]
    if workers is None and scheduler is None and not all(map(_is_named, (bots, baron, citizens))):
        workers = 1  # An object that was handed in may hold state, or a connection, that must not be copied.
    # A scripted bot and a trained one are enough to compile every kernel before the workers start.
    lineups = [
        Lineup(frozen.game, each) for each in (*sources, frozen.cast("scripted")[0], frozen.bot("champion"))
    ]
    sizes = [_MATCHES_OF_A_BOT if each.entrants else _MATCHES_OF_OURS for each in contests]

    def tell(index: int, done: int, total: int) -> None:
        if progress is not None and len(contests) == 1:
            progress(done, total)
        elif progress is not None:
            progress(sum(sizes[:index]) + sizes[index] * done // total, sum(sizes))

    with worker_pool(
        contest.tracks[0].table, lineups, games=games * sum(sizes), workers=workers, scheduler=scheduler
    ) as pool:
        scored = [
            benchmark.score(each, options, pool, partial(tell, index)) for index, each in enumerate(contests)
        ]
    ours, studies = scored.pop(0) if ranking else ([], [])
    rows, by_member = _rows(frozen, [rows for rows, _ in scored])
    result = _result(contests, ours or rows, studies, output)
    result.panel, result.members = rows if by_member else [], by_member
    result.notes.append(_scope(len(panels), ranking))
    result.verdict = benchmark.verdict(result)
    result.notes += benchmark.verdict(_of_panel(result)) if ranking else []
    return report_of(result).write(output)


def report_of(result: Bluffing) -> Report[Bluffing]:
    benchmark: Benchmark = find_game(result.game).require("bluffing")
    opponents, lines = "{name} ({hash})".format(**result.opponents), [*result.verdict, *result.notes]
    of_panel = benchmark.grids(_of_panel(result)) if result.panel not in ([], result.rows) else []
    brackets, preface = "In brackets are 95% intervals.", [benchmark.preface] * bool(benchmark.preface)

    def page() -> Page:
        facts = {"opponents": opponents, "ruleset": result.ruleset_hash, "games a pairing": f"{result.games:,}"}
        every = {**facts, "seed": result.seed, **result.options}
        sections = benchmark.sections(result) + [Section("The panel", of_panel)] * bool(of_panel)
        return Page(f"Bluffing in {result.title}", [*preface, *lines, brackets], every, sections=sections)

    basis = f"Opponents {opponents}, {result.games:,} games a pairing, seed {result.seed}. {brackets}"
    return Report(result, [*preface, *benchmark.grids(result), basis, Bullets("", lines)], page)


def _of_panel(result: Bluffing) -> Bluffing:
    """The panel's part of a ranking, as if it had been scored alone."""
    alone: dict[str, Any] = {**result, "rows": result.panel, "studies": []}
    return Bluffing(**alone)


def _entrants(
    frozen: Opponents, bots: Bots | None, by_role: Mapping[str, Bots | None], seed: int
) -> list[dict[str, Entrant]]:
    """By role, for each member of the panel under test."""
    game, roles = frozen.game, {}
    for role in (role for role, given in by_role.items() if given is not None):
        Lineup(game, **{role: "random"})  # Refuses a role that the game lacks.
    for role in reversed(game.roles):
        if (given := bots if by_role.get(role) is None else by_role[role]) is not None:
            roles[role] = [_entrant(frozen, member, seed) for member in members_of(game, given)]
    if len(sizes := set(map(len, roles.values())) - {1}) > 1:
        raise InputError("Panels for the two roles must have as many members.")
    count = max(sizes, default=1) if roles else 0
    return [{role: members[index % len(members)] for role, members in roles.items()} for index in range(count)]


def _entrant(frozen: Opponents, given: BotSource, seed: int) -> Entrant:
    bot = load_bot(frozen.game, source := frozen.bot(given), bots_seed(seed))
    # A file is read once: a run may rewrite it meanwhile, and a distant worker may not have it.
    return Entrant(bot.name, bot if isinstance(bot, NeuralBot | ByRole) else source)


def _rows(frozen: Opponents, members: Sequence[list[Row]]) -> tuple[list[Row], list[Row]]:
    """The rows of the bot or the panel under test, and those of the panel's members."""
    if len(members) == 1:
        return members[0], []
    rows = []
    for alike in zip(*members, strict=True):
        names = list(dict.fromkeys(row.bot for row in alike))
        rows.append(pooled(alike) if names[1:] else alike[0])
        rows[-1].bot = PANEL if names == panel_names(frozen.game) else ", ".join(names)
    return rows, [row for own in members for row in own]


def _scope(members: int, ranking: bool) -> str:
    ours = "Each of the set's own bots is one training run, so its figures are about that bot alone. " * ranking
    if members == 1:
        return ours or "These figures are about that bot alone; another training seed may give others."
    return f"{ours}The panel's intervals cover the spread among its {members} members, and among deals."


def _is_named(source: Bots | None) -> bool:
    if isinstance(source, list | tuple):
        return all(map(_is_named, source))
    return source is None or isinstance(source, str | os.PathLike)


def _result(contests: list[Contest], rows: list[Any], studies: list[Any], output: Output) -> Bluffing:
    contest, failed = contests[0], sum(each.failed_games for each in contests)
    frozen, table = contest.opponents, contest.tracks[0].table
    models = conditions_of(entrant.source for each in contests for entrant in each.entrants.values())
    options = table.options.model_dump(exclude={frozen.benchmark.track_option})
    standard = (
        options == frozen.table().options.model_dump(include=set(options))
        and table.ruleset.fingerprint == frozen.ruleset.fingerprint
    )
    names = [track.name for track in contest.tracks]
    notes = {
        "This is not the standard table. The opponents were not trained for it, and its scores do not "
        "compare with standard ones.": not standard,
        "A printed value is changed, so every track is a variant of the game.": frozen.is_variant(table),
        **dict.fromkeys(frozen.benchmark.notes(options), True),
        f"With fewer than {FEWEST_FITTING_GAMES} games to learn from, "
        f"the detector misses faint signs, so a low "
        "AUROC proves little.": contest.games < FEWEST_FITTING_GAMES,
        **dict.fromkeys([*forfeits_told(failed), *models_told(models)], True),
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
        panel=[],
        members=[],
        failed_games=failed,
        failures=save_failures([failure for each in contests for failure in each.failures], output),
        models=models,
        notes=[note for note, applies in notes.items() if applies],
        verdict=[],
    )
