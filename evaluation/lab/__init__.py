"""The one experiment behind `study`, `balance` and the what-ifs: arms, each adapted, played and measured.

A verb chooses the arms (`arms.py`). The lab runs them (`running.py`), through a cache of finished jobs
(`job_cache.py`), and gives each arm's `Figures` (`measuring.py`). Topics check and tell those (`topics.py`).
"""
