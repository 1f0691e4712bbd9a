import numpy as np
import pytest

from commonground.envs import InputError
from commonground.evaluation import metric
from commonground.evaluation.balance import measure_balance
from commonground.evaluation.games.tragedy.metrics import METRICS
from commonground.evaluation.what_if import compare, sweep

QUICK = {"bots": "counter", "games": 40, "seed": 1, "workers": 1}


def seats(played):
    return np.full(len(played.games), played.games.table.players)


def everywhere(folder, **more):
    balance = measure_balance("tragedy", out=folder, players=3, **QUICK, **more)
    compared = compare("tragedy", changes={"players": 2}, **QUICK, **more)
    swept = sweep("tragedy", {"players": [2, 5]}, **QUICK, **more)
    assert balance.sizes[0]["metrics"]["seats"].value == 3
    assert "Chairs in use" in (folder / "report.html").read_text()
    assert compared.frozen["seats"].difference.value == -2
    assert [cell.figures["seats"].value for cell in swept.cells] == [2, 5]
    return swept.shown


def test_a_users_metric_is_in_balance_compare_and_sweep(tmp_path):
    assert "seats" in everywhere(tmp_path, metrics=[metric("Chairs in use", share=False)(seats)])


def test_so_is_one_function_added_to_the_game(tmp_path, monkeypatch):
    monkeypatch.setattr(METRICS, "metrics", list(METRICS.metrics))
    METRICS.add("Chairs in use", share=False)(seats)
    assert "seats" in everywhere(tmp_path)


def score(played):
    return 1


def ragged(played):
    return [1, 0, 1]


@pytest.mark.parametrize(
    ("own", "message"),
    [
        ([metric("")(seats)], "share=False"),
        ([metric("")(score)], "no other has"),
        ([metric("")(ragged)], "a number for each game"),
        ([seats], "@metric"),
    ],
)
def test_a_wrong_metric_is_refused_with_the_cause(own, message):
    with pytest.raises(InputError, match=message):
        measure_balance("tragedy", metrics=own, **QUICK)
