"""The topics of a table's report, in order."""

from collections.abc import Sequence

from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Table
from commonground.evaluation.balance.outcomes import OUTCOMES
from commonground.evaluation.balance.seat_order import SEAT_ORDER
from commonground.evaluation.balance.skill import SKILL
from commonground.evaluation.core.game_metrics import metrics_of
from commonground.evaluation.lab.topics import Topic, analysis_of, details_of


def topics_of(table: Table, own: Sequence[Topic] = ()) -> list[Topic]:
    if not isinstance(own, Sequence) or not all(isinstance(each, Topic) for each in own):
        raise InputError(f"topics is a list of Topic, not {own!r:.60}.")
    analysis = analysis_of(table.game)
    topics = [analysis.outcomes or OUTCOMES, SEAT_ORDER, *analysis.topics, *own, SKILL]
    if own:
        metrics_of(table, details_of(table, topics))  # Refuses a name that is taken.
        if len({each.key for each in topics} - {"metrics", "basis"}) < len(topics):
            raise InputError("A topic needs a key that no other section has.")
    return [each for each in topics if each.where(table)]
