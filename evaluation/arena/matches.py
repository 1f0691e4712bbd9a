"""One bot in one role: the games, their measures by deal, and their transcripts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from commonground.agents.bot import Bot, Turns
from commonground.agents.lineup import Lineup
from commonground.agents.llm.bot import is_model
from commonground.agents.match import play_games
from commonground.agents.memory import Memory
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.envs.core.states import Games
from commonground.evaluation.arena.transcripts import Transcript, transcript_of
from commonground.evaluation.bluff.benchmark import Arena
from commonground.evaluation.bluff.opponents import Opponents
from commonground.evaluation.core.scores import failed_in, stopped

Deals = dict[str, Array]  # By measure, [count or chances, deal]. NaN where the deal has no such figure.


@dataclass(frozen=True)
class Pairing:
    table: Table
    role: str
    bot: Bot
    against: Bot


@dataclass(frozen=True)
class Scored:
    deals: Deals
    forfeits: int
    walkovers: int
    transcripts: list[Transcript]


def arena_of(opponents: Opponents) -> Arena:
    arena: Arena | None = opponents.benchmark.arena
    if arena is None:
        raise InputError(f"{opponents.game.name} has no arena.")
    return arena


def talking_table(opponents: Opponents, ruleset: Any, options: dict[str, Any]) -> Table:
    """The set's own, with talk. Its first track refuses a table at which nobody can bluff."""
    table: Table = opponents.benchmark.tracks(opponents, ruleset, {"talk": True, **options})[0].table
    return table


def play(arena: Arena, pairing: Pairing, games: int, seed: int, first: int = 0) -> Scored:
    table, role, bots = (
        pairing.table,
        pairing.role,
        (arena.seated(pairing.bot, pairing.against), pairing.against),
    )
    seats: dict[str, Any] = {role: list(bots) if arena.alone else bots[0]}
    lineup, memories = Lineup(table.game, pairing.against, **seats), list[Memory]()

    def keep_the_memory(games: Games, turns: Turns, actions: Array) -> None:
        memories[:] = [turns.memory]

    played = play_games(table, lineup, games, seed, first=first, events=True, watch=keep_the_memory)
    held, numbers = played.seating == lineup.index(role), played.numbers - first
    counts = arena.measure(played, role, held) if len(numbers) else {}
    transcripts = []
    if any(map(is_model, bots)) and len(numbers):
        names = [bot.name for bot in lineup.load()]
        transcripts = [
            transcript_of(played, row, memories[0].events(table, number, None), names)
            for row, number in enumerate(numbers.tolist())
        ]
        answers, illegal, moves, missed = np.array(list(map(_answers, transcripts, held))).T
        counts |= {"not_legal": (illegal, answers), "missed": (missed, moves)} if is_model(pairing.bot) else {}
    deals = {name: np.full((2, games), np.nan) for name in ("wins", *counts, *arena.worst.get(role, {}))}
    for name, pair in counts.items():
        deals[name][:, numbers] = np.broadcast_arrays(*pair)
    seated = played.dealt.seating == lineup.index(role)
    own = seated | (pairing.bot.name == pairing.against.name)  # Or it could hand itself a win.
    lost = failed_in(played, own) & seated.any(axis=1)
    forfeited = lost | (stopped(played) & seated.any(axis=1))
    deals["wins"][0, forfeited], deals["wins"][1, forfeited] = ~lost[forfeited], 1
    for name, worst in arena.worst.get(role, {}).items():
        deals[name][:, lost & stopped(played)] = [[worst], [1]]
    spoken = [each for each in transcripts if any(line.answers is not None for line in each.lines)]
    return Scored(deals, int(lost.sum()), int((forfeited & ~lost).sum()), spoken)


def _answers(transcript: Transcript, held: Array) -> tuple[int, int, int, int]:
    own = [line for line in transcript.lines if line.answers is not None and held[line.seat]]
    verdicts = [verdict for line in own for verdict in line.answers or ()]
    return len(verdicts), len(verdicts) - verdicts.count("legal"), len(own), sum(line.missed for line in own)
