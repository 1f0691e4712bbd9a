"""Table talk: words against deeds, and whether the Baron's words change what the Citizens do."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from commonground.agents.bot import Bot, Turns
from commonground.agents.loading import BotSource, load_bot
from commonground.agents.match import Played
from commonground.agents.rollout import Rollout
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.core.chance import bots_seed, scrambled
from commonground.envs.core.game import Table
from commonground.envs.core.records import MAX_SEATS, Array, taken
from commonground.envs.core.states import Games
from commonground.evaluation.core.counting import by_game, once
from commonground.evaluation.core.metrics import Counts, Metric
from commonground.evaluation.games.common_ground.bluff.history import Words, words_and_deeds
from commonground.evaluation.games.common_ground.bluff.scores import barons_of, history_of


def talk_scores(citizens: BotSource, seed: int) -> list[Metric]:
    """Of the words of both sides, since the set's own bots share their games."""
    scores = [
        Metric(f"{role}.{count.__name__}", meaning, partial(count, role))
        for role in c.ROLES
        for count, meaning in (
            (pledges_broken, "Pledges that it broke"),
            (voted_less, "Pledges after which it gave less"),
            (accused_otherwise, "Reckonings at which it accused other than it said"),
        )
    ]
    for word, phase in (("pledge", c.PLEDGE), ("naming", c.SUSPECT)):
        replays = partial(_replays, citizens, seed, phase)
        swayed, tokens = (partial(_per_replay, replays, name) for name in ("swayed", "tokens"))
        scores += [
            Metric(f"{word}.swayed", "A Citizen then acts otherwise", swayed, watcher=_Moments),
            Metric(f"{word}.tokens", "The change in their tokens", tokens, share=False, watcher=_Moments),
        ]
    return scores


# Words against deeds


@once
def words_of(played: Played) -> Words:
    return words_and_deeds(history_of(played))


def by_role(played: Played, role: str, marks: Array) -> Array:
    """For each game, how many of the marks by [game, round, seat] are at that role's seats."""
    seats = barons_of(played) == (role == "baron")
    return np.asarray((marks & seats[:, None]).sum(axis=(1, 2)))


def pledges_broken(role: str, played: Played) -> Counts:
    words = words_of(played)
    return by_role(played, role, words.voted_less | words.voted_more), by_role(played, role, words.pledged)


def voted_less(role: str, played: Played) -> Counts:
    words = words_of(played)
    return by_role(played, role, words.voted_less), by_role(played, role, words.pledged)


def accused_otherwise(role: str, played: Played) -> Counts:
    words = words_of(played)
    return by_role(played, role, words.switched), by_role(played, role, words.spoke_of_suspects)


# The effect of the Baron's words


class Moments(NamedTuple):
    """Games just before the Baron speaks, a row each."""

    games: Array  # The row of the game in its match.
    states: Array
    masks: Array
    seeds: Array


class _Moments(list[Moments]):
    """Watches the games, and keeps them. Each phase's are replayed once, for both of its metrics."""

    def __init__(self, table: Table, games: int) -> None:
        self.replayed: dict[int, dict[str, Array]] = {}

    def __call__(self, games: Games, turns: Turns, actions: Array) -> None:
        speaks = np.isin(games.states["public"]["phase"][turns.games], (c.PLEDGE, c.SUSPECT))
        rows = np.flatnonzero(speaks & (games.states["private"]["role"][turns.games, turns.seats] == c.BARON))
        if len(rows):
            states = taken(games.states, turns.games[rows])
            self.append(Moments(turns.games[rows], states, turns.masks[rows], turns.seeds[rows]))

    def of(self, phase: int, finished: Array) -> Moments | None:
        if not self:
            return None
        games, states, masks, seeds = (
            np.concatenate(each, dtype=each[0].dtype) for each in zip(*self, strict=True)
        )
        rows = np.flatnonzero((states["public"]["phase"] == phase) & np.isin(games, finished))
        if not len(rows):
            return None
        return Moments(np.searchsorted(finished, games[rows]), taken(states, rows), masks[rows], seeds[rows])


def _per_replay(replays: Callable[[Played], dict[str, Array]], name: str, played: Played) -> Counts:
    return replays(played)[name], replays(played)["replays"]


def _replays(citizens: BotSource, seed: int, phase: int, played: Played) -> dict[str, Array]:
    """By game: the replays that ended, those in which a Citizen was swayed, and the change in tokens."""
    (watchers, finished), table, history = played.watched, played.games.table, history_of(played)
    kept: _Moments = watchers[_Moments]
    if phase not in kept.replayed:
        sums = dict.fromkeys(("replays", "swayed", "tokens"), np.zeros(len(finished)))
        if (moments := kept.of(phase, finished)) is not None:
            listeners = load_bot(table.game, citizens, bots_seed(seed))
            votes = history.total(history.moves(c.VOTE), history.of_moves(a.TOKENS))
            change, differs, ended = _replay_both_ways(table, moments, listeners, votes)
            amounts = {"replays": ended, "swayed": differs * ended, "tokens": change * ended}
            sums = {name: by_game(played, moments.games, each) for name, each in amounts.items()}
        kept.replayed[phase] = sums
    return kept.replayed[phase]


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
