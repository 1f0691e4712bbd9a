"""Common Ground, described for the code that serves every game."""

from commonground.envs.common_ground.actions import ACTIONS
from commonground.envs.common_ground.choices import legal
from commonground.envs.common_ground.coaching import COACHING
from commonground.envs.common_ground.constants import ROLES
from commonground.envs.common_ground.dealing import deal, imagine
from commonground.envs.common_ground.history import describe_event
from commonground.envs.common_ground.observation import LAYOUT, observe
from commonground.envs.common_ground.options import CommonGroundOptions
from commonground.envs.common_ground.records import State
from commonground.envs.common_ground.rounds import play
from commonground.envs.common_ground.ruleset import CommonGroundRuleset
from commonground.envs.common_ground.view import write_result, write_view
from commonground.envs.core.drivers import Engine
from commonground.envs.core.game import Game, on_first_use

GAME = Game(
    name="common-ground",
    title="Common Ground",
    env_name="common_ground_v0",
    roles=ROLES,
    seat_counts=range(2, 7),
    options=CommonGroundOptions,
    ruleset=CommonGroundRuleset,
    engine=Engine(State, LAYOUT, deal, play, legal, observe, imagine),
    action_parts=[action.parts() for action in ACTIONS],
    coaching=COACHING,
    write_view=write_view,
    read_view=on_first_use(f"{__package__}.view_reading:read_view"),
    write_result=write_result,
    describe_event=describe_event,
    draw_text=on_first_use(f"{__package__}.text:draw_text"),
    draw_picture=on_first_use(f"{__package__}.picture:draw_picture"),
)
