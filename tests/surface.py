"""The public surface as lines of text. `python -m tests.surface` adds what the manual now shows."""

import inspect
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import typer

ROOT = Path(__file__).parents[1]
SNAPSHOT = ROOT / "tests" / "samples" / "public_surface.txt"
MODULES = [
    "commonground.envs",
    "commonground.envs.common_ground_v0",
    "commonground.envs.common_ground_v1",
    "commonground.envs.common_ground_v2",
    "commonground.envs.tragedy_v0",
    "commonground.agents",
    "commonground.agents.llm",
    "commonground.training",
    "commonground.evaluation",
    "commonground.evaluation.study",
    "commonground.evaluation.fix",
    "commonground.evaluation.balance",
    "commonground.evaluation.what_if",
    "commonground.evaluation.bluff",
    "commonground.evaluation.arena",
    "commonground.evaluation.strength",
    "commonground.evaluation.datasets",
    "commonground.evaluation.playtests",
]


def public_objects(modules=MODULES):
    """By path: each name in an `__all__`, and each method that a class of ours gives it."""
    for module in map(import_module, modules):
        for name in module.__all__:
            scope = {}
            exec(f"from {module.__name__} import {name}", scope)
            yield f"{module.__name__}.{name}", (thing := scope[name])
            for owner in thing.__mro__ if inspect.isclass(thing) else ():
                for member in vars(owner) if owner.__module__.startswith("commonground") else ():
                    if not member.startswith(("_", "model_")) and member not in getattr(
                        thing, "__dataclass_fields__", ()
                    ):
                        yield f"{module.__name__}.{name}.{member}", getattr(thing, member)


def parameters(thing):
    ours = callable(thing) and getattr(thing, "__module__", "").startswith("commonground")
    if not ours or (inspect.isclass(thing) and issubclass(thing, Exception)):
        return []
    return [each for each in inspect.signature(thing).parameters.values() if each.name != "self"]


def surface(modules=MODULES) -> Iterator[str]:
    """A line for each thing that a program may rely on, so that an addition changes no line."""
    from commonground.agents.serving.http import create_app
    from commonground.agents.serving.roster import Roster
    from commonground.cli.app import app

    for path, thing in public_objects(modules):
        yield path
        for place, each in enumerate(parameters(thing)):
            where = f" at {place}" * (each.kind == each.POSITIONAL_OR_KEYWORD and place < 6)
            yield f"{path}({each.name}{where}{' optional' * (each.default is not each.empty)})"
    for verb, command in typer.main.get_command(app).commands.items():
        yield from (
            f"commonground {verb} {flag}" for each in command.params for flag in each.opts + each.secondary_opts
        )
    for route, methods in create_app(Roster()).openapi()["paths"].items():
        yield from (f"{method.upper()} {route}" for method in methods)


def shown(lines, root=ROOT):
    """Those whose every name is in the manual, the README or an example. Only these are promised."""
    pages = [root / "README.md", *root.glob("docs/**/*.md"), *root.glob("examples/*.py")]
    text = " ".join(page.read_text("utf-8") for page in pages if page.name != "reference.md")
    words = {*re.findall(r"\w+", text), "at", "optional", "GET", "POST", "DELETE"}
    return [line for line in lines if {*re.findall(r"[^\W\d]\w*", line)} <= words]


if __name__ == "__main__":
    known = SNAPSHOT.read_text().splitlines() if SNAPSHOT.exists() else []
    SNAPSHOT.write_text("\n".join(sorted({*known, *shown(surface())})) + "\n")
