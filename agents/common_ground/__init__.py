"""Scripted Common Ground bots. Each can be dealt either role, so each names a Citizen and a Baron style."""

from commonground.agents.bot import Bot
from commonground.agents.common_ground.strategy import COOPERATOR, FREE_RIDER, IDLE, Style, decide
from commonground.agents.loading import BotFactory
from commonground.agents.scripted import ScriptedBot
from commonground.envs.core.game import Game
from commonground.envs.core.records import blank


def styled(citizen: int = COOPERATOR, turns_in: int = 7, wariness: float = 2.5) -> BotFactory:
    def make(game: Game, name: str, seed: int | None) -> Bot:
        style = blank(Style)
        style[0] = (citizen, turns_in, wariness)
        return ScriptedBot(game, name, decide, style, seed)

    return make


BOTS: dict[str, BotFactory] = {
    "cooperator": styled(),
    "free_rider": styled(FREE_RIDER),
    "overt": styled(turns_in=1),
    "sleeper": styled(),
    "idle": styled(IDLE),
}
