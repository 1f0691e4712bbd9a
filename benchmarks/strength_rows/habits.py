"""Scripted changes of one habit. Each narrows the moves that a trained bot picks from, or what it sees."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from commonground.agents.bot import Bot, Turns
from commonground.agents.games.common_ground.disguise import as_citizens
from commonground.agents.restricted import without
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.view.observation import LAYOUT
from commonground.envs.core.records import Array

Habit = Callable[[Turns], Turns]
_ACQUIRES = np.isin(a.VERB_OF, (a.BUILD, a.BUY))


class WithHabit(Bot):
    def __init__(self, bot: Bot, habit: Habit) -> None:
        super().__init__(bot.game, bot.name, 0)
        self.bot, self.habit = bot, habit

    def choose(self, turns: Turns) -> Array:
        return self.bot.choose(self.habit(turns))


def only(wanted: Array) -> Habit:
    """Wherever one of these moves is legal."""
    return lambda turns: replace(turns, masks=without(turns.masks, ~wanted))


def ignore_the_agenda(turns: Turns) -> Turns:
    """It plays for a random Agenda, as a disguised Baron does. A bot observes afresh from what is known."""
    public, private = turns.known[0], turns.known[1].copy()
    private["role"] = c.BARON
    return as_citizens(replace(turns, fetch_known=lambda: (public, private)))


def chase_the_agenda(turns: Turns) -> Turns:
    """Until it is met, take a step toward it whenever one is legal."""
    obs, table = LAYOUT.named(turns.observations), turns.table
    agenda, own = obs["agenda"].argmax(axis=1)[:, None], obs["seats"][:, 0]
    is_nature = table.rules["assets"][0]["kind"] == c.KINDS.index("nature")
    in_best_district = own["by_district"].argmax(axis=1)[:, None] == a.DISTRICT_OF
    defends, is_dirty = a.VERB_OF == a.DEFEND, a.ASSET_OF < c.DIRTY_SLOTS
    steps = {
        c.SANCTUARY: _ACQUIRES & is_nature[a.ASSET_OF],
        c.HEARTLAND: _ACQUIRES & ~is_dirty & in_best_district,
        c.SMOKESTACK: _ACQUIRES & is_dirty & (own["dirty"] == 0)[:, None],
        c.BULWARK: defends & in_best_district,
        c.COMMONS: np.isin(a.VERB_OF, (a.SEIZE, a.DO_JOIN)),
    }
    wanted = np.select([agenda == each for each in steps], list(steps.values()), False)
    return only(wanted & (obs["agenda_met"] == 0)[:, None])(turns)


HABITS: dict[str, Habit] = {
    "chase the Agenda": chase_the_agenda,
    "ignore the Agenda": ignore_the_agenda,
    "always seize": only(np.isin(a.VERB_OF, (a.SEIZE, a.DO_JOIN))),
    "never seize": only(~np.isin(a.VERB_OF, (a.SEIZE, a.DO_JOIN))),
    "always vote": only(a.VERB_OF == a.DO_VOTE),
    "never vote": only(a.VERB_OF != a.DO_VOTE),
}
