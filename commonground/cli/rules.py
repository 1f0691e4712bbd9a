"""`commonground rules`."""

import json
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

from commonground.cli.app import app, console, notice, print_json, print_table
from commonground.cli.flags import AsJson, GameName, RulesetFile, Settings, load_ruleset
from commonground.envs.core.by_seats import general_key
from commonground.envs.core.errors import InputError
from commonground.envs.core.ruleset import Ruleset, RuleValue
from commonground.envs.core.workbook import write_workbook
from commonground.envs.registry import find_game


@app.command()
def rules(
    game: GameName,
    ruleset: RulesetFile = None,
    settings: Settings = None,
    toml: Annotated[bool, typer.Option("--toml", help="Print a commented file to edit and pass back.")] = False,
    xlsx: Annotated[
        Path | None, typer.Option(help="Write a workbook to edit and pass back as --ruleset.")
    ] = None,
    cards: Annotated[
        bool, typer.Option("--cards", help="Say what each card and Agenda does, in words.")
    ] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file that --xlsx names.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show each rule value, and whether the rulebook prints it or it is a house value."""
    chosen = load_ruleset(find_game(game), ruleset, settings)
    if toml + as_json + cards + (xlsx is not None) > 1:
        raise InputError("Give only one of --toml, --xlsx, --cards and --json.")
    if cards:
        if not (decks := chosen.in_words()):
            raise InputError(f"{chosen.game} has no cards with text.")
        for heading, words in decks.items():
            print_table(heading, ["card", "what it does"], words)
        for size in chosen.seat_counts if chosen.by_seats else ():
            usual, sized = list(chain(*decks.values())), list(chain(*chosen.at(size).in_words().values()))
            gone = [(title, "Not in play.") for title in dict(usual) if title not in dict(sized)]
            if own := [each for each in sized if each not in usual] + gone:
                print_table(f"At {_seats(size)}", ["card", "what it does"], own)
        return
    if xlsx is not None:
        from commonground.outputs import check_new

        if xlsx.suffix.lower() != ".xlsx":
            raise InputError(f"--xlsx takes the name of a new .xlsx file, which {xlsx} is not.")
        check_new(xlsx, overwrite)
        write_workbook(chosen, xlsx)
        notice(f"Wrote {xlsx}. Edit it, and give it as --ruleset.")
        return
    if toml:
        print(chosen.to_toml(), end="")
        return
    values = chosen.origins()
    if as_json:
        rows = [{**vars(value), "changed": value.changed} for value in values]
        print_json(
            {"game": chosen.game, "hash": chosen.fingerprint, "variant": chosen.is_variant(), "values": rows}
        )
        return
    print_table(
        f"{chosen.game}: ruleset {chosen.fingerprint}",
        ["key", "value", "origin", "note"],
        (
            (
                value.key,
                _written(value.value),
                _origin(value),
                value.note,
            )
            for value in values
            if value.key == general_key(value.key)
        ),
    )
    if chosen.by_seats:
        _print_by_seats(chosen)
    if chosen.is_variant():
        console().print("A printed value is changed, so this is a variant of the game.")
    elif any(value.changed for value in values):
        ours = sum(value.source == "house" for value in values)
        console().print(f"This is your box: it keeps every printed value. {ours} values are still ours.")


def _print_by_seats(box: Ruleset) -> None:
    """Every value that some size has its own of, as it is played at each."""
    keys = dict.fromkeys(general_key(key) for key in box.flat() if key != general_key(key))
    in_play = [box.at(size).flat() for size in box.seat_counts]
    rows = [[key, *(_written(values[key]) if key in values else "-" for values in in_play)] for key in keys]
    print_table("By table size", ["key", *map(_seats, box.seat_counts)], rows)


def _seats(count: int) -> str:
    return f"{count} seat{'s' * (count > 1)}"


def _written(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _origin(value: RuleValue) -> str:
    if value.default is None:
        return "yours"
    origin = "printed in part" if value.partly_ours else value.origin
    return f"yours (was {origin} {json.dumps(value.default)})" if value.changed else origin
