"""`commonground play`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from commonground.cli.app import app, notice, print_table
from commonground.cli.flags import BaronBot, Bots, CitizenBot, Request, with_game_flags
from commonground.cli.model_flags import with_model_flags
from commonground.envs.core.chance import bots_seed
from commonground.envs.core.errors import InputError, suggestion

if TYPE_CHECKING:
    from commonground.agents.serving.session import Session

RECORDS = Path("games")
_HELP = "Type a move, the start of its words, or its number in `moves`. Also: rules, hint, board, log, quit."
_HINTS_SHOWN = 3


@app.command()
@with_model_flags(matches=False)
@with_game_flags
def play(
    request: Request,
    bots: Bots = "champion",
    citizens: CitizenBot = None,
    baron: BaronBot = None,
    seat: Annotated[int, typer.Option(help="Your seat, from 0.")] = 0,
    role: Annotated[str | None, typer.Option(help="Deal until you have this role: citizen or baron.")] = None,
    seed: Annotated[int | None, typer.Option(help="Makes the deal and the bots repeatable.")] = None,
    out: Annotated[
        Path | None, typer.Option(help=f"The record to write. Default: a new file in {RECORDS}/.")
    ] = None,
    resume: Annotated[Path | None, typer.Option(help="Go on with this record, under its own options.")] = None,
) -> None:
    """Play against bots in the terminal. The game is saved after every move."""
    from commonground.agents import Lineup, bot_names, load_bot
    from commonground.agents.bot import ByRole
    from commonground.agents.serving.session import Session, record_path
    from commonground.envs import replay

    game = request.game
    others = ByRole(game, bots, Lineup(game, bots, citizen=citizens, baron=baron).load(bots_seed(seed)))
    adviser = load_bot(game) if "champion" in bot_names(game) else None
    if resume is None:
        session = Session.dealt(request.table(), seat, others, adviser, seed, role and role.strip().lower())
    elif request.options or request.ruleset_given or role or seed is not None:
        raise InputError("A resumed game keeps its own options, ruleset, roles and seed, so give none.")
    elif (env := replay(resume)).table.game.name != game.name:
        raise InputError(f"{resume} is a game of {env.table.game.name}, not of {game.name}.")
    else:
        session = Session(env, seat, others, adviser)
    record = out or resume or record_path(RECORDS, session.env.table)
    session.env.save(record)
    print(_HELP)
    try:
        _play_on(session, record)
    finally:
        session.env.save(record)
        again = f"commonground play {game.name} --seat {seat} --resume"
        notice(f"Saved. To {'review it: commonground replay' if session.over else 'go on: ' + again} {record}")


def _play_on(session: "Session", record: Path) -> None:
    told = 0
    while True:
        session.let_the_bots_play()
        session.env.save(record)
        history = session.history()
        print("", *history[told:], "", _board(session), sep="\n")
        told = len(history)
        if session.over:
            headline, reasons = session.guide.ending(session.env.table, session.view())
            print("", headline, *reasons, sep="\n")
            _print_suspicions(session.suspicions(), session.view()["result"])
            return
        if (move := _ask(session)) is None:
            return
        session.play(move)


def _board(session: "Session") -> str:
    return session.env.table.game.draw_text(session.view(), [])


def _ask(session: "Session") -> str | None:
    """A legal move, or None to stop."""
    legal = session.view()["legal"]
    commands = {
        "": lambda: _HELP,
        "help": lambda: _HELP,
        "moves": lambda: _moves(session),
        "rules": lambda: _rules(session),
        "hint": lambda: _hint(session),
        "board": lambda: _board(session),
        "log": lambda: "\n".join(session.history()),
    }
    while (typed := prompt(f"{_short_list(legal)}> ")) not in ("quit", "q"):
        if typed in commands:
            print(commands[typed]())
        elif len(moves := moves_meant(typed, legal)) == 1:
            return moves[0]
        elif moves:
            print(f"That could be: {', '.join(moves)}.")
        else:
            print(f"{typed!r:.60} is not a legal move.{suggestion(typed, legal)} `moves` lists them.")
    return None


def prompt(text: str) -> str:
    """What was typed, in lower case. The end of the input reads as "quit"."""
    try:
        return input(text).lstrip("\ufeff").strip().lower()
    except (EOFError, KeyboardInterrupt):
        print()
        return "quit"


def moves_meant(typed: str, legal: list[str]) -> list[str]:
    """ "b sol d" and "Build Solar Farm Delta" both mean "build solar_farm delta"."""
    if re.fullmatch(r"[0-9]{1,4}", typed):
        return legal[int(typed) - 1 : int(typed)]
    words = _words(typed)
    exact = [move for move in legal if _words(move) == words]
    return exact or [move for move in legal if words and _abbreviates(words, _words(move))]


def _words(text: str) -> list[str]:
    return re.sub(r"[_-]", " ", text).split()


def _abbreviates(typed: list[str], words: list[str]) -> bool:
    """The verb comes first; of the other words, any may be skipped."""
    rest = iter(words[1:])
    return words[0].startswith(typed[0]) and all(
        any(word.startswith(each) for word in rest) for each in typed[1:]
    )


def _short_list(legal: list[str]) -> str:
    return " / ".join(legal) + " " if len(legal) <= 4 else ""


def _moves(session: "Session") -> str:
    table, view = session.env.table, session.view()
    notes = {move: session.guide.move(table, view, move) for move in view["legal"]}
    lines = (f"{move:34} {note.effect} {note.warning}".rstrip() for move, note in notes.items())
    return "\n".join(f"{number:3}  {line}" for number, line in enumerate(lines, start=1))


def _rules(session: "Session") -> str:
    sections = session.guide.rules(session.env.table).items()
    return "\n\n".join("\n- ".join([heading, *lines]) for heading, lines in sections)


def _hint(session: "Session") -> str:
    hint = session.hint()
    if hint.probabilities is None:
        return f"The bot would play: {hint.action}."
    best = list(hint.probabilities.items())[:_HINTS_SHOWN]
    return f"The bot would play: {', '.join(f'{move} ({chance:.0%})' for move, chance in best)}."


def _print_suspicions(rounds: list[dict[str, Any]], result: dict[str, Any]) -> None:
    from commonground.agents.serving.session import likeliest

    def suspected(beliefs: dict[str, Any] | None) -> str:
        seat, chance = likeliest(beliefs) if beliefs else (None, None)
        return "-" if chance is None else f"{'nobody' if seat is None else f'player_{seat}'} {chance:.0%}"

    if rounds:
        print()
        header = [f"player_{seat} ({role})" for seat, role in enumerate(result["roles"])]
        rows = ([each["round"], *map(suspected, each["beliefs"])] for each in rounds)
        print_table("Whom each bot took for the Baron", ["round", *header], rows)
