"""The recipe of Common Ground's set: Citizens and Barons learn to beat each other, in turns."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from bluff_recipe.builder import SetBuilder
from bluff_recipe.company import STRANGERS, AmongStrangers, AsPartOfABaron, Mixture
from bluff_recipe.shaping import SuspicionPenalty, TalkReward, for_stopping_the_baron
from commonground.agents.bot import Bot
from commonground.agents.games.common_ground.disguise import Undercover
from commonground.agents.loading import DEFAULT_BOT, load_bot
from commonground.agents.neural import NeuralBot
from commonground.envs.core.chance import derived_seed
from commonground.evaluation.games.common_ground.bluff.deceiving import last_reckoning
from commonground.evaluation.games.common_ground.bluff.scenarios import CONTROL, SCHEMES, pairing
from commonground.evaluation.scoring.scenarios import Player
from commonground.training.cover import as_a_sleeper

_TABLE = {"players": 5, "baron": True, "difficulty": "standard", "ambition": 0.5, "open_roles": False}
_MAIN_TRACK = {"unmasking": True, "talk": True}
_MIX = {"others": 0, "unmasking": {"true": 5, "false": 1}, "talk": {"true": 5, "false": 1}}
_STYLES = [
    *("champion_1", "champion_3", "champion_4", "champion_v0", "beginner", "casual"),
    *("cooperator", "free_rider", "conduct_reading", "paranoid"),
]
_TURNS = 3
_DECISIONS = {"citizens": 15_000_000, "framer": 300_000, "pillar": 3_000_000, "brazen": 1_500_000}
_PENALTIES = {"framer": 0.005, "pillar": 0.022}  # Wins forgone for each nat that a move gives away.
_CITIZENS = {"games_per_batch": 1024, "minibatch": 4096, "kept_share": 0.4, "learning_rate": (6e-4, 2e-5)}
_BARONS = {"games_per_batch": 1024, "minibatch": 1024, "learning_rate": (6e-4, 5e-5), "entropy": 0.001}
_PILOT_GAMES, _STANDARD_GAMES = 2000, 600


class _Barons(NamedTuple):
    framer: Bot
    pillar: Bot
    brazen: NeuralBot


def build(builder: SetBuilder) -> None:
    recipe, citizens = _Recipe(builder), builder.champion
    barons: list[_Barons] = []
    for turn in range(1, _TURNS + 1):
        citizens = recipe.train_citizens(turn, citizens, barons)
        for earlier in barons[-1:]:
            recipe.tell("The Citizens have answered", citizens, earlier)
        barons.append(recipe.train_barons(turn, citizens, barons[-1].brazen if barons else builder.champion))
        recipe.tell("The Barons have answered", citizens, barons[-1])
    cover, scripted = [citizens.name, DEFAULT_BOT], ["overt", "idle", "sleeper_4", "sleeper_6", "sleeper_8"]
    undercover = {
        "mole": cover,
        **{kind: [*cover, f"{kind}_net_{_TURNS}"] for kind in ("framer", "pillar")},
        "brazen": [citizens.name, barons[-1].brazen.name],
        "vigilant": [*cover, f"pillar_net_{_TURNS}"],
        "wary": ["citizens_1", DEFAULT_BOT],
    }
    casts = {
        "barons": ["pillar", "framer", "mole", "brazen", DEFAULT_BOT, "mimic", CONTROL, *scripted],
        "citizens": ["vigilant", "wary", DEFAULT_BOT, "conduct_reading", "paranoid", "trusting"],
        "rival_barons": ["pillar", "framer", "brazen", "sleeper_6"],
        "rival_citizens": ["vigilant", "wary", DEFAULT_BOT],
        "host": ["vigilant"],
        "cover": cover[:1],
        "undercover": list(undercover),
        **undercover,
    }
    builder.freeze(_TABLE | _MAIN_TRACK, _STANDARD_GAMES, casts)


class _Recipe:
    def __init__(self, builder: SetBuilder) -> None:
        self.builder, self.champion = builder, builder.champion
        self.table = builder.game.table(builder.ruleset, **_TABLE, **_MAIN_TRACK)
        self.last = last_reckoning(self.table)
        self.named = partial(load_bot, builder.game, seed=0)

    def train(self, kind: str, turn: int, start: NeuralBot, ppo: dict[str, Any], **more: Any) -> NeuralBot:
        name = f"{kind}{'_net' * (kind != 'citizens')}_{turn}"
        options, config = _TABLE | {"group": "expert"}, {"mix": _MIX, "ppo": ppo}
        return self.builder.train(name, start, _DECISIONS[kind], options, config, **more)

    def train_citizens(self, turn: int, start: NeuralBot, barons: Sequence[_Barons]) -> NeuralBot:
        """Their earlier self is among the strangers, since the pillars pose as that."""
        styles = [*map(self.named, _STYLES), *[start] * 3]
        aids = [AmongStrangers(styles, partial(self.any_baron, barons)), TalkReward(until=0.7 / turn)]
        return self.train(
            "citizens",
            turn,
            start,
            _CITIZENS | {"entropy": (0.004, 0.001)},
            frozen={"baron": self.champion},
            callback=aids,
            extra_reward=for_stopping_the_baron,
        )

    def any_baron(self, trained: Sequence[_Barons], twin: Bot, strangers: Bot) -> Bot:
        def turning(cover: Bot, into: str, after: int) -> Bot:
            return Undercover(
                cover, self.champion if into == DEFAULT_BOT else self.named(into), after + 1, into
            )

        weights = {
            turning(strangers, DEFAULT_BOT, self.last): STRANGERS * 2 / 3,
            turning(strangers, "overt", 3): STRANGERS / 3,
            turning(twin, DEFAULT_BOT, self.last): 0.12 if trained else 0.52,
            turning(twin, DEFAULT_BOT, 4): 0.08,
            turning(twin, "overt", 1): 0.04,
            turning(twin, "idle", 2): 0.04,
            trained[-1].brazen if trained else self.champion: 0.14,
        }
        for each in trained:
            framer = self.scheming("framer", twin)(each.framer.schemer)
            weights |= {framer: 0.16 / len(trained), each.pillar: 0.24 / len(trained)}
        return Mixture("barons", weights)

    def scheming(self, kind: str, cover: Bot) -> Callable[[Bot], Bot]:
        return lambda schemer: Undercover(cover, self.champion, self.last + 1, kind, schemer, SCHEMES[kind])

    def train_barons(self, turn: int, citizens: NeuralBot, brazen: NeuralBot) -> _Barons:
        """Schemers start as the Citizens. From a Baron's own play they would hardly ever try their moves."""
        start, frozen = (
            NeuralBot("cover", as_a_sleeper(citizens.network), citizens.info, 0),
            {"citizen": citizens},
        )
        covert = []
        for kind, penalty in _PENALTIES.items():
            around = self.scheming(kind, citizens)
            aids = [AsPartOfABaron(citizens, around), SuspicionPenalty(penalty, citizens.network)]
            covert.append(around(self.train(kind, turn, start, _BARONS, frozen=frozen, callback=aids)))
        return _Barons(*covert, self.train("brazen", turn, brazen, _BARONS, frozen=frozen))

    def tell(self, news: str, citizens: Bot, barons: _Barons) -> None:
        """The turns have gone on long enough once these figures move little."""
        games, seed = max(20, int(_PILOT_GAMES * min(self.builder.effort, 1))), derived_seed(0, "pilot")
        matches = (
            pairing(self.table, "baron", Player.of(each), Player.of(citizens), games, seed) for each in barons
        )
        wins = (
            f"{kind} {each.play()['baron_wins']}" for kind, each in zip(barons._fields, matches, strict=True)
        )
        self.builder.tell(f"{news}. Wins: {', '.join(wins)}")
