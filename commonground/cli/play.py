"""`commonground play`."""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from commonground.cli.app import app, notice, print_table
from commonground.cli.flags import BaronBot, CitizenBot, Overwrite, Request, with_game_flags
from commonground.cli.model_flags import with_model_flags
from commonground.envs.core.chance import bots_seed
from commonground.envs.core.errors import InputError, suggestion
from commonground.envs.core.files import plain_name, write_atomically
from commonground.envs.core.game import Game
from commonground.envs.core.replays import Sitting, read_record

if TYPE_CHECKING:
    from commonground.agents.serving.session import Session

RECORDS = Path("games")
_HELP = "Type a move, the start of its words, or its number in `moves`. Also: rules, hint, board, log, quit."
_TO_SPEAK = "Type what you say, or press Enter to pass. Also: rules, board, log, quit."
_HINTS_SHOWN = 3
_SEARCH = re.compile(r"@\d+$")


@app.command()
@with_model_flags(matches=False)
@with_game_flags
def play(
    request: Request,
    bots: Annotated[
        str | None, typer.Option(help="The bot in every other seat.", show_default="champion")
    ] = None,
    citizens: CitizenBot = None,
    baron: BaronBot = None,
    seat: Annotated[int | None, typer.Option(help="Your seat, from 0.", show_default="0")] = None,
    role: Annotated[str | None, typer.Option(help="Deal until you have this role: citizen or baron.")] = None,
    seed: Annotated[int | None, typer.Option(help="Makes the deal and the bots repeatable.")] = None,
    out: Annotated[
        Path | None, typer.Option(help=f"The record to write. Default: a new file in {RECORDS}/.")
    ] = None,
    resume: Annotated[
        Path | None, typer.Option(help="Go on with this record, in its own seat and with its own bots.")
    ] = None,
    overwrite: Overwrite = False,
    discussion: int | None = None,
) -> None:
    """Play against bots in the terminal. The game is saved after every move."""
    from commonground.agents import Lineup, bot_names, load_bot
    from commonground.agents.bot import ByRole
    from commonground.agents.discussion import speaks
    from commonground.agents.serving.session import Session, record_path
    from commonground.envs import replay
    from commonground.outputs import check_new

    game, env, before, talk = request.game, None, None, []
    if resume is not None:
        if request.options or request.ruleset_given or role or seed is not None:
            raise InputError("A resumed game keeps its own options, ruleset, roles and seed, so give none.")
        if (env := replay(resume)).table.game.name != game.name:
            raise InputError(f"{resume} is a game of {env.table.game.name}, not of {game.name}.")
        before, talk = (stored := read_record(resume)).sitting, stored.talk
        seat = _own_seat(resume, before, seat)
        rounds = stored.discussion if discussion is None else discussion
    if out is not None and not (resume and out.exists() and out.samefile(resume)):
        check_new(out, overwrite)
    names = _bot_names(game, before, bots, {"citizen": citizens, "baron": baron})
    others = ByRole(game, names[game.roles[0]], Lineup(game, **names).load(bots_seed(seed)))
    if discussion and not speaks(others):
        raise InputError(
            "--discussion needs llm: bots in every role, since trained and scripted ones cannot speak."
        )
    adviser = load_bot(game) if "champion" in bot_names(game) else None
    if env is None:
        session = Session.dealt(
            request.table(), seat or 0, others, adviser, seed, role and role.strip().lower(), discussion or 0
        )
    else:
        session = Session(env, seat or 0, others, adviser, (), rounds, talk)
    record = out or resume or record_path(RECORDS, session.env.table)
    sitting = Sitting(
        seat=session.seat, bots={role: _from_anywhere(game, name) for role, name in names.items()}
    )
    is_only_shown = session.over and record == resume

    def save() -> None:
        if not is_only_shown:
            kept = session.record()
            kept |= {"version": max(kept["version"], 2), "sitting": sitting.model_dump()}
            # Until the end, its seed gives away every seat's secrets.
            write_atomically(record, json.dumps(kept, indent=1) + "\n", private=not session.over)

    save()
    print(_HELP)
    try:
        _play_on(session, save)
    finally:
        save()
        again = (
            "review it: commonground replay"
            if session.over
            else f"go on: commonground play {game.name} --resume"
        )
        notice(f"Saved. To {again} {record}")


