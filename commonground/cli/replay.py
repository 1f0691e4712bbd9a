"""`commonground replay`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from commonground.cli.app import app, print_json
from commonground.cli.flags import AsJson
from commonground.cli.play import prompt
from commonground.envs.core import aec
from commonground.envs.core.errors import InputError
from commonground.envs.core.replays import Remark, read_record
from commonground.envs.registry import find_game

_HELP = "Enter: the next move. Also: back, a move's number, end, seat N, all (every secret), quit."


@app.command()
def replay(
    named: Annotated[
        list[str], typer.Argument(metavar="[GAME] RECORD", help="A saved game, which names its own game.")
    ],
    seat: Annotated[int | None, typer.Option(help="See only what this seat saw. Default: everything.")] = None,
    move: Annotated[int | None, typer.Option(help="Stop after this many moves.")] = None,
    step: Annotated[
        bool | None, typer.Option(help="Wait after each move. Default: at a terminal.", show_default=False)
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Step through a saved game from any seat's view, checking it against the rules."""
    from commonground.agents.serving.session import checked_seat

    *games, file = named
    record = (stored := read_record(Path(file))).model_dump()
    if len(games) > 1 or any(find_game(game).name != find_game(record["game"]).name for game in games):
        raise InputError(f"{file} is a game of {record['game']}; give that name or none, and one record.")
    env = aec.replay(record, move, "ansi")
    if seat is not None:
        checked_seat(env.table, seat)
    if as_json:
        agents = env.possible_agents if seat is None else [env.possible_agents[seat]]
        views = [env.view(agent) for agent in agents]
        print_json(
            {"moves": len(env.record()["moves"]), "history": _history(env, stored.talk, seat), "views": views}
        )
    elif sys.stdin.isatty() and sys.stdout.isatty() if step is None else step:
        _step_through(record, stored.talk, seat, move or 0)
    else:
        print(*_history(env, stored.talk, seat), "", _board(env, seat), sep="\n")


def _step_through(record: dict[str, Any], talk: list[Remark], seat: int | None, move: int) -> None:
    last = len(record["moves"])
    print(_HELP)
    while True:
        env = aec.replay(record, move, "ansi")
        told = len(_history(aec.replay(record, move - 1), talk, seat)) if move else 0
        print("", _board(env, seat), "", *_history(env, talk, seat)[told:], sep="\n")
        match prompt(f"move {move} of {last}> ").split():
            case ["quit" | "q"]:
                return
            case [] | ["next" | "n"]:
                if move == last:
                    return
                move += 1
            case ["back" | "b"]:
                move = max(0, move - 1)
            case ["end"]:
                move = last
            case ["all"]:
                seat = None
            case ["seat", number] if number in map(str, range(env.table.players)):
                seat = int(number)
            case [number] if number in map(str, range(last + 1)):
                move = int(number)
            case _:
                print(_HELP)


def _board(env: aec.GameEnv, seat: int | None) -> str:
    return str(env.render(None if seat is None else env.possible_agents[seat]))


def _history(env: aec.GameEnv, talk: list[Remark], seat: int | None) -> list[str]:
    from commonground.agents.speech import recalled

    return [event["text"] for event in recalled(env, talk).events(env.table, 0, seat)]
