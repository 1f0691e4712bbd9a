"""`score_bluffing`: the benchmark of either game, from the request to the report."""

from collections.abc import Mapping, Sequence
from typing import Any

from commonground.agents.lineup import Lineup
from commonground.envs.core.chance import checked_seed
from commonground.envs.core.errors import InputError, checked_count
from commonground.envs.core.files import PathLike
from commonground.envs.core.game import Game, Table
from commonground.envs.core.ruleset import RulesetSource
from commonground.evaluation.bluff.benchmark import Benchmark, Entry
from commonground.evaluation.bluff.results import Bluffing, Row
from commonground.evaluation.core.panels import PANEL, Bots, label_of
from commonground.evaluation.lab.running import Progress
from commonground.evaluation.report import Block, Bullets, Page, Report, Section
from commonground.evaluation.scoring.opponents import Opponents, players_of
from commonground.evaluation.scoring.pooling import pooled
from commonground.evaluation.scoring.scenarios import FEWEST_FITTING_GAMES, Player
from commonground.evaluation.scoring.scorer import Scorer

MOST_GAMES = 100_000
_NOT_STANDARD = (
    "This is not the standard table. The opponents were not trained for it, and its scores do not compare with "
    "standard ones."
)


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
    progress: Progress | None = None,
    **options: Any,
) -> Bluffing[Any]:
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
        opponents: The frozen set: "v3", which is the default, "v1", "v2" or a folder.
        workers: Local processes; one a core by default.
        scheduler: The address of a Dask cluster to work on instead.
        progress: Is told the work done and its total.
        **options: Other options than the set's.
    """
    frozen = Opponents(game, opponents)
    benchmark: Benchmark = frozen.benchmark
    games = checked_count("games", frozen.manifest.games if games is None else games, 1, MOST_GAMES)
    seed = checked_seed(frozen.manifest.seed if seed is None else seed)
    tracks, named = benchmark.tracks(frozen, ruleset, options), players_of(frozen)
    table, is_leaderboard = tracks[0].table, bots is None and baron is None and citizens is None
    scorer = Scorer("bluff", table, out, overwrite, workers, scheduler, progress)
    panels = _panels(
        scorer, frozen, PANEL if is_leaderboard else bots, {"baron": baron, "citizen": citizens}, seed
    )
    ours = {
        role: list(map(named, frozen.cast(cast))) for role, cast in benchmark.ranked.items() if is_leaderboard
    }

    # Each group is of one track and role.
    ranked, tested = (
        [
            [Entry(bot, role, track, frozen, named, games, seed, options) for bot in players]
            for track in tracks
            for role, players in by_role.items()
        ]
        for by_role in (ours, panels)
    )
    plans = {id(entry): benchmark.scenarios(entry) for group in (*ranked, *tested) for entry in group}
    scenarios = (each for plan in plans.values() for each in plan.values())
    played = scorer.play(scenarios, games=games, seed=seed, opponents=frozen.fingerprint)

    def rows_of(group: Sequence[Entry]) -> list[Row]:
        return [
            benchmark.row(entry, {key: played[each] for key, each in plans[id(entry)].items()})
            for entry in group
        ]

    leaderboard = [
        row for group in ranked for row in sorted(rows_of(group), key=lambda row: row.merit, reverse=True)
    ]
    by_member, members = list(map(rows_of, tested)), max(map(len, panels.values()))
    rows, names = [_as_one(frozen, each) for each in by_member], [track.name for track in tracks]
    shared = table.options.model_dump(exclude={benchmark.track_option})
    standard = [track.table.options for track in benchmark.tracks(frozen, None, {})]
    is_standard = table.ruleset.fingerprint == frozen.ruleset.fingerprint and all(
        track.table.options in standard for track in tracks
    )
    result = benchmark.result(
        **scorer.record(),
        title=frozen.game.title,
        opponents={"name": frozen.manifest.name, "hash": frozen.fingerprint},
        ruleset_hash=table.ruleset.fingerprint,
        options=shared,
        tracks=names,
        games=games,
        seed=seed,
        standard_table=is_standard,
        leaderboard=is_leaderboard,
        reference=[row for row in frozen.reference() if is_standard and not ours and row["track"] in names],
        rows=leaderboard or rows,
        panel=rows if members > 1 else [],
        members=[own[index % len(own)] for index in range(members) for own in by_member if members > 1],
        notes=[],
        verdict=[],
    )
    result.verdict, result.notes = benchmark.verdict(result), _notes(frozen, table, result, members)
    return scorer.publish(_report(benchmark, result))


def _panels(
    scorer: Scorer, frozen: Opponents, bots: Bots | None, by_role: Mapping[str, Bots | None], seed: int
) -> dict[str, list[Player]]:
    """The bots under test, by role."""
    for role in (role for role, given in by_role.items() if given is not None):
        Lineup(frozen.game, **{role: "random"})  # Refuses a role that the game lacks.
    given = {role: bots if by_role.get(role) is None else by_role[role] for role in reversed(frozen.game.roles)}
    panels = {role: scorer.enter(each, seed, frozen) for role, each in given.items() if each is not None}
    if len(set(map(len, panels.values())) - {1}) > 1:
        raise InputError("Panels for the two roles must have as many members.")
    return panels


def _as_one(frozen: Opponents, members: Sequence[Row]) -> Row:
    row: Row = pooled(members)
    return row.model_copy(update={"bot": label_of(frozen.game.table(), [each.bot for each in members])})


def _of_panel(result: Bluffing[Any]) -> Bluffing[Any]:
    """The panel's part of a leaderboard, as if it had been scored alone."""
    return result.model_copy(update={"rows": result.panel, "leaderboard": False})


