"""The one rule for all that a verb writes.

A folder holds one run. Nothing is replaced or deleted without `overwrite`, except by the run that made it, as
it goes on. Even then only a run's own files go, and only when the new ones are ready to take their place.
"""

import json
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, NamedTuple

from commonground.agents.botfile import SUFFIX, read_tensors
from commonground.agents.llm.calls import calls_in_force
from commonground.envs.core.errors import InputError
from commonground.envs.core.files import PathLike, write_atomically
from commonground.envs.core.swapping import finish_swaps, swapping
from commonground.envs.registry import all_games

CONFIG_FILE, CONFIG_BESIDE_THE_USERS = "config.toml", "config.used.toml"
_SWAP = "commonground"
_PRIVATE = ("transcripts.jsonl",)
_MOST_NAMED = 4


class _Kind(NamedTuple):
    """A verb's files. In a name, # is a number and ROLE a role's name, and a last / marks a folder."""

    format: str = ""  # Of its report.json.
    report: Sequence[str] = ()
    work: Sequence[str] = ()  # What it goes on from.
    beside: Sequence[str] = ()  # Never in its way, but they go when it does.


def _reporting(format: str, *more: str, work: Sequence[str] = (), beside: Sequence[str] = ()) -> _Kind:
    report = ("report.json", "report.html", *more, "failures/#-view.json", "failures/#-replay.json")
    return _Kind(f"commonground-{format}", report, work, beside)


def _in_each_seed(*names: str) -> list[str]:
    return [f"seed_#/{name}" for name in names]


def _seeds(*stems: str) -> list[str]:
    return [stem + end for stem in stems for end in (SUFFIX, ".exploitability.json", ".training/")]


_FIXS_SEEDS = [f"bots/{box}_#{stage}" for box in ("before", "after") for stage in ("", "_halfway")]
_STATE = ("state.json", f"bots/start_#{SUFFIX}")
_TRAINED = (f"checkpoint{SUFFIX}", f"ROLE{SUFFIX}")
_BESIDE_TRAINED = (CONFIG_BESIDE_THE_USERS, "ROLE.exploitability.json", "tensorboard/events.out.tfevents.*")
_PARQUET = "data/train-#.parquet"
_KINDS = {
    "arena": _reporting("arena", "transcripts.jsonl", beside=["game-#.html"]),
    "balance": _reporting("balance", "games.csv"),
    "beliefs": _reporting("beliefs"),
    "bluff": _reporting("bluff"),
    "compare": _reporting("comparison", "figures.csv"),
    "dataset": _Kind(report=[_PARQUET, "README.md"]),
    "dataset --minari": _Kind(),
    "exploit": _reporting("exploit"),
    "fix": _reporting("fix", "fixed.toml", "fixed.xlsx", work=[*_STATE, *_seeds(*_FIXS_SEEDS)]),
    "playtests": _reporting("playtests"),
    "restrict": _reporting("restriction", "figures.csv"),
    "study": _reporting("study-report", "box.toml", work=[*_STATE, *_seeds("seed_#", "bots/seed_#_halfway")]),
    "sweep": _reporting("sweep", "figures.csv", work=_STATE),
    "tournament": _reporting("tournament"),
    "train": _Kind(work=_TRAINED, beside=_BESIDE_TRAINED),
    "train --seeds": _reporting(
        "seeds", work=_in_each_seed(*_TRAINED, "curve.json"), beside=_in_each_seed(*_BESIDE_TRAINED)
    ),
    "tune": _reporting("tuning", "figures.csv", "tuned.toml", work=_STATE),
    "yardstick": _reporting("yardstick-scores", "scores.csv"),
}


class Output:
    """A verb's claim on its folder. Make it before the work, so that a refusal comes at once.

    With no folder, it writes nothing. With `resume`, a run of the same verb goes on there. `claims` are
    names that only this run's settings decide.
    """

    def __init__(
        self,
        out: PathLike | None,
        verb: str,
        overwrite: bool = False,
        resume: bool = False,
        claims: Sequence[str] = (),
    ) -> None:
        self.path = None if out is None else Path(out)
        self.verb, self.overwrite = verb, overwrite
        self.kind = _KINDS[verb]._replace(report=[*_KINDS[verb].report, *claims])
        self.going_on = False  # Whether the run in the folder is this one.
        self.drafts: dict[str, str | bytes] = {}  # By name, the files for the next `publish`.
        if self.path is not None:
            _check_writable(self.path)
            resume = resume or (not self.kind.work and _has_the_journal(self.path))
            self.going_on = verb in runs_in(self.path) and resume and not overwrite
            self.leaving()

    def publish(self) -> None:
        """Put the drafts in the folder, in place of the last report or of whatever is overwritten."""
        if self.path is not None:
            with self.drafting():
                pass

    @contextmanager
    def drafting(self) -> Iterator[Path]:
        """`publish`, with a folder in which to write more files first."""
        assert self.path is not None
        with swapping(self.path, _SWAP, self.leaving) as draft:
            for name, content in self.drafts.items():
                write_atomically(draft / name, content, private=name in _PRIVATE)
            yield draft
        self.going_on, self.drafts = True, {}

    def leaving(self, targets: Iterable[Path] = ()) -> list[Path]:
        """What must make way for this run, and for these files of it. Refuses unless that is allowed."""
        folder, kind = self.path, self.kind
        assert folder is not None
        if self.going_on:
            report = _found(folder, kind.report)
            if report and _stored(folder / "report.json").get("format") != kind.format:
                other = ", ".join(map(str, report))
                raise InputError(f"Another report is in this run's way. Move {other}, and the run can go on.")
            return [*report, *_existing_files(targets)]
        runs = runs_in(folder)
        old = [path for verb in runs for path in _files_of(folder, _KINDS[verb])]
        old = list(
            dict.fromkeys([*old, *_found(folder, [*kind.report, *kind.work]), *_existing_files(targets)])
        )
        if old and not self.overwrite:
            names = [str(path.relative_to(folder)) for path in old]
            more = f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
            go_on = "Go on with it with --resume. " * (self.verb in runs and bool(kind.work))
            raise InputError(
                f"{folder} already holds {f'a run of `{runs[0]}`' if runs else 'files of the same names'}. "
                f"{go_on}Give another folder, or --overwrite to delete {', '.join(names[:_MOST_NAMED])}{more}."
            )
        return old


