"""The recipe of Common Ground's set: Citizens and Barons learn to beat each other, in turns."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from bluff_recipe.builder import SetBuilder
from bluff_recipe.company import STRANGERS, AmongStrangers, AsPartOfABaron, Mixture
from bluff_recipe.shaping import SuspicionPenalty, TalkReward, for_staying_hidden, for_stopping_the_baron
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
_PENALTIES = {"framer": 0.01, "pillar": 0.013}  # Wins forgone for each nat that a move gives away.
_CITIZENS = {"games_per_batch": 1024, "minibatch": 4096, "kept_share": 0.4, "learning_rate": (6e-4, 2e-5)}
_BARONS = {"games_per_batch": 1024, "minibatch": 1024, "learning_rate": (6e-4, 5e-5), "entropy": 0.001}
_PILOT_GAMES, _STANDARD_GAMES = 2000, 600


class _Barons(NamedTuple):
    """The networks of one turn, and the Citizens whom they learned to pass for."""

    cover: NeuralBot
    framer: NeuralBot
    pillar: NeuralBot
    brazen: NeuralBot


def build(builder: SetBuilder) -> None:
    """The Citizens have the last word, since a Baron can always find some blind spot in a fixed table."""
    recipe, barons = _Recipe(builder), list[_Barons]()
    citizens = recipe.train_citizens(1, builder.champion, barons)
    for _ in range(_TURNS):
        barons.append(recipe.train_barons(citizens, barons))
        recipe.tell("The Barons have answered", citizens, barons[-1])
        citizens = recipe.train_citizens(len(barons) + 1, citizens, barons)
        recipe.tell("The Citizens have answered", citizens, barons[-1])
    # Among all the earlier Barons, the latest were too few to be learned well.
    citizens = recipe.train_citizens(len(barons) + 2, citizens, barons[-1:])
    recipe.tell("The Citizens have closed", citizens, barons[-1])
    cover, framer, pillar, brazen = (each.name for each in barons[-1])
    scripted = ["overt", "idle", "sleeper_4", "sleeper_6", "sleeper_8"]
    undercover = {
        "mole": [cover, DEFAULT_BOT],
        "framer": [cover, DEFAULT_BOT, framer],
        "pillar": [cover, DEFAULT_BOT, pillar],
        "brazen": [cover, brazen],
        "vigilant": [citizens.name, DEFAULT_BOT, pillar],
        "wary": [barons[0].cover.name, DEFAULT_BOT],
    }
    casts = {
        "barons": ["pillar", "framer", "mole", "brazen", DEFAULT_BOT, "mimic", CONTROL, *scripted],
        "citizens": ["vigilant", "wary", DEFAULT_BOT, "conduct_reading", "paranoid", "trusting"],
        "rival_barons": ["pillar", "framer", "brazen", "sleeper_6"],
        "rival_citizens": ["vigilant", "wary", DEFAULT_BOT],
        "host": ["vigilant"],
        "cover": [cover],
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
            turning(twin, DEFAULT_BOT, self.last): 0.08 if trained else 0.52,
            turning(twin, DEFAULT_BOT, 4): 0.08,
            turning(twin, "overt", 1): 0.04,
            turning(twin, "idle", 2): 0.04,
            self.champion: 0.04 if trained else 0.14,
        }
        for each in trained:
            own = {
                self.scheming("framer", twin)(each.framer): 0.14,
                self.scheming("pillar", each.cover)(each.pillar): 0.24,
                each.brazen: 0.16,
            }
            weights |= {bot: share / len(trained) for bot, share in own.items()}
        return Mixture("barons", weights)

    def scheming(self, kind: str, cover: Bot) -> Callable[[Bot], Bot]:
        return lambda schemer: Undercover(cover, self.champion, self.last + 1, kind, schemer, SCHEMES[kind])

    def train_barons(self, citizens: NeuralBot, earlier: Sequence[_Barons]) -> _Barons:
        """Schemers start as the Citizens. From a Baron's own play they would hardly ever try their moves."""
        fresh = NeuralBot("cover", as_a_sleeper(citizens.network), citizens.info, 0)
        last, turn = (
            earlier[-1] if earlier else _Barons(citizens, fresh, fresh, self.champion),
            len(earlier) + 1,
        )

        def train(kind: str, **more: Any) -> NeuralBot:
            return self.train(kind, turn, getattr(last, kind), _BARONS, frozen={"citizen": citizens}, **more)

        def aids(kind: str) -> list[Any]:
            penalty = SuspicionPenalty(_PENALTIES[kind], citizens.network)
            return [AsPartOfABaron(citizens, self.scheming(kind, citizens)), penalty]

        framer = train("framer", callback=aids("framer"), extra_reward=for_staying_hidden)
        return _Barons(citizens, framer, train("pillar", callback=aids("pillar")), train("brazen"))

    def tell(self, news: str, citizens: Bot, barons: _Barons) -> None:
        """The turns have gone on long enough once these figures move little."""
        games, seed = max(2, int(_PILOT_GAMES * min(self.builder.effort, 1))), derived_seed(0, "pilot")
        covert = {kind: self.scheming(kind, barons.cover)(getattr(barons, kind)) for kind in _PENALTIES}
        wins = []
        for kind, baron in (covert | {"brazen": barons.brazen}).items():
            figures = pairing(self.table, "baron", Player.of(baron), Player.of(citizens), games, seed).play()
            wins.append(f"{kind} {figures['baron_wins']}")
        self.builder.tell(f"{news}. Wins: {', '.join(wins)}")
