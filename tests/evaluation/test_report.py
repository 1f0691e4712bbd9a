import csv
from xml.etree import ElementTree

import matplotlib
import pytest

from commonground.evaluation.core.estimates import rate
from commonground.evaluation.report import (
    Details,
    Finding,
    Grid,
    Page,
    Section,
    interval_chart,
    line_chart,
)
from commonground.evaluation.report.files import csv_bytes

pytestmark = pytest.mark.charts

MARKUP = "<script>alert(1)</script>"


def words_in(chart):
    return [text.text for text in ElementTree.fromstring(chart.svg).iterfind(".//{*}text")]


def test_text_stays_text_everywhere_on_a_page():
    grid = Grid(MARKUP, [MARKUP, MARKUP], [[MARKUP, MARKUP]], MARKUP)
    sections = [Section(MARKUP, [MARKUP, Details(MARKUP, [grid])])] * 3
    html = Page(
        MARKUP, [MARKUP], {MARKUP: MARKUP}, [Finding(*[MARKUP] * 5, [Finding(*[MARKUP] * 5)])], MARKUP, sections
    ).html()
    assert "<script" not in html
    assert html.count("&lt;script&gt;") > 20


def test_a_chart_shows_awkward_names_as_typed_and_leaves_matplotlib_as_it_was():
    before = dict(matplotlib.rcParams)
    names = [r"$\nonsense$", "_hidden", "<b>太陽</b>"]
    estimates = [rate([1, 0]), rate([]), rate([1])]
    chart = interval_chart("Title", [*names[:2], "be\x07ll"], dict.fromkeys(names, estimates), "Axis")
    assert {*names, "bell"} <= set(words_in(chart))
    assert dict(matplotlib.rcParams) == before


def test_the_same_figures_draw_the_same_chart():
    first, second = (line_chart("T", [1, 2], {"a": [rate([1, 0])] * 2}, "x", "y") for _ in range(2))
    assert first.svg == second.svg


def test_a_spreadsheet_gets_no_formula_but_keeps_negative_numbers(tmp_path):
    (tmp_path / "a.csv").write_bytes(csv_bytes(["=head", "b"], [["+1", -2], [" @x", None], ["a,\nb", "é"]]))
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [["'=head", "b"], ["'+1", "-2"], ["' @x", ""], ["a,\nb", "é"]]
