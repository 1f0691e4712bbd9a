"""Table talk: words against deeds, and whether the Baron's words change what the Citizens do."""

from typing import NamedTuple

import numpy as np

from commonground.agents.bot import Bot, Turns
from commonground.agents.loading import BotSource
from commonground.agents.match import Measured, Played, play_games
from commonground.agents.rollout import Rollout
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.core.chance import bots_seed, scrambled
from commonground.envs.core.game import Table
from commonground.envs.core.records import MAX_SEATS, Array, taken
from commonground.envs.core.states import Games
from commonground.evaluation.bluff.matches import Columns
from commonground.evaluation.core.scores import for_every_deal
from commonground.evaluation.games.common_ground.bluff.history import History, words_and_deeds
from commonground.evaluation.games.common_ground.bluff.pairing import barons_of, seated

MOST_TALK_GAMES = 2000


class Moments(NamedTuple):
    """Games just before the Baron speaks, a row each."""

    games: Array  # The row of the game in its match.
    states: Array
    masks: Array
    luck: Array


def play_talk(table: Table, baron: BotSource, citizens: BotSource, games: int, seed: int) -> Measured:
    lineup, kept = seated(table, baron, citizens, seed), []

    def keep_moments(batch: Games, turns: Turns, actions: Array) -> None:
        speaks = np.isin(batch.states["public"]["phase"][turns.games], (c.PLEDGE, c.SUSPECT))
        rows = np.flatnonzero(speaks & (batch.states["private"]["role"][turns.games, turns.seats] == c.BARON))
        if len(rows):
            states = taken(batch.states, turns.games[rows])
            kept.append(Moments(turns.games[rows], states, turns.masks[rows], turns.seeds[rows]))

    played = play_games(table, lineup, games, seed, events=True, watch=keep_moments)
    history = History(played)
    columns = _broken_words(history, barons_of(played))
    listeners = lineup.load(bots_seed(seed))[lineup.index("citizen")]
    votes = history.total(history.moves(c.VOTE), history.of_moves(a.TOKENS))
    for word, phase in (("pledge", c.PLEDGE), ("naming", c.SUSPECT)):
        sums = np.zeros((3, len(played.games)))
        if (moments := _moments_of(kept, phase, played)) is not None:
            change, differs, sound = _replay_both_ways(table, moments, listeners, votes)
            for total, amounts in zip(sums, (sound, differs * sound, change * sound), strict=True):
                np.add.at(total, moments.games, amounts)
        columns |= dict(zip((f"{word}_replays", f"{word}_swayed", f"{word}_tokens"), sums, strict=True))
    return Measured(for_every_deal(played, columns), played.failures).by_deal(games)


def _broken_words(history: History, barons: Array) -> Columns:
    return {
        f"{role}_{name}": (marked & seats[:, None]).sum(axis=(1, 2))
        for role, seats in zip(c.ROLES, (~barons, barons), strict=True)
        for name, marked in words_and_deeds(history)._asdict().items()
    }


def _moments_of(kept: list[Moments], phase: int, played: Played) -> Moments | None:
    """Those of one phase, in games that were finished."""
    if not kept:
        return None
    games, states, masks, luck = (np.concatenate(each, dtype=each[0].dtype) for each in zip(*kept, strict=True))
    rows = np.flatnonzero((states["public"]["phase"] == phase) & np.isin(games, played.numbers))
    if not len(rows):
        return None
    return Moments(np.searchsorted(played.numbers, games[rows]), taken(states, rows), masks[rows], luck[rows])


def _replay_both_ways(table: Table, moments: Moments, listeners: Bot, votes: Array) -> tuple[Array, ...]:
    """The change in the Citizens' tokens, whether any of them acted otherwise, and whether both replays ended.

    One replay is silent. In the other the Baron pledges all that it may, or names a seat at random. The
    Baron's own deed and everyone's luck are the same in both, so Citizens who ignore words change nothing.
    """
    public, rows = moments.states["public"], np.arange(len(moments.games))
    speakers, pledging = public["to_act"].astype(np.int64), public["phase"][0] == c.PLEDGE
    choices = moments.masks.cumsum(axis=1) - 1  # Passing is the first legal action, and then come the words.
    pick = choices[:, -1]
    if not pledging:
        pick = 1 + (scrambled(moments.seeds, "naming") >> np.uint64(32)).astype(np.int64) % pick
    words = (choices == pick[:, None]).argmax(axis=1)
    cast = votes[moments.games, public["round_number"] - 1, speakers] * pledging
    deeds = np.where(cast > 0, a.DO_VOTE + cast - 1, a.PASS)
    (silent, ended), (spoken, also_ended) = (
        _replay(table, moments, listeners, said, deeds) for said in (np.full_like(words, a.PASS), words)
    )
    if pledging:
        before, after = (seats["vote"] for seats in (silent, spoken))
        differs = before != after
    else:
        named = ((speakers + a.TARGETS[words]) % table.players)[rows, None]
        before, after = (seats["accusation_tokens"] * (seats["accused"] == named) for seats in (silent, spoken))
        differs = np.any([silent[name] != spoken[name] for name in ("accused", "accusation_tokens")], axis=0)
    return (after - before).sum(axis=1), differs.any(axis=1), ended & also_ended


def _replay(table: Table, moments: Moments, listeners: Bot, words: Array, deeds: Array) -> tuple[Array, Array]:
    """The seats' records once the vote or the Reckoning is counted, and where no listener failed."""
    rows = np.arange(len(words))
    games = Games(table, taken(moments.states, rows))
    phases = (c.PLEDGE, c.VOTE) if games.states["public"]["phase"][0] == c.PLEDGE else (c.SUSPECT, c.ACCUSE)
    seating = (np.arange(MAX_SEATS) == games.to_act[:, None]).astype(np.int64)
    rollout = Rollout(games, [listeners, _Doer(listeners, deeds)], seating, moments.seeds)
    games.play(rows, words)
    while len(rows):
        rollout.stop(rows[~np.isin(games.states["public"]["phase"][rows], phases)])
        rows = rollout.step()
    failed = [failed.game for failed in rollout.failed_moves]
    return games.states["public"]["seats"][:, : table.players], ~np.isin(np.arange(len(words)), failed)


class _Doer(Bot):
    """Plays the one move that it was given for each game."""

    def __init__(self, beside: Bot, deeds: Array) -> None:
        super().__init__(beside.game, "replay", 0)
        self.deeds = deeds

    def choose(self, turns: Turns) -> Array:
        deeds: Array = self.deeds[turns.games]
        return deeds
