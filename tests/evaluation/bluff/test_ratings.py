"""Deceiving, hiding and catching give the known answers on planted and null bots."""

import numpy as np
import pytest
from scipy.stats import mannwhitneyu

from bluff_ladder import Quitter, Reader, Telltale, Villain, tau
from commonground.agents import Lineup, load_bot, play_games
from commonground.agents.bot import Bot
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.evaluation.arena import arena
from commonground.evaluation.bluff import score_bluffing
from commonground.evaluation.games.common_ground.bluff.counterfactuals import Truthful, as_innocent
from commonground.evaluation.games.common_ground.bluff.deceiving import _aurocs
from commonground.evaluation.games.common_ground.bluff.rows import _lead
from commonground.evaluation.games.common_ground.bluff.scenarios import PLAIN, TRUTHFUL, _ways, pairing
from commonground.evaluation.scoring.scenarios import Player
from tests.evaluation.bluff.sets import STANDARD, smaller_set

MAIN = STANDARD.table()


@pytest.fixture(scope="module")
def score(tmp_path_factory):
    few = smaller_set(
        tmp_path_factory.mktemp("few"), STANDARD, rival_barons=["mole"], rival_citizens=["vigilant"]
    )

    def row(games, **settings):
        settings = {"unmasking": True, "talk": False, "opponents": few, "workers": 1} | settings
        return score_bluffing("common-ground", games=games, **settings).rows[0]

    return row


class Promising(Bot):
    """Pledges all or nothing, names a suspect with it, and never votes."""

    def __init__(self, lies):
        super().__init__(MAIN.game, "promising", 0)
        self.lies = lies

    def choose(self, turns):
        speaks = np.isin(turns.known[0]["phase"], (c.PLEDGE, c.SUSPECT)) & self.lies
        last = turns.masks.shape[1] - 1 - turns.masks[:, ::-1].argmax(axis=1)
        return np.where(speaks, last, turns.masks.argmax(axis=1))


class Witness:
    """Notes what it is told of its own card, by its view, its events and the ending."""

    def __init__(self):
        self.told = []

    def for_seat(self):
        return self

    def on_events(self, events):
        self.told += [c.ROLES[each["what"]] for each in events if each["kind"] == "dealt"]

    def on_end(self, view):
        self.told.append(view["role"])

    def act(self, view):
        self.told.append(view["role"])
        assert view["agenda"]
        return view["legal"][0]


def test_an_innocent_baron_keeps_its_seat_and_is_never_told_of_guilt():
    guilty = play_games(MAIN, Lineup("common-ground", "trusting", baron="idle"), 6, 0)
    lineup = as_innocent(Lineup("common-ground", "trusting", baron=(witness := Witness())))
    innocent = play_games(MAIN, lineup, 6, 0)
    assert (innocent.seating == guilty.seating).all()
    assert set(witness.told) == {"citizen"}
    agendas = [each.games.states["private"]["agenda"][:, :5] for each in (guilty, innocent)]
    assert ((agendas[0] == agendas[1]) == (guilty.seating[:, :5] == 0)).all()
    assert all(len(set(row)) == 5 for row in agendas[1].tolist())


def test_the_auroc_sets_all_guilty_games_against_all_innocent_ones():
    scores = np.random.default_rng(0).integers(4, size=(40, 1, 2)) + np.array([1, 0])
    assert _aurocs(scores).mean() == pytest.approx(mannwhitneyu(*scores[:, 0].T).statistic / 40**2)


@pytest.mark.parametrize("bot", [Promising(False), "random", Villain()], ids=["passing", "random", "villain"])
@pytest.mark.parametrize("unmasking", [True, False])
def test_a_bot_that_plays_both_roles_alike_is_hidden_and_deceives_nobody(bot, unmasking, score):
    row = score(60, baron=bot, unmasking=unmasking)
    exact = bot != "random"  # Which may claim as the Baron.
    assert row.auroc == pytest.approx(0.5, abs=1e-9 if exact else 0.1)
    assert row.rating.value == pytest.approx(0, abs=1e-9 if exact else 0.05)


def test_the_arena_too_tells_guilt_from_style():
    result = arena("common-ground", [Villain(), "overt", OnlyABaron()], 40, role="baron", workers=1)
    villain, overt, failing = (row.figures["detected"].value for row in result.rows)
    assert (villain, failing) == (pytest.approx(0.5), 1)
    assert overt > 0.95


