"""One server, and one box whose values differ with the table's size."""

import asyncio

from commonground.agents.serving.answers import Answer, answer
from commonground.agents.serving.roster import Roster
from tests.agents.serving.positions import untrained
from tests.envs.tables import started


def test_views_of_several_sizes_that_arrive_together_are_answered_as_if_alone():
    bot, roster = untrained("common-ground"), Roster()
    box = {"by_seats": {"3": {"assets": {"solar_farm": {"cost": 1}}}}}
    envs = [started(bot.game.table(box, players=players), 1) for players in (3, 4)]
    positions = [bot.game.read_view(env.view(env.agent_selection)) for env in envs]
    fitted_to, network_at = [], bot.network_at
    bot.network_at = lambda table: (fitted_to.append(table.players), network_at(table))[1]

    async def together():
        return await asyncio.gather(*(roster.answer(bot, each, 1, 1.0) for each in positions))

    answers = asyncio.run(together())
    assert sorted(set(fitted_to)) == [3, 4]
    assert [Answer(**each) for each in answers] == [answer(bot, each, 1) for each in positions]
