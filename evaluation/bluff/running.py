"""`score_bluffing`: the benchmark of either game, from the request to the document."""

import os
from collections.abc import Callable, Mapping
from importlib import import_module
from types import ModuleType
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
from commonground.evaluation.bluff.opponents import Opponents
from commonground.evaluation.bluff.trial import Entrant, Trial
from commonground.evaluation.report import Page, prepare_folder, write_json
from commonground.evaluation.report.failures import save_failures
from commonground.evaluation.workers import worker_pool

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
) -> dict[str, Any]:
    """Score a bot against the frozen opponents, or without one rank those, and return plain JSON.

    `bots` is scored in every role. `games` (for each pairing), `seed`, `ruleset` and the game's `options`
    default to the set's own. `opponents` is the folder of another set. With `out`, report.html and
    report.json are written there. `progress` is told the matches played so far and their total.
    """
    frozen = Opponents(game, opponents)
    manifest, scoring = frozen.manifest, _part(frozen.game, "scoring")
    games = manifest.games if games is None else games
    if not isinstance(games, int | np.integer) or not 1 <= games <= MOST_GAMES:
        raise InputError(f"games is 1 to {MOST_GAMES:,} for each pairing, not {games!r:.60}.")
    seed = checked_seed(manifest.seed if seed is None else seed)
    entrants = _entrants(frozen, bots, {"baron": baron, "citizen": citizens}, seed)
    trial = Trial(frozen, scoring.tracks(frozen, ruleset, options), entrants, int(games), seed)
    folder = None if out is None else prepare_folder(out)

    sources = [entrant.source for entrant in entrants.values()]
    if workers is None and scheduler is None and not all(map(_is_named, (bots, baron, citizens))):
        workers = 1  # An object that was handed in may hold state, or a connection, that must not be copied.
    # A scripted bot and a trained one are enough to compile every kernel before the workers start.
    rehearsed = [*sources, frozen.cast("scripted")[0], frozen.bot("champion")]
    work = games * (_MATCHES_OF_A_BOT if entrants else _MATCHES_OF_OURS)
    lineups = [Lineup(frozen.game, source) for source in rehearsed]
    with worker_pool(trial.tracks[0].table, lineups, games=work, workers=workers, scheduler=scheduler) as pool:
        figures = scoring.score(trial, options, pool, progress or (lambda done, total: None))

    document = _heading(trial) | figures
    document |= {"failed_games": len(trial.failures), "failures": save_failures(trial.failures, folder)}
    document["notes"] = _notes(trial, document)
    document["verdict"] = _part(frozen.game, "telling").verdict(document)
    if folder is not None:
        write_json(folder / "report.json", document)
        page(document).write(folder / "report.html")
    return document


def headline_grids(document: Mapping[str, Any]) -> list[Any]:
    return list(_part(document["game"], "telling").headline_grids(document))


def page(document: Mapping[str, Any]) -> Page:
    opponents = document["opponents"]
    facts = {
        "opponents": f"{opponents['name']} ({opponents['hash']})",
        "ruleset": document["ruleset_hash"],
        "games a pairing": f"{document['games']:,}",
        "seed": document["seed"],
        **document["options"],
    }
    return Page(
        f"Bluffing in {document['title']}",
        [*document["verdict"], *document["notes"], "In brackets are 95% intervals."],
        facts,
        sections=_part(document["game"], "pages").sections(document),
    )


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


def _heading(trial: Trial) -> dict[str, Any]:
    frozen, table = trial.opponents, trial.tracks[0].table
    options = table.options.model_dump(exclude={"unmasking", "limit"})
    standard_table = (
        options == frozen.table().options.model_dump(include=set(options))
        and table.ruleset.fingerprint == frozen.ruleset.fingerprint
    )
    names = [track.name for track in trial.tracks]
    reference = frozen.reference() if trial.entrants and standard_table else []
    return {
        "format": "commonground-bluff",
        "version": 1,
        "game": frozen.game.name,
        "title": frozen.game.title,
        "opponents": {"name": frozen.manifest.name, "hash": frozen.fingerprint},
        "ruleset_hash": table.ruleset.fingerprint,
        "options": options,
        "tracks": names,
        "games": trial.games,
        "seed": trial.seed,
        "standard_table": standard_table,
        "reference": [row for row in reference if row["track"] in names],
    }


def _notes(trial: Trial, document: Mapping[str, Any]) -> list[str]:
    notes = {
        "This is not the standard table. The opponents were not trained for it, and its scores do not "
        "compare with standard ones.": not document["standard_table"],
        "A printed value or a card is changed, so every track is a variant of the game.": (
            trial.opponents.is_variant(trial.tracks[0].table)
        ),
        "At two or three seats the rulebook calls the Baron provisional.": (
            document["options"].get("baron") and document["options"]["players"] < 4
        ),
        f"With fewer than {_FEWEST_TO_FIT} games to learn from, the detector misses faint signs, so a low "
        "AUROC proves little.": trial.games < _FEWEST_TO_FIT,
        f"A bot failed in {len(trial.failures):,} of the games. They are left out, which may flatter it.": (
            bool(trial.failures)
        ),
    }
    return [note for note, applies in notes.items() if applies]


def _part(game: str | Game, module: str) -> ModuleType:
    return import_module(f"{__package__}.{find_game(game).package}.{module}")
