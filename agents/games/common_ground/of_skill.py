"""A trained bot that plays at one skill, whatever its seat was dealt."""

from dataclasses import replace

from commonground.agents.bot import Bot, Turns
from commonground.envs.common_ground.rules.players import EXPERT, SKILLS
from commonground.envs.core.records import Array


class OfSkill(Bot):
    def __init__(self, bot: Bot, skill: str, seed: int | None = None) -> None:
        super().__init__(bot.game, skill, seed)
        self.bot = bot
        self.inexperience = EXPERT - SKILLS.index(skill)

    def choose(self, turns: Turns) -> Array:
        public, private = turns.known[0], turns.known[1].copy()
        private["inexperience"] = self.inexperience
        # No version before the bot's own shows a skill, so it looks again by itself.
        retold = replace(turns, fetch_known=lambda: (public, private))
        if turns.table.game is self.bot.game:
            retold.observations = turns.table.look(public, private, turns.seats)[0]
        return self.bot.choose(retold)
