import inspect
from importlib import import_module

import pytest

from tests.surface import MODULES, SNAPSHOT, parameters, public_objects, surface


def test_the_snapshot_is_the_public_surface():
    stored, now = set(SNAPSHOT.read_text().splitlines()), set(surface())
    assert stored - now == set(), "programs rely on these"
    assert now - stored == set(), "to promise these for good, run `python -m tests.surface`"


def test_every_public_parameter_is_documented():
    things = dict(public_objects())
    for path, thing in things.items():
        owner, _, name = path.rpartition(".")
        bases = getattr(things.get(owner), "__mro__", ())
        if not any(name in vars(base) and not base.__module__.startswith("commonground") for base in bases):
            assert [
                each.name for each in parameters(thing) if f"{each.name}:" not in (inspect.getdoc(thing) or "")
            ] == [], path


def test_the_reference_lists_every_public_module():
    page = (SNAPSHOT.parents[2] / "docs" / "reference.md").read_text()
    assert [line.removeprefix("::: ") for line in page.splitlines() if line.startswith(":::")] == MODULES


def test_every_released_module_still_imports():
    for name in SNAPSHOT.with_name("released_modules.txt").read_text().split():
        assert inspect.ismodule(import_module(name))


def test_moved_names_are_the_very_same_objects():
    from commonground.agents.dealer import Dealer
    from commonground.agents.rollout import Rollout
    from commonground.envs import find_game
    from commonground.envs.common_ground.view import write_view
    from commonground.evaluation import Metric, strength
    from commonground.evaluation.exploit import exploit
    from commonground.evaluation.outcomes.outcome import Outcome
    from commonground.evaluation.statistics import percent, rate

    game = find_game("common-ground")
    assert (Dealer, Outcome, exploit) == (Rollout, Metric, strength.exploit)
    assert (write_view, game.coaching) == (game.write_view, game.hints)
    assert percent(rate([1, 0] * 50)) == "50.0% (40.4 to 59.6)"
    with pytest.raises(ImportError):
        from commonground.envs.common_ground.view import never_there  # noqa: F401
