"""`commonground export`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from commonground.cli.app import app, notice
from commonground.cli.flags import GameName, Overwrite, RulesetFile, Settings, load_ruleset
from commonground.envs.core.errors import InputError
from commonground.envs.registry import find_game


@app.command()
def export(
    game: GameName,
    out: Annotated[
        Path, typer.Option(help="The model to write. Its description goes beside it, as F.onnx.json.")
    ],
    bot: Annotated[
        str, typer.Option(help="champion, a bot file, a training folder or an SB3 zip.")
    ] = "champion",
    ruleset: RulesetFile = None,
    settings: Settings = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a trained bot as an ONNX model that takes a view, for clients without Python."""
    try:
        from commonground.agents.export.model import export_bot
    except ModuleNotFoundError as error:
        raise InputError(f"export needs {error.name}: install commonground with its [onnx] extra.") from None
    from commonground.agents import load_bot
    from commonground.outputs import write_new

    if out.suffix.lower() != ".onnx":
        raise InputError(f"--out should end in .onnx, unlike {out}.")
    chosen = find_game(game)
    model, description = export_bot(
        load_bot(chosen, bot), chosen.table(load_ruleset(chosen, ruleset, settings))
    )
    described = json.dumps(description, indent=1) + "\n"
    write_new({out: model.SerializeToString(), Path(f"{out}.json"): described.encode()}, overwrite)
    notice(f"Wrote {out} and its description, {out}.json.")
