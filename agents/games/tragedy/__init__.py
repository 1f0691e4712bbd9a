"""Scripted bots for The Tragedy of the Commons, and the perfect solo player."""

from pathlib import Path

from commonground.agents.bot import Bot
from commonground.agents.games.tragedy.counting import BY_RECORD
from commonground.agents.games.tragedy.optimal import OptimalBot
from commonground.agents.games.tragedy.strategy import BLUFFING, HONEST, SILENT, Style, decide
from commonground.agents.loading import BotFactory
from commonground.agents.panel import Panel, files_of
from commonground.agents.scripted import ScriptedBot
from commonground.envs.core.game import Game
from commonground.envs.core.records import blank

PANEL = Panel(files_of("tragedy", 4), champion=1)
WEB_TABLE = Path(__file__).parents[2] / "serving" / "static" / "tragedy.js"


def styled(counts: bool = True, speech: int = SILENT, trust: float = BY_RECORD) -> BotFactory:
    def make(game: Game, name: str, seed: int | None) -> Bot:
        style = blank(Style)
        style[0] = (counts, speech, trust)
        return ScriptedBot(game, name, decide, style, seed)

    return make


# Without table talk, all from "counter" to "sceptical" play alike.
BOTS: dict[str, BotFactory] = {
    "private_first": styled(counts=False),
    "counter": styled(),
    "honest": styled(speech=HONEST),
    "bluffer": styled(speech=BLUFFING),
    "credulous": styled(trust=1.0),
    "sceptical": styled(trust=0.0),
    "optimal": OptimalBot,
}
