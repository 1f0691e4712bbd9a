"""`commonground train`."""

import time
from pathlib import Path
from typing import Annotated

import typer

from commonground.cli.app import app, console, notice, print_json, progress_bar
from commonground.cli.flags import AsJson, Request, with_game_flags


@app.command()
@with_game_flags
def train(
    request: Request,
    out: Annotated[Path, typer.Option(help="The run's folder: config, checkpoint, bot files, TensorBoard.")],
    decisions: Annotated[int | None, typer.Option(help="How many of its own decisions to learn from.")] = None,
    seed: Annotated[
        int | None, typer.Option(help="Makes the run repeatable. It is saved in the config.")
    ] = None,
    config: Annotated[Path | None, typer.Option(help="A TOML file of hyperparameters and options.")] = None,
    citizens: Annotated[
        str | None, typer.Option(help="A fixed bot for the Citizens; only the Baron learns.")
    ] = None,
    baron: Annotated[str | None, typer.Option(help="A fixed bot for the Baron; only Citizens learn.")] = None,
    start_from: Annotated[str | None, typer.Option(help="A trained bot whose weights to begin with.")] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Continue the run in --out, if there is one.")
    ] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the run in --out.")] = False,
    device: Annotated[str | None, typer.Option(help="Where updates run: cpu or cuda.")] = None,
    threads: Annotated[int | None, typer.Option(help="CPU threads for updates.")] = None,
    as_json: AsJson = False,
) -> None:
    """Train policies by self-play. Game options that you give are held; the others vary from game to game."""
    from commonground import training
    from commonground.training.config import config_values

    machine = {key: value for key, value in (("device", device), ("threads", threads)) if value is not None}
    started = time.perf_counter()
    with progress_bar("Training", None) as bar:
        try:
            run = training.train(
                request.game,
                decisions,
                seed,
                out,
                config=config_values(config) | machine,
                ruleset=request.ruleset if request.ruleset_given else None,
                frozen={role: bot for role, bot in (("citizen", citizens), ("baron", baron)) if bot},
                start_from=start_from,
                resume=resume,
                overwrite=overwrite,
                progress=bar.reach,
                **request.options,
            )
        except KeyboardInterrupt:
            notice(f"Stopped. To go on from the last checkpoint, add --resume --out {out}")
            raise typer.Exit(130) from None
    files = [str(out / f"{role}.safetensors") for role in run.config.learned_roles()]
    done, seconds = run.model.num_timesteps, time.perf_counter() - started
    if as_json:
        print_json(
            {
                "game": run.config.game,
                "seed": run.config.seed,
                "decisions": done,
                "seconds": seconds,
                "bots": files,
            }
        )
    else:
        console().print(f"Trained to {done:,} decisions in {seconds:.0f} s with seed {run.config.seed}.")
        console().print(f"Bots: {', '.join(files)}", soft_wrap=True)
