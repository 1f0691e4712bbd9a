"""A whole game in another package, with only what every game must have. docs/development.md explains it."""

from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import BaseModel, Field

from commonground.envs import Game, Options, Position, Ruleset, Section, TrainingHints
from commonground.envs.core.drivers import Engine
from commonground.envs.core.errors import validated
from commonground.envs.core.records import MAX_SEATS, NOBODY, blank
from commonground.envs.core.views import check_legal, refusal, table_for

from . import rules as r


class DykeValues(Section):
    rounds: int = Field(ge=1, le=10)
    height: int = Field(ge=1, le=50)
    effort: int = Field(ge=0, le=30)


class DykeRuleset(Ruleset):
    default_file: ClassVar[Path] = Path(__file__).with_name("default.toml")
    seat_counts: ClassVar[range] = range(3, 6)

    game: Literal["dyke"]
    dyke: DykeValues

    def pack(self):
        packed = blank(r.Rules)
        packed[0] = (self.dyke.rounds, self.dyke.height, self.dyke.effort)
        return packed

    def name_actions(self):
        return r.ACTIONS


class DykeOptions(Options):
    players: int = Field(4, ge=3, le=5, description="Seats at the table.")

    def pack(self, ruleset):
        setup = blank(r.Setup)
        setup["players"] = self.players
        return setup


class View(BaseModel):
    game: Literal["dyke"]
    version: Literal[1]
    options: DykeOptions
    rules: dict[str, Any] = {}
    seat: int = Field(ge=0)
    role: Literal["villager", "mole"]
    turns: int = Field(ge=0, le=50)
    worked: list[Annotated[int, Field(ge=0, le=10)]]
    legal: list[str]


def write_result(table, public):
    return {"height": int(public.height), "held": bool(public.height >= table.ruleset.dyke.height)}


def write_view(table, public, private, seat, legal):
    return {
        "game": "dyke",
        "version": 1,
        "options": table.options.model_dump(),
        "rules": table.ruleset.changes(),
        "seat": seat,
        "role": None if private is None else r.ROLES[private.role],
        "turns": int(public.turns),
        "worked": public.worked[: table.players].tolist(),
        "legal": legal,
        "result": write_result(table, public) if public.to_act == NOBODY else None,
    }


def read_view(given):
    view = validated(View, given, "view")
    table = table_for(GAME, view.options, view.rules)
    if len(view.worked) != table.players or view.seat >= table.players:
        raise refusal("seat", f"the table has {table.players} seats.")
    public, private = blank(r.Public), blank(r.Private)
    public["setup"], public["turns"], public["worked"][0, : table.players] = (
        table.setup,
        view.turns,
        view.worked,
    )
    public["to_act"] = (
        view.turns % table.players if view.turns < table.ruleset.dyke.rounds * table.players else NOBODY
    )
    private["role"] = r.ROLES.index(view.role)
    position = Position(table, public, private, view.seat)
    check_legal(position, view.legal)
    return position


def wins(rules, states):
    held = (states["public"]["height"] >= rules["height"])[:, None]
    seated = np.arange(MAX_SEATS) < states["public"]["setup"]["players"][:, None]
    return 1.0 * ((held != (states["private"]["role"] == r.MOLE)) & seated)


def draw_text(view, secrets):
    ending = view["result"] and f"The dyke {'held' if view['result']['held'] else 'broke'}."
    return f"You are the {view['role']}. Days worked: {view['worked']}. {ending or ''}"


GAME = Game(
    name="dyke",
    title="The Dyke",
    env_name="dyke_v0",
    roles=r.ROLES,
    seat_counts=DykeRuleset.seat_counts,
    options=DykeOptions,
    ruleset=DykeRuleset,
    engine=Engine(r.State, r.LAYOUT, r.deal, r.play, r.legal, r.observe, r.imagine),
    action_parts=[(action,) for action in r.ACTIONS],
    hints=TrainingHints(wins),
    write_view=write_view,
    read_view=read_view,
    write_result=write_result,
    describe_event=lambda table, event: f"player_{event.seat} chooses to {r.ACTIONS[event.what]}.",
    draw_text=draw_text,
)
