"""The Tragedy of the Commons, described for the code that serves every game."""

from commonground.envs.core.drivers import Engine
from commonground.envs.core.game import Game, Parts, on_first_use
from commonground.envs.tragedy.constants import ACTIONS, EVENT_KINDS, PASS, ROLES
from commonground.envs.tragedy.dealing import deal, imagine
from commonground.envs.tragedy.history import describe_event
from commonground.envs.tragedy.observation import LAYOUT, observe
from commonground.envs.tragedy.options import TragedyOptions
from commonground.envs.tragedy.records import State
from commonground.envs.tragedy.rounds import legal, play
from commonground.envs.tragedy.ruleset import TragedyRuleset
from commonground.envs.tragedy.training_hints import HINTS
from commonground.envs.tragedy.view import write_result, write_view

GAME = Game(
    name="tragedy",
    title="The Tragedy of the Commons",
    env_name="tragedy_v0",
    roles=ROLES,
    seat_counts=TragedyRuleset.seat_counts,
    options=TragedyOptions,
    ruleset=TragedyRuleset,
    engine=Engine(State, LAYOUT, deal, play, legal, observe, imagine),
    action_parts=[(action,) for action in ACTIONS],
    hints=HINTS,
    write_view=write_view,
    read_view=on_first_use(f"{__package__}.view_reading:read_view"),
    read_json=on_first_use(f"{__package__}.view_reading:read_json"),
    write_result=write_result,
    describe_event=describe_event,
    draw_text=on_first_use(f"{__package__}.text:draw_text"),
    draw_picture=on_first_use(f"{__package__}.picture:draw_picture"),
    event_kinds=EVENT_KINDS,
    no_op=PASS,
    parts=Parts(
        view_model=f"{__package__}.view_model:ViewModel",
        bots="commonground.agents.games.tragedy:BOTS",
        panel="commonground.agents.games.tragedy:PANEL",
        web_table="commonground.agents.games.tragedy:WEB_TABLE",
        onnx="commonground.agents.games.tragedy.export:READER",
        metrics="commonground.evaluation.games.tragedy.metrics:METRICS",
        balance="commonground.evaluation.games.tragedy.balance:ANALYSIS",
        bluffing="commonground.evaluation.games.tragedy.bluff:BENCHMARK",
        exact="commonground.evaluation.exact",
        playtests="commonground.evaluation.games.tragedy.score_sheet:SCORE_SHEET",
        guide="commonground.agents.games.tragedy.guide:GUIDE",
    ),
)
