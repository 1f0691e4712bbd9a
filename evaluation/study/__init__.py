"""The main job: train several seeds, attack them, play them, and say which findings would be found again."""

from commonground.evaluation.study.running import study

__all__ = ["study"]
