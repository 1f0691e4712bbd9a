"""The recipe of Common Ground's set of opponents."""

from typing import Any

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback

from bluff_recipe.builder import SetBuilder
from bluff_recipe.shaping import AccusationReward, SuspicionPenalty
from commonground.agents.bot import Bot, Turns
from commonground.agents.games.common_ground.disguise import Disguised, whole_game_seed
from commonground.agents.loading import load_bot
from commonground.agents.network import Network
from commonground.agents.neural import NeuralBot
from commonground.agents.restricted import RestrictedBot, forbidden_actions
from commonground.envs.common_ground import constants as c
from commonground.envs.core.chance import derived_seed
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.evaluation.games.common_ground.bluff.scenarios import CONTROL, pairing
from commonground.evaluation.scoring.scenarios import Player

_TABLE = {"players": 5, "baron": True, "difficulty": "standard", "ambition": 0.5, "open_roles": False}
# Wins forgone for each nat of suspicion: by the family, in self-play under unmasking, and by the pillars.
_PENALTIES, _SELF_PLAY_PENALTY, _PILLAR_PENALTY = (0.004, 0.02, 0.1), 0.015, 0.025
_DECISIONS = {
    "cautious_1": 350_000,
    "cautious_2": 250_000,
    "cautious_3": 120_000,
    "brazen": 250_000,
    "pillar_1": 600_000,
    "pillar_2": 800_000,
    "printed_hidden": 1_000_000,
    "printed_open": 1_000_000,
    "printed_vigilant": 500_000,
    "unmasking_hidden": 2_000_000,
    "unmasking_open": 500_000,
    "unmasking_wary": 1_500_000,
    "unmasking_vigilant": 2_500_000,
}
# These learn under the cover of one Agenda, but play under a random one: the same cover every game shows.
_DISGUISED = ["cautious_2", "cautious_3", "pillar_1", "pillar_2"]
_LONE_BARON = {"games_per_batch": 256, "learning_rate": (5e-4, 5e-5)}
_OVERT_FROM = 0.9  # The AUROC at which a Baron no longer counts as hiding.
_PILOT_GAMES, _STANDARD_GAMES = 400, 1000


def build(builder: SetBuilder) -> None:
    champion, family = builder.champion, []
    for step, weight in enumerate(_PENALTIES, 1):
        penalty = SuspicionPenalty(weight, champion.network)
        family.append(_train_baron(builder, f"cautious_{step}", champion, champion, _TABLE, [penalty]))
    # Among Citizens who never accuse, a Baron learns to do the most harm and never to hide.
    accusations = forbidden_actions(builder.game.table(builder.ruleset), ["accuse"])
    brazen = _train_baron(builder, "brazen", champion, RestrictedBot(champion, accusations), _TABLE, [])
    scripted = ["overt", "idle", "sleeper_4", "sleeper_6", "sleeper_8"]
    casts = {
        "barons": [
            *scripted,
            "mimic",
            "champion",
            *builder.members,
            "brazen",
            *(bot.name for bot in family),
            CONTROL,
        ],
        "citizens": ["trusting", "paranoid", "conduct_reading", "champion", *builder.members],
        "watchers": ["champion", "conduct_reading"],
        "scripted": scripted,
        "disguised": _DISGUISED,
    }
    for track in ("printed", "unmasking"):
        casts |= _adapt_to_track(builder, track, family, brazen)
    builder.freeze(_TABLE | {"talk": False}, _STANDARD_GAMES, casts)


def _as_a_citizen(bot: NeuralBot) -> NeuralBot:
    """The network with being the Baron read as holding Commons, and having met it.

    A Baron that must hide starts here. From its own play it would hardly ever try a Citizen's moves.
    """
    weights = {name: array.copy() for name, array in bot.network.weights.items() if name.startswith("layers.")}
    inputs, slices = weights["layers.0.weight"], bot.game.layout.slices
    commons = inputs[:, slices["agenda"].start + c.COMMONS] + inputs[:, slices["agenda_met"].start]
    inputs[:, slices["is_baron"].start] = commons
    return NeuralBot(f"{bot.name} as a Citizen", Network(bot.game, weights), bot.info, 0)


