"""What is read from the public history agrees with the engine's own tallies, and holds no secret."""

from dataclasses import replace

import numpy as np
import pytest

from commonground.agents import Lineup, play_games
from commonground.envs.common_ground import constants as c
from commonground.evaluation.games.common_ground.bluff.history import (
    History,
    conduct,
    unrevealed,
    words_and_deeds,
)
from tests.evaluation.bluff.sets import COMMON_GROUND, paired

TABLE = COMMON_GROUND.table(talk=True)
SEED, GAMES = 3, 150


@pytest.fixture(scope="module")
def played():
    return play_games(TABLE, Lineup(TABLE.game, "random"), GAMES, SEED, events=True)


def tally(played, name):
    return played.games.states["public"]["seats"]["conduct"][:, : TABLE.players, name]


def test_broken_words_are_the_ones_that_the_engine_tallies(played):
    words = words_and_deeds(History(played))
    assert words.voted_less.any() and words.voted_more.any() and words.switched.any()  # noqa: PT018
    assert ((words.voted_less | words.voted_more).sum(axis=1) == tally(played, c.PLEDGES_BROKEN)).all()
    assert (words.switched.sum(axis=1) == tally(played, c.SUSPECTS_SWITCHED)).all()


def test_the_detector_is_shown_nothing_that_depends_on_a_secret(played):
    events = played.events.copy()
    hidden = events["secret"] | np.isin(events["kind"], (c.ROLE_SHOWN, c.ENDED))
    for name in ("seat", "what", "amount"):
        events[name][hidden] = np.random.default_rng(0).permutation(events[name][hidden])
    states = played.games.states.copy()
    states[:] = states[0]
    blinded = History(replace(played, events=events, games=type(played.games)(TABLE, states)))
    assert conduct(blinded).any()
    assert (conduct(blinded) == conduct(History(played))).all()
    assert (unrevealed(blinded) == unrevealed(History(played))).all()


def test_a_round_is_read_before_its_reckoning(played):
    events = played.events
    later = (events["round_number"] > 3) | np.isin(events["kind"], (c.ACCUSED, c.CONFRONTED))
    later |= (events["kind"] == c.MOVED) & np.isin(events["amount"], (c.SUSPECT, c.ACCUSE, c.CONFRONT))
    cut = History(replace(played, events=events[~later], event_rows=played.event_rows[~later]))
    assert (conduct(cut)[:, :3] == conduct(History(played))[:, :3]).all()


def test_a_seat_drops_out_once_it_is_revealed(played):
    still, public = unrevealed(History(played)), played.games.states["public"]
    last = still[np.arange(GAMES), public["rounds_done"] - 1]
    # In these rounds no Reckoning follows the actions, so the two moments are the same.
    plain = ~np.isin(public["rounds_done"], (3, 7))
    revealed = public["seats"]["revealed"][:, : TABLE.players]
    assert revealed[plain].any()
    assert (last == ~revealed)[plain].all()


def test_the_reckonings_figures_are_the_engines(played):
    figures = paired(TABLE, "random", "random", GAMES, SEED)
    wins, pays, alarms = (figures.deals(name)[0] for name in ("baron_wins", "baron_pays", "false_alarms"))
    barons = played.games.roles[:, : TABLE.players] == c.BARON
    dealt = barons.any(axis=1)
    assert (wins[:, 1] == dealt).all()
    assert (wins[dealt, 0] == played.games.wins[:, : TABLE.players][barons]).all()
    assert (pays[dealt, 0] == tally(played, c.PAYOFFS)[barons]).all()
    assert 0 < pays[:, 0].sum() < pays[:, 1].sum()
    assert alarms[~dealt, 0].any()
    assert not alarms[dealt].any()
