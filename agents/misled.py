"""A bot that is shown another box than the one in play."""

from commonground.agents.bot import Bot, Turns
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array


class MisledBot(Bot):
    """The two boxes must differ only in what things score, so that the same moves are legal in both."""

    def __init__(self, bot: Bot, shown: Table) -> None:
        super().__init__(bot.game, bot.name, 0)
        self.bot = bot
        self.shown = shown

    def sees(self, table: Table) -> Table:
        return self.bot.sees(self.shown)

    def choose(self, turns: Turns) -> Array:
        return self.bot.choose(turns)
