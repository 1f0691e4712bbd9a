"""Self-play on Stable-Baselines3. This is the only part that needs torch."""

from commonground.training.as_bot import as_bot
from commonground.training.config import TrainConfig
from commonground.training.fine_tuning import fine_tune
from commonground.training.run import Run, train
from commonground.training.vec_env import OneSeatVecEnv

__all__ = ["OneSeatVecEnv", "Run", "TrainConfig", "as_bot", "fine_tune", "train"]