def check_new(path: Path, overwrite: bool) -> None:
    """For a verb whose output is a file."""
    if _existing_files([path]) and not overwrite:
        raise InputError(
            f"{path} is already there. Name a new {path.suffix or 'such'} file, or give --overwrite."
        )


def write_new(files: Mapping[Path, bytes], overwrite: bool) -> None:
    """Files of one folder that belong together. Writing the same bytes again replaces nothing."""

    def leaving(targets: list[Path]) -> list[Path]:
        for path in (old := _existing_files(targets)):
            check_new(path, overwrite or path.read_bytes() == files[path])
        return old

    first = next(iter(files))
    with swapping(first.parent, first.name, leaving) as draft:
        for path, content in files.items():
            write_atomically(draft / path.name, content)


def config_name(folder: Path) -> str:
    """Where a training run keeps its config. A config.toml that the user wrote or edited stays theirs."""
    theirs = (folder / CONFIG_FILE).exists() and not _is_a_runs_config(folder / CONFIG_FILE)
    return CONFIG_BESIDE_THE_USERS if theirs or (folder / CONFIG_BESIDE_THE_USERS).exists() else CONFIG_FILE


def _is_a_runs_config(path: Path) -> bool:
    for file in _found(path.parent, _TRAINED):
        with suppress(OSError, ValueError, KeyError):
            stored = read_tensors(file, "checkpoint" if file.stem == "checkpoint" else "bot")[1]["config"]
            text, written = (
                path.read_text("utf-8"),
                {key: each for key, each in stored.items() if each is not None},
            )
            return tomllib.loads(text) == written and not re.search(r"(?m)(^|\s)#", text)
    return False


def runs_in(folder: Path) -> list[str]:
    """Their verbs. Earlier releases let runs share a folder."""
    finish_swaps(folder, _SWAP)
    state, report = _stored(folder / "state.json"), _stored(folder / "report.json")
    settings = state.get("settings")
    in_the_lab = {  # The last two are of earlier releases.
        "commonground-lab": state.get("verb"),
        "commonground-study-state": "study",
        "commonground-study": settings.get("study") if isinstance(settings, dict) else None,
    }
    signs = {
        **{
            verb: in_the_lab.get(str(state.get("format"))) == verb for verb in ("study", "sweep", "tune", "fix")
        },
        "train": _found(folder, _TRAINED),
        "train --seeds": _found(folder, _in_each_seed(*_TRAINED)),
        "dataset": _found(folder, [_PARQUET]),
    }
    reported = [verb for verb, kind in _KINDS.items() if kind.format and kind.format == report.get("format")]
    return list(dict.fromkeys([*filter(signs.get, signs), *reported]))


def _files_of(folder: Path, kind: _Kind) -> list[Path]:
    work = _found(folder, kind.work)
    configs = {path.with_name(CONFIG_FILE) for path in work}
    own = [path for path in sorted(configs) if path.exists() and config_name(path.parent) == CONFIG_FILE]
    return [*work, *own, *_found(folder, [*kind.report, *kind.beside])]


def _found(folder: Path, patterns: Iterable[str]) -> list[Path]:
    roles, found = "|".join(role for game in all_games() for role in game.roles), []
    for pattern in patterns:
        exact = re.escape(pattern).replace(r"\#", r"\d+").replace(r"\*", ".*").replace("ROLE", f"({roles})")
        for path in sorted(folder.glob(re.sub("#|ROLE", "*", pattern).rstrip("/"))):
            if re.fullmatch(exact, path.relative_to(folder).as_posix() + "/" * path.is_dir()):
                found.append(path)
    return found


def _existing_files(paths: Iterable[Path]) -> list[Path]:
    existing = [path for path in paths if path.exists() or path.is_symlink()]
    if folders := [path for path in existing if path.is_dir()]:
        raise InputError(f"Cannot write {folders[0]}: it is a folder.")
    return existing


def _stored(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}


def _has_the_journal(folder: Path) -> bool:
    """A run with language models goes on from its own servers' answers in its folder, and so reports again."""
    calls = calls_in_force()
    journal = calls.journal
    if journal is None or not journal.answers or journal.path.parent.resolve() != folder.resolve():
        return False
    return all(calls.address(model) in ("", *servers) for model, servers in journal.servers.items())


def _check_writable(folder: Path) -> None:
    try:
        TemporaryFile(dir=next(each for each in (folder, *folder.absolute().parents) if each.exists())).close()
    except OSError as error:
        raise InputError(f"Cannot write to the folder {folder}: {error.strerror}.") from None
