"""Everything that picks a move, and the match runner. Nothing here imports torch."""

from commonground.agents.bot import Bot
from commonground.agents.gym_env import register_envs as _register_envs
from commonground.agents.lineup import Lineup
from commonground.agents.loading import bot_names, load_bot, panel_names
from commonground.agents.match import Played, play_games
from commonground.agents.panel import Panel
from commonground.agents.text_bot import TextBot

__all__ = ["Bot", "Lineup", "Panel", "Played", "TextBot", "bot_names", "load_bot", "panel_names", "play_games"]

_register_envs()
