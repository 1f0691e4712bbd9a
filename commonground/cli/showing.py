"""Shows a report at the terminal, and tells of the games that a bot could not finish."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from commonground.cli.app import console, notice, print_json, print_table, progress_bar
from commonground.cli.flags import Request

if TYPE_CHECKING:
    from commonground.evaluation.report import Document

_SEATED_INNOCENT = ". To judge its hiding, the hidden role's bot is also seated innocent, so it must play both."


def run_and_show(
    label: str, verb: Callable[..., "Document"], request: Request, arguments: Mapping[str, Any], as_json: bool
) -> None:
    """For a verb whose function takes a game and its options."""
    work_and_show(label, partial(verb, request.game, **request.options), arguments, as_json)


def work_and_show(label: str, verb: Callable[..., Any], arguments: Mapping[str, Any], as_json: bool) -> Any:
    """Calls a verb's function, with a progress bar, and returns its document."""
    with progress_bar(label, None) as bar:
        try:
            result = verb(**arguments, progress=bar.reach)
        except KeyboardInterrupt:
            notice("Stopped." + " The same command goes on from here." * _has_kept_work(arguments["out"]))
            raise typer.Exit(130) from None
    result = result[0] if isinstance(result, tuple) else result  # Beside its failures.
    basis, fate = result.get("basis", result), getattr(result, "FATE", "the figures leave out")
    notice_failures(basis.get("failed_games", 0), basis.get("failures", ()), fate)
    show(result, arguments["out"], as_json)
    return result


def _has_kept_work(out: Path | None) -> bool:
    from commonground.agents.llm.journal import JOURNAL_FILE
    from commonground.evaluation.lab.job_cache import STATE_FILE, UNFINISHED

    return out is not None and any((out / name).exists() for name in (UNFINISHED, STATE_FILE, JOURNAL_FILE))


def show(result: "Document", out: Path | None, as_json: bool) -> None:
    """`out` is where its report has been written."""
    from commonground.evaluation.report import Bullets, Grid
    from commonground.evaluation.report.english import listed
    from commonground.evaluation.report.report import shown_of

    text, files = shown_of(result)
    if as_json:
        print_json(result)
    for block in () if as_json else text:
        if isinstance(block, Grid):
            print_table(block.title, block.header, block.rows)
        elif not isinstance(block, Bullets):
            console().print(block, soft_wrap=True)
        elif block.lines:
            console().print("\n" * bool(block.title) + block.title, style="bold")
            console().print("".join(f"- {line}\n" for line in block.lines), soft_wrap=True)
    if out is not None:
        notice(f"Wrote {out / 'report.html'}, with {listed(['report.json', *files])} beside it.")


def notice_failures(count: int, saved: Sequence[Mapping[str, Any]], fate: str) -> None:
    if count:
        notice(f"A bot failed in {count:,} game{'s' * (count != 1)}, which {fate}.")
    for failure in saved:
        notice(f"  Game {failure['game']} (seed {failure['seed']}): '{failure['bot']}' {failure['reason']}.")
        replay = f"; the game up to there is {failure['replay']}" if failure["replay"] else _SEATED_INNOCENT
        notice(f"    It was shown {failure['view_file']}{replay}")
    if count > len(saved) > 0:
        notice(f"  And {count - len(saved):,} more.")
