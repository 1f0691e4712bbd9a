"""The Typer application, and how verbs print: figures to stdout, everything else to stderr."""

import json
import logging
import math
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from datetime import timedelta
from typing import Annotated, Any, TextIO

import typer
from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table
from typer.core import TyperGroup

from commonground import __version__

_BY_USER = {
    "Designing a game": "study fix compare balance restrict sweep tune outcomes rules playtests play replay",
    "Training agents": "train exploit tournament yardstick beliefs dataset exact nashconv",
    "Benchmarking bluffing": "bluff arena transcript",
    "Writing a client": "serve bot schema export",
}


class _Verbs(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in _BY_USER.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(name, self.commands[name].get_short_help_str(200)) for name in names.split()]
                )


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notice(record.getMessage())


_log = logging.getLogger("commonground")
_log.addHandler(_Notices())
_log.setLevel(logging.INFO)
app = typer.Typer(
    cls=_Verbs,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_PIPE_WIDTH, _PADDING, _LONGEST_UNBROKEN = 100, 3, 26
_reserved: list[TextIO] = []


def _show_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Train bots for Common Ground and The Tragedy of the Commons, and study their balance and bluffing."""


def console() -> Console:
    """Markup is off, so that names from a user's file stay text."""
    return Console(
        markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else _PIPE_WIDTH
    )


def notice(message: str) -> None:
    print(message, file=sys.stderr)


def print_json(document: Any) -> None:
    print(
        json.dumps(document, indent=2, allow_nan=False, default=dict),
        file=_reserved[-1] if _reserved else sys.stdout,
    )


@contextmanager
def stdout_reserved_for_json() -> Iterator[None]:
    """All else goes to stderr, even what a bot prints from a worker, a child process or C."""
    with ExitStack() as undo:
        real: TextIO = sys.stdout
        if real is sys.__stdout__:
            sys.stdout.flush()
            real = undo.enter_context(os.fdopen(os.dup(1), "w"))
            undo.callback(os.dup2, real.fileno(), 1)
            undo.callback(sys.stdout.flush)
            os.dup2(2, 1)
        undo.enter_context(redirect_stdout(sys.stderr))
        _reserved.append(real)
        undo.callback(_reserved.pop)
        yield


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """One that is too wide is printed as several, which repeat its first column."""
    screen, columns = console(), list(zip(header, *([str(cell) for cell in row] for row in rows), strict=True))
    widths = [_least_width(column) + _PADDING for column in columns]
    groups: list[list[int]] = [[0]]
    for index in range(1, len(columns)):
        if len(groups[-1]) > 1 and sum(widths[each] for each in [*groups[-1], index]) >= screen.width:
            groups.append([0])
        groups[-1].append(index)
    screen.print(title, style="bold")
    for group in groups:
        table = Table(box=box.SIMPLE_HEAD)
        for index in group:
            table.add_column(columns[index][0], overflow="fold", min_width=widths[index] - _PADDING)
        for row in list(zip(*(columns[index] for index in group), strict=True))[1:]:
            table.add_row(*row)
        screen.print(table)


def _least_width(column: Sequence[str]) -> int:
    """Headings and sentences may wrap, but a figure stays on one line with its interval."""
    heading, *cells = column
    return min(max(map(len, ["", *heading.split(), *cells])), _LONGEST_UNBROKEN)


class ProgressBar:
    """Call it with each amount done. Off a terminal, long work prints a line a tenth."""

    def __init__(self, display: Progress, label: str, total: int | None) -> None:
        display.add_task(label, total=total)
        self._display, self._task = display, display.tasks[0]

    def __call__(self, amount: int) -> None:
        self.reach(self._task.completed + amount, self._task.total)

    def reach(self, done: float, total: float | None) -> None:
        task, tenths = self._task, self._task.percentage // 10
        self._display.update(task.id, completed=done, total=total)
        if self._display.disable and task.percentage // 10 > tenths and (elapsed := task.elapsed or 0) > 5:
            left = timedelta(seconds=round(elapsed * (100 / task.percentage - 1)))
            notice(f"{task.description}: {task.percentage:.0f}%, about {left} left")


@contextmanager
def progress_bar(label: str, total: int | None) -> Iterator[ProgressBar]:
    stderr = Console(stderr=True)
    columns = (TextColumn(label, markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    hidden = not stderr.is_terminal
    # Some jobs take minutes, so the pace is that of the whole run.
    with Progress(
        *columns, console=stderr, transient=True, disable=hidden, speed_estimate_period=math.inf
    ) as display:
        yield ProgressBar(display, label, total)
