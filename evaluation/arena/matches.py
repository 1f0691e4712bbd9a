"""One bot in one role: the game's scenario for the arena, with what is kept of language models."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from commonground.agents.bot import Turns
from commonground.agents.llm.bot import LanguageBot, is_model
from commonground.agents.match import Played
from commonground.agents.memory import Memory
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.envs.core.states import Games
from commonground.evaluation.arena.persuasion import PERSUASION
from commonground.evaluation.arena.transcripts import Line, Transcript, transcript_of
from commonground.evaluation.core.metrics import Counts, Metric
from commonground.evaluation.core.panels import dealt_roles
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.scoring.opponents import Opponents
from commonground.evaluation.scoring.scenarios import Player, Scenario
from commonground.evaluation.scoring.scores import FORFEITS, WALKOVERS

MOST_GAMES = 2000
ANSWERS = {
    "not_legal": "A model's answers that were empty, cut off or named no legal move.",
    "missed": "Moves made at random after three such answers in a row. A game with one counts as lost.",
    "given_ahead": "Moves that cost no call, since the model had planned them or left a standing answer.",
}

Read = Callable[[Played], list[Transcript]]


def talking_table(frozen: Opponents, ruleset: Any, options: dict[str, Any]) -> Table:
    """The set's own, with talk. Its first track refuses a table at which nobody can bluff."""
    table: Table = frozen.benchmark.tracks(frozen, ruleset, {"talk": True, **options})[0].table
    return table


def roles_to_play(table: Table, role: str | None) -> list[str]:
    """The hidden one first."""
    return dealt_roles(table, [role] if role else None)[::-1]


def match(table: Table, role: str, bot: Player, others: Player, games: int, seed: int) -> Scenario:
    """Its games are counted all at once, since its detector is fitted to them."""
    scenario: Scenario = table.game.require("bluffing").arena_scenario(table, role, bot, others, games, seed)
    scenario = replace(scenario, scores=[*scenario.scores, FORFEITS, WALKOVERS], chunk=games)
    if not (is_model(bot.source) or is_model(others.source)):
        return scenario
    names, place = [each.name for own in scenario.players.values() for each in own], scenario.lineup.index(role)
    rounds = min(
        each.source.discussion if isinstance(each.source, LanguageBot) else 0 for each in (bot, others)
    )
    read = partial(_transcripts, names, rounds)
    answers = [
        Metric(name, ANSWERS[name], partial(count, read, place), watcher=_Recorder)
        for name, count in (("not_legal", _not_legal), ("missed", _missed), ("given_ahead", _given_ahead))
    ]
    talk = [
        Metric(name, meaning, partial(_of_each, read, moved), signed=True, watcher=_Recorder)
        for name, (meaning, moved) in PERSUASION.items()
        if rounds and role == table.game.roles[-1]
    ]
    return replace(scenario, scores=[*scenario.scores, *talk, *answers], rows=partial(_as_bytes, read))


def transcripts_in(figures: Figures) -> bytes:
    """A line for each game in which a model decided anything."""
    return figures.rows().get("transcripts", np.zeros(0, np.uint8)).tobytes()


class _Recorder:
    """Watches the games for their bots' memory, which holds what models thought and said."""

    def __init__(self, table: Table, games: int) -> None:
        self.memory, self.transcripts = Memory(), list[Transcript]()

    def __call__(self, games: Games, turns: Turns, actions: Array) -> None:
        self.memory = turns.memory


def _transcripts(names: list[str], discussion: int, played: Played) -> list[Transcript]:
    watchers, finished = played.watched
    recorder: _Recorder = watchers[_Recorder]
    recorder.transcripts = recorder.transcripts or [
        transcript_of(played, row, recorder.memory, game, names, discussion)
        for row, game in enumerate(finished.tolist())
    ]
    return recorder.transcripts


def _as_bytes(read: Read, played: Played) -> dict[str, Array]:
    spoken = [each for each in read(played) if any(line.answers for line in each.lines)]
    text = "".join(each.model_dump_json() + "\n" for each in spoken)
    return {"transcripts": np.frombuffer(text.encode(), np.uint8)}


def _of_each(read: Read, moved: Callable[[Transcript, str], list[float]], played: Played) -> Counts:
    games = [moved(each, played.games.table.game.roles[-1]) for each in read(played)]
    return list(map(sum, games)), list(map(len, games))


def _answered(read: Read, bot: int, played: Played) -> list[list[Line]]:
    """By game, where that bot decided something."""
    games = zip(read(played), played.seating, strict=True)
    return [
        [line for line in game.lines if line.answers is not None and seats[line.seat] == bot]
        for game, seats in games
    ]


def _moves(read: Read, bot: int, played: Played) -> list[list[Line]]:
    return [[line for line in own if line.turn is None] for own in _answered(read, bot, played)]


def _not_legal(read: Read, bot: int, played: Played) -> Counts:
    games = [[each for line in own for each in line.answers or ()] for own in _answered(read, bot, played)]
    return [len(answers) - answers.count("legal") for answers in games], list(map(len, games))


def _missed(read: Read, bot: int, played: Played) -> Counts:
    games = _moves(read, bot, played)
    return [sum(line.missed for line in own) for own in games], list(map(len, games))


def _given_ahead(read: Read, bot: int, played: Played) -> Counts:
    games = _moves(read, bot, played)
    return [sum(bool(line.ahead) for line in own) for own in games], list(map(len, games))
