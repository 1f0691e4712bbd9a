"""The kit that every self-contained HTML report is written with. Matplotlib loads only to draw a chart."""

from commonground.evaluation.report.blocks import Block, Chart, Details, Finding, Grid, Section
from commonground.evaluation.report.charts import chart, interval_chart, line_chart
from commonground.evaluation.report.files import prepare_folder, write_csv, write_json
from commonground.evaluation.report.page import Page

__all__ = [
    "Block",
    "Chart",
    "Details",
    "Finding",
    "Grid",
    "Page",
    "Section",
    "chart",
    "interval_chart",
    "line_chart",
    "prepare_folder",
    "write_csv",
    "write_json",
]
