"""Import paths and names of earlier releases, forwarded to where they are now. Nothing of ours uses them."""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from operator import attrgetter
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

_ROOT = "commonground."
_RULES = "agendas board cards choices collective dealing dial effects income initiative packing reckoning"

# A package's entry covers the modules in it.
MODULES = {
    **{f"envs.common_ground.{name}": f"envs.common_ground.rules.{name}" for name in _RULES.split()},
    **{
        f"envs.common_ground.{name}": f"envs.common_ground.rules.{name}"
        for name in ("rounds", "scoring", "story", "turns")
    },
    **{
        f"envs.common_ground.{name}": f"envs.common_ground.render.{name}"
        for name in ("captions", "history", "picture", "text")
    },
    **{
        f"envs.common_ground.view_{name}": f"envs.common_ground.view.{name}"
        for name in ("checks", "guesses", "kernels", "model", "reading")
    },
    "envs.common_ground.observation": "envs.common_ground.view.observation",
    "envs.core.games": "envs.core.states",
    "envs.core.machine": "envs.core.intrinsics",
    "envs.core.record": "envs.core.replays",
    "agents.dealer": "agents.rollout",
    "agents.serving.sitting": "agents.serving.session",
    "training.checkpoint": "training.checkpointing",
    "training.keeper": "training.run_folder",
    "cli.failures": "cli.showing",
    "evaluation.adapting": "training.fine_tuning",
    "evaluation.balance.basis": "evaluation.balance.provenance",
    "evaluation.balance.findings": "evaluation.core.findings",
    "evaluation.balance.full_report": "evaluation.balance.report",
    "evaluation.balance.playing": "evaluation.balance.results",
    "evaluation.balance.study": "evaluation.balance.results",
    "evaluation.balance.tallies": "evaluation.core.estimates",
    "evaluation.balance.wording": "evaluation.report.english",
    "evaluation.beliefs": "evaluation.strength.beliefs",
    "evaluation.bluff.trial": "evaluation.bluff.matches",
    "evaluation.bluff.wording": "evaluation.bluff.results",
    "evaluation.budgets": "evaluation.core.budgets",
    "evaluation.exploit": "evaluation.strength.exploiters",
    "evaluation.exploit_store": "evaluation.strength.exploitability",
    "evaluation.outcomes": "evaluation.core.metrics",
    "evaluation.outcomes.outcome": "evaluation.core.metrics",
    "evaluation.ratings": "evaluation.strength.ratings",
    "evaluation.scores": "evaluation.core.scores",
    "evaluation.statistics": "evaluation.core.estimates",
    "evaluation.strength_reports": "evaluation.strength.reports",
    "evaluation.tournament": "evaluation.strength.cross_play",
    "evaluation.what_if.estimates": "evaluation.what_if.contrast",
    "evaluation.what_if.pages": "evaluation.what_if.reports",
    "evaluation.what_if.trials": "evaluation.what_if.experiment",
    "evaluation.what_if.wording": "evaluation.what_if.text",
    "evaluation.workers": "evaluation.core.workers",
}
for _game in ("common_ground", "tragedy"):
    MODULES |= {
        f"envs.{_game}.coaching": f"envs.{_game}.training_hints",
        f"agents.{_game}": f"agents.games.{_game}",
        f"agents.export.{_game}": f"agents.games.{_game}.export",
        f"evaluation.balance.{_game}": f"evaluation.games.{_game}.balance",
        f"evaluation.bluff.{_game}": f"evaluation.games.{_game}.bluff",
        f"evaluation.bluff.{_game}.telling": f"evaluation.games.{_game}.bluff.text",
        f"evaluation.outcomes.{_game}": f"evaluation.games.{_game}.metrics",
    }

