"""Runs the command in this process, as a user would type it."""

import contextlib
import io
import json
import sys
import warnings
from functools import cache
from typing import NamedTuple
from unittest import mock

import typer

from commonground.cli import main

_built_once = cache(typer.main.get_command)


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


def run(*words, stdin=""):
    out, err, code = io.StringIO(), io.StringIO(), 0
    with (
        mock.patch.object(sys, "argv", ["commonground", *map(str, words)]),
        mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()), encoding="utf-8")),
        mock.patch.object(typer.main, "get_command", _built_once),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("default")
        try:
            main()
        except SystemExit as stop:
            code = stop.code or 0
    return Ran(code, out.getvalue(), err.getvalue())
