"""Games that a bot could not finish, saved so that its author can see what went wrong."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from commonground.agents.match import Failure
from commonground.envs.core.files import PathLike
from commonground.evaluation.core.result import Result
from commonground.evaluation.report.files import write_json

MOST_FAILURES_KEPT = 5


class SavedFailure(Result):
    game: int  # Its number.
    seed: int
    bot: str
    reason: str
    view: dict[str, Any] | None
    view_file: str
    replay: str


def save_failures(failures: Sequence[Failure], out: PathLike | None) -> list[SavedFailure]:
    """Write the first few failures' views and replays to `out`/failures, or else to a new temporary folder."""
    kept = [failure for failure in failures if failure.record is not None][:MOST_FAILURES_KEPT]
    if not kept:
        return []
    folder = Path(mkdtemp(prefix="commonground-failures-")) if out is None else Path(out) / "failures"
    saved = []
    for count, failure in enumerate(kept, 1):
        view_file, replay_file = folder / f"{count}-view.json", folder / f"{count}-replay.json"
        write_json(view_file, failure.view)
        write_json(replay_file, failure.record)
        facts = failure.number, failure.seed, failure.bot, failure.reason, failure.view
        saved.append(SavedFailure(*facts, str(view_file), str(replay_file)))
    return saved