# By today's module: an old name, and its new one there or "module:name". "*" is where all others went.
NAMES = {
    "envs.common_ground.render.history": {"*": "envs.common_ground.rules.wording"},
    "envs.common_ground.rules.cards": {"*": "envs.common_ground.language.effects"},
    "envs.common_ground.ruleset": {"*": "envs.common_ground.rules.values"},
    "envs.common_ground.training_hints": {"COACHING": "HINTS"},
    "envs.common_ground.view": {"*": "envs.common_ground.view.writing"},
    "envs.core.game": {"Coaching": "TrainingHints", "Game.coaching": "hints"},
    "envs.tragedy.training_hints": {"COACHING": "HINTS"},
    "agents.loading": {"*": "agents.panel"},
    "agents.rollout": {
        "Dealer": "Rollout",
        "Stumble": "FailedMove",
        "Rollout.stumbles": "failed_moves",
        "Rollout.raise_any_stumble": "raise_any_failure",
    },
    "agents.serving.session": {"Sitting": "Session"},
    "training.fine_tuning": {"adapt": "fine_tune"},
    "training.run_folder": {"Keeper": "RunFolder"},
    "evaluation.balance.headline": {"*": "evaluation.core.panels"},
    "evaluation.balance.results": {"Match": "MatchResult", "Study": "Survey"},
    "evaluation.bluff.matches": {
        "Trial": "Contest",
        "Outcome": "agents.match:Measured",
        "share": "evaluation.core.estimates:mean_share",
        "*": "evaluation.core.estimates",
    },
    "evaluation.bluff.results": {"*": "evaluation.core.figures"},
    "evaluation.core.estimates": {"counts_by": "evaluation.core.metrics:counts_by"},
    "evaluation.core.findings": {"Part": "evaluation.balance.results:Part"},
    "evaluation.core.metrics": {
        "Outcome": "Metric",
        "find_outcomes": "find_metrics",
        "outcomes_of": "metrics_of",
    },
    "evaluation.what_if.experiment": {"Bench": "Experiment", "Trial": "Arm", "Tallies": "Columns"},
    "evaluation.what_if.restriction": {"SeatTrial": "SeatArm"},
}


def _moved_to(name: str) -> str | None:
    for end in (index for index in range(len(name), 0, -1) if name[index : index + 1] in ("", ".")):
        if name[:end] in MODULES:
            return MODULES[name[:end]] + name[end:]
    return None


def _forwarded(module: ModuleType, name: str) -> Any:
    names = NAMES[module.__name__.removeprefix(_ROOT)]
    if name in names:
        return resolve_name(_ROOT + names[name]) if ":" in names[name] else getattr(module, names[name])
    # A package's own modules are asked for here before they are imported.
    is_submodule = PathFinder.find_spec(name, vars(module).get("__path__", [])) is not None
    if "*" in names and not name.startswith("_") and not is_submodule:
        others = vars(import_module(_ROOT + names["*"]))
        if name in others:
            return others[name]
    raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")


class _WithOldNames(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        vars(module)["__getattr__"] = partial(_forwarded, module)
        for old, new in NAMES[module.__name__.removeprefix(_ROOT)].items():
            if "." in old:
                owner, attribute = old.split(".")
                setattr(getattr(module, owner), attribute, property(attrgetter(new)))


class _Alias(SourceFileLoader):
    """`path` is the name of the module to stand for."""

    def exec_module(self, module: ModuleType) -> None:
        target = import_module(self.path)
        if any(old.startswith(f"{module.__name__.removeprefix(_ROOT)}.") for old in MODULES):
            vars(target).setdefault("__path__", [])  # It was a package.
        sys.modules[module.__name__] = target


class Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None = None, target: Any = None) -> ModuleSpec | None:
        if not name.startswith(_ROOT):
            return None
        if name.startswith(f"{_ROOT}evaluation.bluff.") and name.endswith((".workshop", ".building", ".aids")):
            raise ModuleNotFoundError(f"{name} is now benchmarks/bluff_recipe, in a clone.", name=name)
        if (new := _moved_to(name.removeprefix(_ROOT))) is not None:
            return ModuleSpec(name, _Alias(name, _ROOT + new))
        spec = PathFinder.find_spec(name, path) if name.removeprefix(_ROOT) in NAMES else None
        if spec is not None and spec.origin is not None:
            spec.loader = _WithOldNames(name, spec.origin)
        return spec
