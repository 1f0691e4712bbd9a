"""`commonground train`."""

import time
from pathlib import Path
from typing import Annotated, Any

import typer

from commonground.cli.app import app, console, notice, print_json, progress_bar
from commonground.cli.flags import AsJson, Overwrite, Request, with_game_flags
from commonground.cli.model_flags import with_model_flags
from commonground.cli.showing import show
from commonground.cli.worker_flags import Scheduler, Workers
from commonground.envs.core.errors import InputError


@app.command()
@with_model_flags()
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
    network: Annotated[str | None, typer.Option(help="module:factory of your own network.")] = None,
    seeds: Annotated[
        int | None, typer.Option(help="Train this many side by side, from --seed up, and plot them.")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Continue the run in --out, if there is one.")
    ] = False,
    overwrite: Overwrite = False,
    device: Annotated[str | None, typer.Option(help="Where updates run: cpu or cuda.")] = None,
    threads: Annotated[int | None, typer.Option(help="CPU threads for updates.")] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Train policies by self-play. Game options that you give are held; the others vary from game to game."""
    from commonground import training
    from commonground.training.config import config_values

    machine = {key: value for key, value in (("device", device), ("threads", threads)) if value is not None}
    settings = {
        "decisions": decisions,
        "config": config_values(config) | machine,
        "ruleset": request.ruleset if request.ruleset_given else None,
        "frozen": {role: bot for role, bot in (("citizen", citizens), ("baron", baron)) if bot},
        "start_from": start_from,
        "network": network,
        "resume": resume,
        "overwrite": overwrite,
        **request.options,
    }
    if seeds is not None:
        return _side_by_side(request, seeds, out, seed, settings, workers, scheduler, as_json)
    if workers is not None or scheduler is not None:
        raise InputError("--workers and --scheduler go with --seeds. One run takes --threads.")
    started = time.perf_counter()
    with progress_bar("Training", None) as bar:
        try:
            run = training.train(request.game, seed=seed, out=out, progress=bar.reach, **settings)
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


def _side_by_side(
    request: Request,
    seeds: int,
    out: Path,
    seed: int | None,
    settings: dict[str, Any],
    workers: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    from commonground.agents import Lineup
    from commonground.evaluation.core.workers import worker_pool
    from commonground.evaluation.strength.seeds import train_seeds

    with (
        worker_pool(
            request.table(), [Lineup(request.game, "random")], workers=workers, scheduler=scheduler
        ) as pool,
        progress_bar("Runs", None) as bar,
    ):
        result = train_seeds(
            request.game,
            seeds,
            out,
            seed,
            executor=pool,
            shared_disk=scheduler is None,
            progress=bar.reach,
            **settings,
        )
    show(result, out, as_json)