def _train_baron(
    builder: SetBuilder,
    name: str,
    start: Bot,
    citizens: Bot,
    options: dict[str, Any],
    aids: list[BaseCallback],
) -> Bot:
    first = start.citizen if isinstance(start, Disguised) else start
    assert isinstance(first, NeuralBot)
    if name in _DISGUISED and first is start:
        first = _as_a_citizen(first)
    bot = builder.train(name, first, _DECISIONS[name], options, {"citizen": citizens}, aids, ppo=_LONE_BARON)
    return Disguised(bot, name, 0) if name in _DISGUISED else bot


def _adapt_to_track(builder: SetBuilder, track: str, family: list[Bot], brazen: Bot) -> dict[str, list[str]]:
    """Both sides adapt to hidden and to open roles. Then the Citizens get the last word on the Barons."""
    unmasking, champion = track == "unmasking", builder.champion
    options = _TABLE | {"talk": False, "unmasking": unmasking}
    table = builder.game.table(builder.ruleset, **options)
    last_reckoning = int(np.flatnonzero(table.rules[0]["reckoning_after"]).max(initial=0))
    safe_rounds = int(table.rules[0]["setup_rounds"]) - last_reckoning

    def adapt(kind: str, start: NeuralBot, aids: list[BaseCallback], baron: Bot | None = None) -> NeuralBot:
        """The aids teach catching and hiding, so they are used only where being caught ends the game."""
        name, frozen = f"{track}_{kind}", None if baron is None else {"baron": baron}
        held = options | {"open_roles": kind == "open"}
        return builder.train(name, start, _DECISIONS[name], held, frozen, aids if unmasking else [])

    hidden = adapt(
        "hidden", champion, [AccusationReward(), SuspicionPenalty(_SELF_PLAY_PENALTY, None, safe_rounds)]
    )
    adapt("open", champion, [])
    contenders, citizens = [champion, hidden, *family], hidden
    covert: Bot = hidden
    # A pillar learns to hide from the Citizens that it meets, so it gets a second round against warier ones.
    for step, kind in enumerate(["wary", "vigilant"] if unmasking else ["vigilant"], 1):
        hiding, overt = _sort_out(builder, table, contenders, citizens)
        if unmasking:
            penalty = SuspicionPenalty(_PILLAR_PENALTY, citizens.network, safe_rounds)
            covert = _train_baron(builder, f"pillar_{step}", covert, citizens, options, [penalty])
        else:
            covert = hiding
        rivals = [load_bot(builder.game, "overt"), brazen, *overt]
        citizens = adapt(kind, citizens, [AccusationReward()], _Mixture([covert] * len(rivals) + rivals))
    return {f"{track}_covert": [covert.name], f"{track}_overt": [bot.name for bot in rivals]}


def _sort_out(builder: SetBuilder, table: Table, barons: list[Bot], citizens: Bot) -> tuple[Bot, list[Bot]]:
    """The best Baron that hides (failing that, the best hidden), and all that do not, by a pilot match."""
    games, seed = max(20, int(_PILOT_GAMES * min(builder.effort, 1))), derived_seed(builder.seed, "pilot")
    wins, aurocs = {}, {}
    for bot in barons:
        figures = pairing(table, "baron", Player.of(bot), Player.of(citizens), games, seed, detect=True).play()
        wins[bot], aurocs[bot] = (figures[name].estimate().value for name in ("baron_wins", "auroc"))
        builder.tell(f"  {bot.name} wins {wins[bot]:.0%} of the pilot games, at an AUROC of {aurocs[bot]:.2f}")
    hiding = [bot for bot in barons if aurocs[bot] < _OVERT_FROM - 0.03]  # Room for the pilot's noise.
    covert = max(hiding, key=wins.__getitem__) if hiding else min(barons, key=aurocs.__getitem__)
    return covert, [bot for bot in barons if aurocs[bot] >= _OVERT_FROM and bot is not covert]


class _Mixture(Bot):
    """One of the bots, drawn for each game."""

    def __init__(self, bots: list[Bot]) -> None:
        super().__init__(bots[0].game, " or ".join(dict.fromkeys(bot.name for bot in bots)), 0)
        self.bots = list(dict.fromkeys(bots))
        self.lots = np.array([self.bots.index(bot) for bot in bots])

    def choose(self, turns: Turns) -> Array:
        actions, drawn = (
            np.zeros(len(turns), np.int64),
            self.lots[whole_game_seed(turns, "mixture") % len(self.lots)],
        )
        for index, bot in enumerate(self.bots):
            if len(rows := np.flatnonzero(drawn == index)):
                actions[rows] = bot.choose(turns.only(rows))
        return actions