def _notes(frozen: Opponents, table: Table, result: Bluffing[Any], members: int) -> list[str]:
    notes = [_NOT_STANDARD] * (not result.standard_table)
    if frozen.is_variant(table):
        notes.append("A printed value is changed, so every track is a variant of the game.")
    notes += frozen.benchmark.notes(result.options)
    if result.games < FEWEST_FITTING_GAMES:
        notes.append(
            f"With fewer than {FEWEST_FITTING_GAMES} games to learn from, the detector misses faint signs, "
            "so a low AUROC proves little."
        )
    notes += result.cautions()
    if result.leaderboard:
        notes.append("Each of the set's own bots is one training run, so its figures are about that bot alone.")
    elif members == 1:
        notes.append("These figures are about that bot alone; another training seed may give others.")
    if members > 1:
        notes.append(f"The panel's intervals cover the spread among its {members} members, and among deals.")
    return notes + (frozen.benchmark.verdict(_of_panel(result)) if result.leaderboard else [])


def _report(benchmark: Benchmark, result: Bluffing[Any]) -> Report[Bluffing[Any]]:
    opponents, brackets = "{name} ({hash})".format(**result.opponents), "In brackets are 95% intervals."
    if result.reference:
        brackets += " Figures without them are the set's own bots', from the standard run stored with it."
    rankings, lines = benchmark.rankings(result), Bullets("", [*result.verdict, *result.notes])

    def page() -> Page:
        facts = {"opponents": opponents, "ruleset": result.ruleset_hash, "games a pairing": f"{result.games:,}"}
        first = len(rankings) // len(result.tracks)
        sections = [Section("In words", [lines, brackets])]
        sections += [Section("The second track", rankings[first:])] * (first < len(rankings))
        sections += benchmark.sections(result)
        if result.leaderboard and result.panel:
            sections.append(Section("The panel", benchmark.rankings(_of_panel(result))))
        opening: list[Block] = [*rankings[:first], benchmark.chart(result)]
        warnings = [_NOT_STANDARD] * (not result.standard_table) + result.cautions()
        every = {**facts, "seed": result.seed, **result.options}
        return Page(f"Bluffing in {result.title}", warnings, every, opening=opening, sections=sections)

    basis = f"Opponents {opponents}, {result.games:,} games a pairing, seed {result.seed}. {brackets}"
    more = [] if result.leaderboard else benchmark.grids(result)
    meanings = dict.fromkeys(each.note for each in rankings)
    return Report(result, [*rankings, *meanings, *more, basis, lines], page)
