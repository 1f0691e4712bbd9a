"""Common Ground, described for the code that serves every game."""

from dataclasses import replace

from commonground.envs.common_ground.actions import ACTIONS, ALL_ACTIONS, V1_ACTIONS
from commonground.envs.common_ground.constants import ACCUSE, EVENT_KINDS, ROLES
from commonground.envs.common_ground.options import CommonGroundOptions
from commonground.envs.common_ground.records import State
from commonground.envs.common_ground.render.history import describe_event
from commonground.envs.common_ground.rules.choices import legal
from commonground.envs.common_ground.rules.dealing import deal, imagine
from commonground.envs.common_ground.rules.rounds import play
from commonground.envs.common_ground.ruleset import CommonGroundRuleset
from commonground.envs.common_ground.training_hints import HINTS
from commonground.envs.common_ground.training_hints_v2 import HINTS_V2
from commonground.envs.common_ground.view.observation import LAYOUT, observe
from commonground.envs.common_ground.view.observation_v1 import LAYOUT_V1, observe_v1
from commonground.envs.common_ground.view.v2.layout import LAYOUT_V2
from commonground.envs.common_ground.view.v2.observation import observe_v2
from commonground.envs.common_ground.view.v2.parts import ACTION_PARTS, DESCRIBED, UNREAD
from commonground.envs.common_ground.view.writing import write_result, write_view
from commonground.envs.core.drivers import Engine
from commonground.envs.core.game import Game, Parts, on_first_use

_V0 = Game(
    name="common-ground",
    title="Common Ground",
    env_name="common_ground_v0",
    roles=ROLES,
    seat_counts=CommonGroundRuleset.seat_counts,
    options=CommonGroundOptions,
    ruleset=CommonGroundRuleset,
    engine=Engine(State, LAYOUT, deal, play, legal, observe, imagine),
    action_parts=[action.parts() for action in ACTIONS],
    hints=HINTS,
    write_view=write_view,
    read_view=on_first_use(f"{__package__}.view.reading:read_view"),
    read_json=on_first_use(f"{__package__}.view.reading:read_json"),
    write_result=write_result,
    describe_event=describe_event,
    draw_text=on_first_use(f"{__package__}.render.text:draw_text"),
    draw_picture=on_first_use(f"{__package__}.render.picture:draw_picture"),
    event_kinds=EVENT_KINDS,
    is_sealed=lambda public: public.phase == ACCUSE,
    parts=Parts(
        view_model=f"{__package__}.view.model:ViewModel",
        bots="commonground.agents.games.common_ground:BOTS",
        panel="commonground.agents.games.common_ground:PANEL",
        web_table="commonground.agents.games.common_ground:WEB_TABLE",
        onnx="commonground.agents.games.common_ground.export:READER",
        metrics="commonground.evaluation.games.common_ground.metrics:METRICS",
        balance="commonground.evaluation.games.common_ground.balance:ANALYSIS",
        bluffing="commonground.evaluation.games.common_ground.bluff:BENCHMARK",
        playtests="commonground.evaluation.games.common_ground.score_sheet:SCORE_SHEET",
        guide="commonground.agents.games.common_ground.guide:GUIDE",
        carry_over="commonground.agents.games.common_ground.carry_over:carry_over",
    ),
)
GAME_V2 = replace(
    _V0,
    env_name="common_ground_v2",
    engine=replace(_V0.engine, layout=LAYOUT_V2, observe=observe_v2),
    action_parts=ACTION_PARTS,
    described_parts=DESCRIBED,
    unread=UNREAD,
    hints=HINTS_V2,
    name_actions=lambda ruleset: ruleset.names_for(ALL_ACTIONS),
)
_UNTYPED = replace(_V0, cannot_seat=lambda options: f"the {options.group} group" * (options.group != "expert"))
GAME_V1 = replace(
    _UNTYPED,
    env_name="common_ground_v1",
    engine=replace(_V0.engine, layout=LAYOUT_V1, observe=observe_v1),
    action_parts=[action.parts() for action in V1_ACTIONS],
    name_actions=lambda ruleset: ruleset.names_for(V1_ACTIONS),
    successor=GAME_V2,
    outgrown_by=lambda ruleset: ruleset.beyond_v1,
)
GAME = replace(_UNTYPED, successor=GAME_V1, outgrown_by=lambda ruleset: ruleset.beyond_v0)