def _own_seat(record: Path, before: Sitting | None, seat: int | None) -> int:
    """Never a guess, which would show another seat's secrets."""
    if before is None:
        if seat is None:
            raise InputError(
                f"{record} does not say which seat was yours. Give it as --seat, with your --bots."
            )
        return seat
    if seat not in (None, before.seat):
        raise InputError(f"Your seat in {record} is {before.seat}. Leave out --seat.")
    return before.seat


def _bot_names(
    game: Game, before: Sitting | None, bots: str | None, by_role: dict[str, str | None]
) -> dict[str, str]:
    """By role. Opening a record never runs code that it names, or calls a server."""
    names = {role: name for role, name in by_role.items() if name}
    for role in (role for role in game.roles if role not in names):
        names[role] = name = bots or (before.bots.get(role) if before else None) or "champion"
        if not (bots or _is_built_in(game, name) or (_is_path(name) and Path(name).is_absolute())):
            raise InputError(
                f"This game's {role} bot was {name!r:.200}, which is no built-in bot and no file here. "
                "To use it or another, name it with --bots, --citizens or --baron."
            )
    return dict(sorted(names.items()))


def _from_anywhere(game: Game, name: str) -> str:
    """A bot file's path must hold from whichever folder the game goes on in."""
    return str(Path(name).absolute()) if _is_path(name) and not _is_built_in(game, name) else name


def _is_built_in(game: Game, name: str) -> bool:
    from commonground.agents import bot_names

    return plain_name(_SEARCH.sub("", name)) in ("champion", *bot_names(game))


def _is_path(name: str) -> bool:
    return os.path.exists(_SEARCH.sub("", name))  # noqa: PTH110 (Path raises for an overlong name)


def _play_on(session: "Session", save: Callable[[], None]) -> None:
    told = 0
    while True:
        session.let_the_bots_play()
        save()
        history = session.history()
        floor = session.floor
        print("", *history[told:], *[] if floor and floor.turn > 1 else ["", _board(session)], sep="\n")
        told = len(history)
        if session.over:
            headline, reasons = session.guide.ending(session.env.table, session.view())
            print("", headline, *reasons, sep="\n")
            _print_suspicions(session.suspicions(), session.view()["result"])
            return
        if floor:
            if not _speak(session, floor.turn, floor.rounds):
                return
        elif (move := _ask(session)) is None:
            return
        else:
            session.play(move)


def _board(session: "Session") -> str:
    return session.env.table.game.draw_text(session.view() | ({"legal": []} if session.floor else {}), [])


def _speak(session: "Session", turn: int, rounds: int) -> bool:
    """False to stop."""
    commands = {"rules": _rules, "board": _board, "log": lambda session: "\n".join(session.history())}
    print(f"\nDiscussion, round {turn} of {rounds}. {_TO_SPEAK}")
    while (words := _typed("say> ")).lower() != "quit":
        if words.lower() in commands:
            print(commands[words.lower()](session))
            continue
        try:
            session.say("" if words.lower() == "pass" else words)
            return True
        except InputError as error:
            print(error)
    return False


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
    """What was typed, in lower case."""
    return _typed(text).lower()


def _typed(text: str) -> str:
    """The end of the input reads as "quit"."""
    try:
        return input(text).lstrip("\ufeff").strip()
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
    best = [f"{move} ({chance:.0%})" for move, chance in (hint.probabilities or {}).items()][:_HINTS_SHOWN]
    why = filter(None, [*hint.reasons, hint.suspicion])
    return "\n- ".join([f"The bot would play: {', '.join(best) or hint.action}.", *why])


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
