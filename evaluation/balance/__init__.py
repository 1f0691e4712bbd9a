"""Is the game fair, and what should its designer look at first? With the pieces for a topic of your own."""

from commonground.evaluation.balance.planning import measure_balance
from commonground.evaluation.core.findings import Check, Flag
from commonground.evaluation.core.knobs import Knob
from commonground.evaluation.lab.topics import Told, Topic
from commonground.evaluation.report import interval_chart, line_chart

__all__ = ["Check", "Flag", "Knob", "Told", "Topic", "interval_chart", "line_chart", "measure_balance"]
