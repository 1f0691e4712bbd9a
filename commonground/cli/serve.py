"""`commonground serve`, `bot` and `schema`: bots for clients that have their own game."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from commonground.cli.app import app, notice, print_json
from commonground.cli.flags import GameName
from commonground.cli.model_flags import with_model_flags
from commonground.cli.play import RECORDS
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import read_toml
from commonground.envs.core.game import Game
from commonground.envs.core.sheets import is_sheets
from commonground.envs.core.workbook import game_in
from commonground.envs.registry import all_games, find_game


@app.command()
@with_model_flags(matches=False)
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Nobody is asked to log in.")
    ] = "127.0.0.1",
    bots: Annotated[
        list[str] | None,
        typer.Option(
            "--bot", metavar="NAME=BOT", help="Serve this bot besides the built-in ones; may be repeated."
        ),
    ] = None,
    origins: Annotated[
        list[str] | None,
        typer.Option("--allow-origin", metavar="ORIGIN", help="A site whose pages may call; may be repeated."),
    ] = None,
    workers: Annotated[
        int, typer.Option(min=1, max=256, help="Processes that answer the API, each on a core.")
    ] = 1,
    web: Annotated[bool, typer.Option(help="Also serve the web table.")] = True,
    rulesets: Annotated[
        list[Path] | None,
        typer.Option("--ruleset", help="Rule values for the web table; its `game` key says for which game."),
    ] = None,
    records: Annotated[Path, typer.Option(help="Where the web table saves finished games.")] = RECORDS,
    save: Annotated[bool, typer.Option(help="Save the web table's games, in play and finished.")] = True,
    max_tables: Annotated[int, typer.Option(min=1, help="Web games at once.")] = 100,
    idle_minutes: Annotated[
        float, typer.Option(min=0.01, help="After this long untouched, one leaves memory.")
    ] = 1440,
    discussion: int | None = None,
) -> None:
    """Answer views over HTTP, and serve a table where people play the bots in a browser."""
    try:
        from commonground.agents.serving import http, server
        from commonground.agents.serving.web import Tables, add_web_table
        from commonground.agents.serving.workers import Forward, more_workers
    except ModuleNotFoundError as error:
        raise InputError(f"serve needs {error.name}: install commonground with its [serve] extra.") from None
    from commonground.agents.serving.roster import Roster

    games = {_game_of(file): file for file in rulesets or []}
    rules = {game: game.ruleset.load(file) for game, file in games.items()}
    roster = Roster(bots or [])
    sites = [origin.rstrip("/") for origin in origins or []]
    api = http.create_app(roster, sites)
    if web:
        finished, in_play = (records, records / "in-play") if save else (None, None)
        add_web_table(
            api,
            Tables(
                roster,
                finished,
                rules,
                max_tables,
                60 * idle_minutes,
                in_play=in_play,
                discussion=discussion or 0,
            ),
        )
    with server.listen(host, port) as listener:
        roster.warm_up()
        address, there = server.address_of(listener), "the web table is there, and " * web

        def work(forward: Forward) -> None:
            server.run(http.create_app(roster, sites, forward), listener)

        with more_workers(workers - 1, work) as private:
            notice(f"Serving on {address} ({there}the API's docs are at /docs).")
            server.run(api, listener, *private)


def _game_of(ruleset: Path) -> Game:
    """A file that does not say is for the first game."""
    if is_sheets(ruleset):
        return find_game(game_in(ruleset) or all_games()[0])
    named = [game for game in all_games() if str(ruleset) in game.ruleset.boxes() and not ruleset.is_file()]
    return named[0] if named else find_game(read_toml(ruleset).get("game", all_games()[0]))


@app.command()
@with_model_flags(matches=False)
def bot(
    game: GameName,
    name: Annotated[
        str, typer.Option("--bot", help="A built-in name, a bot file or a training folder.")
    ] = "champion",
    seed: Annotated[int | None, typer.Option(help="The same seed and view then give the same move.")] = None,
    temperature: Annotated[float, typer.Option(help="1 is the policy as trained, 0 its likeliest move.")] = 1.0,
) -> None:
    """Answer views on stdin, one JSON object a line, with a line each on stdout."""
    from commonground.agents import load_bot
    from commonground.agents.serving.stdio import answer_lines

    answers = sys.stdout
    with redirect_stdout(sys.stderr):  # What someone's own bot prints is not an answer.
        answer_lines(load_bot(game, name, seed), sys.stdin.buffer, answers, seed, temperature)


@app.command()
def schema(game: GameName) -> None:
    """Print the JSON Schema of a game's view."""
    from commonground.agents.serving.schemas import view_schema

    print_json(view_schema(find_game(game)))
