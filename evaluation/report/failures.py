"""Games that a bot could not finish, saved so that its author can see what went wrong."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from commonground.agents.match import Failure
from commonground.envs.core.errors import InputError
from commonground.evaluation.core.result import Result
from commonground.evaluation.report.files import json_text, write_json
from commonground.outputs import Output

MOST_FAILURES_KEPT = 5
_MOST_FAILED_PERCENT = 1


class SavedFailure(Result):
    game: int  # Its number.
    seed: int
    bot: str
    reason: str
    view: dict[str, Any] | None
    view_file: str
    replay: str  # Empty if the deal was changed, as when a Baron is seated innocent.


def save_failures(failures: Sequence[Failure], output: Output | None) -> list[SavedFailure]:
    """The first few failures' views and replays go with the report, or else to a new temporary folder."""
    kept = [failure for failure in failures if failure.view is not None][:MOST_FAILURES_KEPT]
    if not kept:
        return []
    beside = None if output is None else output.path
    folder, saved = beside / "failures" if beside else Path(mkdtemp(prefix="commonground-failures-")), []
    for count, failure in enumerate(kept, 1):
        files = {f"{count}-view.json": failure.view, f"{count}-replay.json": failure.record}
        files = {name: document for name, document in files.items() if document is not None}
        for name, document in files.items():
            if output and beside:
                output.drafts[f"failures/{name}"] = json_text(document)
            else:
                write_json(folder / name, document)
        view_file, *replay = (str(folder / name) for name in files)
        facts = {"game": failure.number, "view_file": view_file, "replay": "".join(replay)}
        saved.append(SavedFailure.model_validate(vars(failure) | facts))
    return saved


def check_few_failed(failed: int, games: int, where: str, failures: Sequence[Failure] | None = None) -> None:
    """Failures are seldom by chance, so the games that are left of many would misjudge the game.

    Any of `failed` beyond `failures` were played on, with a move made for a language model.
    """
    if 100 * failed > _MOST_FAILED_PERCENT * games:
        first = "".join(
            f" In the first, '{each.bot}' {each.reason}. It was shown {each.view_file}; "
            f"the game up to there is {each.replay}"
            for each in save_failures(failures or (), None)[:1]
        )
        if failures is not None and (missed := failed - len(failures)):
            first = f" In {missed:,}, a language model named no legal move when asked three times.{first}"
        finished = "No game was finished" if failed == games else "Too few games were finished"
        raise InputError(
            f"{finished} {where}: a bot failed in {failed:,} of {games:,}. "
            f"Above {_MOST_FAILED_PERCENT}% there is no verdict.{first}"
        )
