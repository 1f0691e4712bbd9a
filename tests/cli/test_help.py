import re

import typer

from commonground.cli.app import app
from tests.cli.running import run


def test_every_verb_is_listed_once_under_a_user_and_the_main_job_comes_first():
    listed = re.findall(r"(?m)^  ([a-z]+)  +[A-Z]", run("--help").out)
    assert (listed[0], sorted(listed)) == ("study", sorted(typer.main.get_command(app).commands))
