import inspect

from tests.surface import MODULES, SNAPSHOT, parameters, public_objects, shown, surface


def test_all_that_the_manual_has_ever_shown_is_still_there():
    stored, now = set(SNAPSHOT.read_text().splitlines()), set(surface())
    assert stored - now == set(), "programs rely on these"
    assert set(shown(now)) - stored == set(), "to promise these for good, run `python -m tests.surface`"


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
