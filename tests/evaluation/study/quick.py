"""A study's every step with next to no training, which will do since the panel reads a box at sight."""

from commonground.evaluation.fix import running as fixing
from commonground.evaluation.study import examining, probing, running
from commonground.evaluation.study.results import Workload


def with_token_training(monkeypatch, games):
    each = Workload(
        decisions=1000,
        exploiter_decisions=1000,
        exploiter_games=8,
        games=games,
        trial_decisions=1000,
        trial_games=games,
        screening_games=games // 3,
    )
    for module in (running, fixing):
        monkeypatch.setattr(module, "workload_for", lambda *_: each)
    monkeypatch.setattr(probing, "FEWEST_TO_SETTLE", 0)
    monkeypatch.setattr(examining, "FEWEST_TO_SETTLE", 0)
    monkeypatch.setattr(examining, "FEWEST_TO_ATTACK", 0)
    monkeypatch.setattr(examining, "_attacked", lambda inquiry, table, bots: [{}] * len(bots))
    monkeypatch.setattr(examining, "exploiter_reach", lambda *_: 0.02)
