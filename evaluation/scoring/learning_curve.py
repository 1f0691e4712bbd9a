"""Whether an exploiter is still learning. This module imports torch."""

import numpy as np
from scipy import stats
from stable_baselines3.common.callbacks import BaseCallback

from commonground.training.ppo import SelfPlayPPO

_FEWEST_BATCHES = 30  # To call a curve flat on.


class LearningCurve(BaseCallback):
    """Notes one figure of each batch, and stops the run once it is flat to within `tolerance`."""

    model: SelfPlayPPO

    def __init__(self, figure: str, tolerance: float | None) -> None:
        super().__init__()
        self.figure, self.tolerance = figure, tolerance
        self.points: list[tuple[int, float]] = []
        self.flat = False
        self._unaided = 0  # Batches since the aids ended.

    def rise(self) -> tuple[float, float]:
        """What a straight line gains over the later half of the unaided batches, and its standard error."""
        later = self.points[len(self.points) - self._unaided // 2 :]
        if len(later) < 3:
            return 0.0, np.inf
        line, span = stats.linregress(*np.transpose(later)), later[-1][0] - later[0][0]
        return line.slope * span, line.stderr * span

    def _on_step(self) -> bool:
        figures = self.model.figures
        self.points.append((self.model.num_timesteps, figures[self.figure]))
        self._unaided += not figures["aid"]
        if self.tolerance is not None and self._unaided >= _FEWEST_BATCHES:
            rise, error = self.rise()
            # It is looked at after every batch, so sooner or later noise alone would tilt it downward.
            self.flat = bool(max(rise, 0) + 2 * error < self.tolerance)
        return not self.flat
