"""Built-in Common Ground bots. Each can be dealt either role, so each has a Citizen and a Baron style."""

from math import inf
from pathlib import Path

from commonground.agents.bot import Bot
from commonground.agents.games.common_ground.disguise import Disguised, Mimic
from commonground.agents.games.common_ground.of_skill import OfSkill
from commonground.agents.games.common_ground.strategy import COOPERATOR, FREE_RIDER, IDLE, Style, decide
from commonground.agents.loading import DEFAULT_BOT, BotFactory, load_bot
from commonground.agents.panel import CHAMPIONS, Panel, files_of
from commonground.agents.scripted import ScriptedBot
from commonground.envs.common_ground.rules.players import SKILLS
from commonground.envs.core.game import Game
from commonground.envs.core.records import blank

PANEL = Panel(files_of("common_ground", 4), champion=2, for_v0=CHAMPIONS / "common_ground_v0.safetensors")
WEB_TABLE = Path(__file__).parents[2] / "serving" / "static" / "common-ground.js"


def styled(
    citizen: int = COOPERATOR,
    turns_in: int = 7,
    wariness: float = 2.5,
    compares: bool = False,
    all_in: bool = False,
) -> BotFactory:
    def make(game: Game, name: str, seed: int | None) -> Bot:
        style = blank(Style)
        style[0] = (citizen, turns_in, wariness, compares, all_in)
        return ScriptedBot(game, name, decide, style, seed)

    return make


def around(bot: str, wrapper: type[Disguised | OfSkill]) -> BotFactory:
    return lambda game, name, seed: wrapper(load_bot(game, bot, seed), name, seed)


BOTS: dict[str, BotFactory] = {
    "cooperator": styled(),
    "free_rider": styled(FREE_RIDER),
    "trusting": styled(wariness=inf),
    "paranoid": styled(wariness=-inf, all_in=True),
    "conduct_reading": styled(wariness=2.0, compares=True),
    "overt": styled(turns_in=1),
    "idle": styled(IDLE),
    "sleeper": styled(),
    **{f"sleeper_{turns_in}": styled(turns_in=turns_in) for turns_in in range(2, 10)},
    "control": around(DEFAULT_BOT, Disguised),
    "mimic": around(DEFAULT_BOT, Mimic),
    **dict.fromkeys(SKILLS, around(DEFAULT_BOT, OfSkill)),
}
