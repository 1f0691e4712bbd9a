"""A trained bot that plays at one skill, whatever its seat was dealt."""

from dataclasses import replace

from commonground.agents.bot import Bot, Turns, check_skill
from commonground.envs.common_ground.rules.players import EXPERT, SKILLS
from commonground.envs.core.game import Position, Table, View
from commonground.envs.core.records import Array


class OfSkill(Bot):
    """Its ambition is still the seat's."""

    def __init__(self, bot: Bot, skill: str, seed: int | None = None) -> None:
        super().__init__(bot.game, skill, seed)
        self.bot = bot
        self.inexperience = EXPERT - SKILLS.index(skill)

    def sees(self, table: Table) -> Table:
        return self.bot.sees(table)

    def delegate(self, position: Position) -> tuple[Bot, Position]:
        private = position.private.copy()
        private["inexperience"] = self.inexperience
        return self.bot.delegate(position._replace(private=private, skill=self.name * (self.inexperience > 0)))

    def choose(self, turns: Turns) -> Array:
        check_skill(self.bot, self.name if self.inexperience else "")
        turns = turns.at_table(self.sees(turns.table))
        public, private = turns.known[0], turns.known[1].copy()
        private["inexperience"] = self.inexperience
        observations = turns.table.look(public, private, turns.seats)[0]
        return self.bot.choose(replace(turns, observations=observations, fetch_known=lambda: (public, private)))

    def beliefs(self, view: View) -> dict[str, object]:
        own = view.get("type") or {}
        return self.bot.beliefs(view | {"type": own | {"skill": SKILLS[EXPERT - self.inexperience]}})
