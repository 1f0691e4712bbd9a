import gc
import os

import pytest

from commonground.evaluation.report import Chart

_DRAWN = {}
os.environ["COMMONGROUND_SPEED"] = "1"  # So that no test depends on the clock, or writes to the user's cache.

# With torch and the other libraries loaded, the collector's usual pace takes a tenth of a run.
gc.set_threshold(20_000)


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(autouse=True, scope="session")
def no_waiting_for_the_disk():
    """What `fsync` guards against is a loss of power, which no test can see."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", os.fstat)
        yield


@pytest.fixture(autouse=True)
def each_chart_drawn_once(request, monkeypatch):
    """Drawing is most of a small report's time. A test that looks at its own charts is marked `charts`."""

    def svg(chart):
        if chart.title not in _DRAWN:
            _DRAWN[chart.title] = chart.render()
        return _DRAWN[chart.title]

    if not request.node.get_closest_marker("charts"):
        monkeypatch.setattr(Chart, "svg", property(svg))
