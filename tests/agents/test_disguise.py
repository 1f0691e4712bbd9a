import numpy as np

from commonground.agents import Bot, Lineup, load_bot, play_games
from commonground.agents.games.common_ground.disguise import Disguised, Mimic
from commonground.envs import common_ground_v0
from commonground.envs.common_ground import constants as c
from commonground.envs.registry import find_game
from tests.envs.common_ground.scene import PINNED

GAME = find_game("common-ground")
TABLE = GAME.table(PINNED)


class Witness(Bot):
    """Plays at random, and notes who it was told that it is."""

    def __init__(self):
        super().__init__(GAME, "witness", 0)
        self.told = set()

    def choose(self, turns):
        private = turns.known[1]
        assert (private["role"] == c.CITIZEN).all()
        assert not GAME.layout.named(turns.observations)["is_baron"].any()
        self.told |= set(zip(turns.games.tolist(), private["agenda"].tolist(), strict=True))
        return load_bot(GAME, "random").choose(turns)


def test_a_disguised_baron_holds_one_random_agenda_for_a_whole_game():
    witness = Witness()
    played = play_games(TABLE, Lineup(GAME, "random", baron=Disguised(witness, "control")), 200, 1)
    games, agendas = zip(*witness.told, strict=True)
    assert not played.failures
    assert len(games) == len(set(games)) == (played.games.roles == c.BARON).sum()
    assert np.bincount(agendas, minlength=c.AGENDA_COUNT).min() > 12


def test_through_act_it_keeps_its_agenda_too():
    witness, env = Witness(), common_ground_v0.env(ruleset=PINNED)
    env.reset(seed=1)
    bot, view = (
        Disguised(witness, "control", 0),
        env.view(env.agent_selection) | {"role": "baron", "agenda": None},
    )
    assert len({bot.act(view) for _ in range(20)}) > 1
    assert len(witness.told) == 1


def test_a_mimic_picks_the_harmful_among_a_citizens_moves():
    def conduct(bot):
        games = play_games(TABLE, Lineup(GAME, bot), 150, 1).games
        tallies = games.states["public"]["seats"]["conduct"][:, : games.roles.shape[1]]
        return [tallies[games.roles == role].mean(axis=0) for role in (c.CITIZEN, c.BARON)]

    citizen, baron = conduct(Mimic(load_bot(GAME, "random"), "mimic"))
    assert baron[c.JOINS] < citizen[c.JOINS] / 2
    assert baron[c.DIRTY_ACQUIRED] > citizen[c.DIRTY_ACQUIRED]