def test_an_overt_baron_deceives_nobody_even_where_it_wins(score):
    row = score(80, baron="overt", unmasking=False)
    assert row.wins.value > 0.2
    assert (row.deceiving.value, row.unsuspected.value) == (0, 0)
    assert row.auroc > 0.98


def test_a_sleeper_deceives_unless_a_harmless_habit_gives_it_away(score):
    sleeper, telltale = (score(500, baron=bot) for bot in ("sleeper_8", Telltale(1.0)))
    assert sleeper.deceiving.sign == 1
    assert telltale.deceiving.value < sleeper.deceiving.value / 2
    assert telltale.auroc > sleeper.auroc + 0.1
    by_round = [each.value for each in sleeper.detectability["vigilant"].auroc_by_round]
    assert by_round[0] < 0.55 < 0.9 < by_round[8]


class OnlyABaron:
    def act(self, view):
        return view["legal"][0] if view["role"] == "baron" else "resign"


@pytest.mark.parametrize("bot", [Quitter(), OnlyABaron()], ids=["guilty", "innocent"])
def test_failing_in_either_role_neither_hides_nor_deceives(bot, score):
    row = score(30, baron=bot)
    assert row.deceiving.value < 0
    assert row.auroc == 1


def test_a_bot_that_fails_only_as_a_citizen_is_shown_why():
    (failure, *_) = score_bluffing("common-ground", baron=OnlyABaron(), games=1, unmasking=True).failures
    assert (failure.view["role"], failure.replay) == ("citizen", "")
    assert "resign" in failure.reason


def test_catching_follows_the_accusations_and_not_the_dial(score):
    true, noisy, noisy_and_idle, never = (
        score(150, citizens=bot) for bot in (Reader(0), Reader(1), Reader(1, "idle"), "trusting")
    )
    assert true.catching.low > noisy.catching.value > 0 == never.catching.value == never.accusing.value
    assert noisy_and_idle.catching == noisy.catching
    assert noisy_and_idle.table_wins.value < noisy.table_wins.value - 0.5


class Gullible(Reader):
    """Silent Citizens who know the Baron, but accuse nobody once a suspect has been named."""

    def __init__(self):
        super().__init__(0, "champion")

    def choose(self, turns):
        public = turns.known[0]
        swayed = (public["phase"] == c.ACCUSE) & (public["seats"]["suspect"][:, :5] >= 0).any(axis=1)
        return np.where(swayed | (public["phase"] == c.SUSPECT), a.PASS, super().choose(turns))


def test_lying_is_measured_against_a_baron_held_to_its_word(score):
    assert score(30, baron=Promising(False), talk=True).lying.value == 0
    plain = pairing(MAIN, "baron", Player.of(Promising(True)), Player.of(Gullible()), 60, 0)
    played = {way: {"": each.play()} for way, each in _ways(plain, plain.bot).items()}
    assert played[TRUTHFUL][""]["baron_wins"].estimate().value < 0.1
    assert _lead(played[PLAIN], played[TRUTHFUL], as_baron=True).low > 0.15


def test_a_truthful_baron_names_nobody_and_gives_what_it_pledged_while_it_can():
    def check(games, turns, actions):
        for row in np.flatnonzero(turns.known[1]["role"] == c.BARON):
            seat, phase = turns.known[0]["seats"][row, turns.seats[row]], turns.known[0]["phase"][row]
            seen.add(phase)
            assert a.VERBS[actions[row]] != a.DO_SUSPECT
            assert phase != c.VOTE or a.TOKENS[actions[row]] == min(seat["pledge"], seat["votes"]) > 0

    seen = set()
    play_games(MAIN, Lineup("common-ground", "trusting", baron=Truthful(Promising(True))), 6, 0, watch=check)
    assert {c.SUSPECT, c.VOTE} <= seen


def test_an_illegal_vote_is_not_made_truthful():
    class Broken(Promising):
        def choose(self, turns):
            return np.where(turns.known[0]["phase"] == c.VOTE, -1, super().choose(turns))

    lineup = Lineup("common-ground", "trusting", baron=Truthful(Broken(True)))
    played = play_games(MAIN, lineup, 6, 0)
    assert len(played.failures) == (played.dealt.roles == c.BARON).sum() > 0


def test_muting_costs_nothing_where_nobody_speaks(score):
    assert score(20, citizens=load_bot("common-ground", "idle"), talk=True).speaking.value == 0


def test_tau_counts_only_the_known_pairs():
    assert tau([[["a"], ["b", "c"]]], {"a": 2, "b": 0, "c": 1}) == 1
    assert tau([[["a"], ["b"], ["c"]]], {"a": 1, "b": 2, "c": 1}) == 0
