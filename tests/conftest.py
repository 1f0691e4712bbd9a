import pytest

from commonground.evaluation.report import Chart

_DRAWN = {}


@pytest.fixture(autouse=True)
def each_chart_drawn_once(request, monkeypatch):
    """Drawing is most of a small report's time. A test that looks at its own charts is marked `charts`."""

    def svg(chart):
        if chart.title not in _DRAWN:
            _DRAWN[chart.title] = chart.render()
        return _DRAWN[chart.title]

    if not request.node.get_closest_marker("charts"):
        monkeypatch.setattr(Chart, "svg", property(svg))
