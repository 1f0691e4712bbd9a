"""The one scorer of bots, behind `tournament`, `yardstick`, `beliefs`, `exploit`, `bluff` and `arena`.

A verb chooses scenarios (`scenarios.py`) and their scores (`scores.py`). The scorer plays them as arms of the
lab (`scorer.py`), and the verb words their `Figures`, joined over scenarios and panels (`pooling.py`).
"""
