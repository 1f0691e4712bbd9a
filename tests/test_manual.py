"""The manual is true of the code: its commands parse, its imports resolve, and the pages named exist."""

import ast
import re
import runpy
import shlex
from pathlib import Path

import pytest
import typer

from commonground.cli.app import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
VERBS = typer.main.get_command(app).commands
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def commands(text):
    """The words after `commonground`, in shell blocks and in inline code."""
    lines = [line for block in blocks(text, "sh") for line in block.replace("\\\n", " ").splitlines()]
    for line in lines + re.findall(r"`(commonground [^`]+)`", text):
        for found in re.findall(r"(?:^|[|&] )commonground ([^|&>]+)", line):
            yield shlex.split(found, comments=True)


def check_command(verb, *arguments):
    VERBS[verb].make_parser(typer.Context(VERBS[verb])).parse_args(list(arguments))


@each_page
def test_its_commands_parse(page):
    for words in commands(page.read_text("utf-8")):
        if words[0] != "VERB":
            check_command(*words)


def test_a_wrong_flag_would_be_found():
    (words,) = commands("```sh\ncat view | commonground bot tragedy \\\n  --sead 1  # A slip.\n```")
    with pytest.raises(Exception, match="--sead"):
        check_command(*words)


@each_page
def test_the_flags_in_its_sentences_exist(page):
    flags = {
        flag for verb in VERBS.values() for each in verb.params for flag in each.opts + each.secondary_opts
    }
    assert set(re.findall(r"`(--[a-z][a-z-]+)", page.read_text("utf-8"))) - flags <= {"--help"}


@each_page
def test_its_imports_resolve(page):
    for block in blocks(page.read_text("utf-8"), "python"):
        for node in ast.walk(ast.parse(block)):
            if isinstance(node, ast.Import | ast.ImportFrom) and "commonground" in (line := ast.unparse(node)):
                exec(line, {})


def test_the_pages_that_the_source_names_exist():
    folders = ("commonground/cli", "envs", "agents", "training", "evaluation", "benchmarks", "examples")
    files = [
        file for each in folders for end in ("py", "toml", "sh") for file in (ROOT / each).rglob(f"*.{end}")
    ]
    sources = [file.read_text("utf-8") for file in files if "node_modules" not in file.parts]
    named = {name for text in sources for name in re.findall(r"docs/([\w-]+\.md)", text)}
    assert named
    assert named <= {page.name for page in PAGES}


def test_the_games_page_is_current():
    made = runpy.run_path(str(ROOT / "docs" / "game_pages.py"))
    assert made["PAGE"].read_text() == made["page"](), "it is stale: run `python docs/game_pages.py`"
