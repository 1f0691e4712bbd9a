"""The kit that every report is written with. Matplotlib loads only to draw a chart."""

from commonground.evaluation.report.blocks import Block, Bullets, Chart, Details, Finding, Grid, Section
from commonground.evaluation.report.charts import chart, interval_chart, line_chart
from commonground.evaluation.report.files import write_json
from commonground.evaluation.report.page import Page
from commonground.evaluation.report.report import Document, Report, Rows, in_bullets

__all__ = [
    "Block",
    "Bullets",
    "Chart",
    "Details",
    "Document",
    "Finding",
    "Grid",
    "Page",
    "Report",
    "Rows",
    "Section",
    "chart",
    "in_bullets",
    "interval_chart",
    "line_chart",
    "write_json",
]
