"""Keeps a run's folder: config, checkpoints, bot files, the learning curve and scores against fixed bots."""

from collections.abc import Callable
from pathlib import Path

from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import configure

from commonground.agents.botfile import SUFFIX, BotInfo, read_bot, save_bot
from commonground.agents.lineup import Lineup
from commonground.agents.match import play_games
from commonground.agents.neural import NeuralBot
from commonground.envs.core.chance import derived_seed
from commonground.envs.core.files import write_atomically
from commonground.outputs import Output, config_name
from commonground.training.checkpointing import CHECKPOINT_FILE, Checkpoint, write_checkpoint
from commonground.training.ppo import SelfPlayPPO

TENSORBOARD_FOLDER = "tensorboard"
_MOST_CURVE_POINTS = 2000


def current_bot(model: SelfPlayPPO, name: str) -> NeuralBot:
    config, table = model.self_play.config, model.self_play.table
    info = BotInfo(
        version=3 if config.network else 2 if len(model.policy.towers) > 1 else 1,
        game=table.game.name,
        environment=table.game.env_name,
        layout=table.game.layout.fingerprint,
        ruleset_hash=table.ruleset.fingerprint,
        roles=config.learned_roles(),
        decisions=model.num_timesteps,
        config=config.model_dump(mode="json"),
    )
    return NeuralBot(name, model.policy.to_network(), info, config.seed)


class RunFolder(BaseCallback):
    """Saves only between an update and the next batch, where the run can be taken up exactly.

    It leaves the folder alone until its first checkpoint is ready, so a run that cannot start loses nothing.
    """

    model: SelfPlayPPO

    def __init__(
        self, output: Output, resumed: Checkpoint | None, progress: Callable[[int, int], None] | None
    ) -> None:
        super().__init__()
        self.output, self.folder = output, output.path
        self.curve = resumed.info.curve if resumed else []
        self.progress = progress
        self._saved_at: int | None = None

    def _on_rollout_start(self) -> None:
        every = self.model.self_play.config.checkpoint_every
        due = self._saved_at is None or self.model.num_timesteps // every > self._saved_at // every
        if self.n_calls and due:
            self._save()

    def _on_step(self) -> bool:
        config, decisions = self.model.self_play.config, self.model.num_timesteps
        if not self.curve or decisions - self.curve[-1]["decisions"] >= config.decisions / _MOST_CURVE_POINTS:
            self.curve.append({"decisions": decisions, **self.model.figures})
        if self.progress is not None:
            self.progress(min(decisions, config.decisions), config.decisions)
        return True

    def _on_training_end(self) -> None:
        self._save()
        self.logger.dump(self.model.num_timesteps)

    def _save(self) -> None:
        is_first, self._saved_at = self._saved_at is None, self.model.num_timesteps
        if self.folder is None:
            return
        config = config_name(self.folder)
        if self.output.going_on:
            self._write(self.folder, config)
        else:
            with self.output.drafting() as draft:
                self._write(draft, config)
        if is_first:
            self._open_log(self.folder)
        if self.model.self_play.config.evaluation_games:
            self._evaluate(current_bot(self.model, "learner"))

    def _write(self, folder: Path, config: str) -> None:
        write_checkpoint(folder / CHECKPOINT_FILE, self.model, self.curve)
        write_atomically(folder / config, self.model.self_play.config.to_toml())
        self._save_bots(folder)

    def finished_bot(self, folder: Path) -> NeuralBot:
        """As stored, unless the run was killed between its last checkpoint and its bot files."""
        bot = current_bot(self.model, str(folder))
        files = [folder / f"{role}{SUFFIX}" for role in self.model.self_play.config.learned_roles()]
        stored = [read_bot(file, bot.game, bot.network.factory) for file in files if file.exists()]
        if [info.decisions for _, info in stored] == [self.model.num_timesteps] * len(files):
            return NeuralBot(bot.name, *stored[0], self.model.self_play.config.seed)
        self._save_bots(folder)
        return bot

    def _save_bots(self, folder: Path) -> None:
        bot = current_bot(self.model, "learner")
        assert bot.info is not None
        for role in bot.info.roles:
            save_bot(folder / f"{role}{SUFFIX}", bot.network, bot.info)

    def _open_log(self, folder: Path) -> None:
        """It starts with the figures of the first batch, which was played before the folder was ours."""
        first = self.logger.name_to_value | {f"games/{name}": each for name, each in self.model.figures.items()}
        self.model.set_logger(configure(str(folder / TENSORBOARD_FOLDER), ["tensorboard"]))
        for name, value in first.items():
            self.logger.record(name, value)
        self.logger.dump(self.model.num_timesteps)

    def _evaluate(self, bot: NeuralBot) -> None:
        """The same deals each time, with no aids, against the frozen bots or the first styles."""
        self_play = self.model.self_play
        config, game = self_play.config, self_play.league.game
        fixed = {role: styles[0] for role, styles in self_play.league.styles.items()} | self_play.league.frozen
        for role in config.learned_roles():
            one_seat = len(game.roles) == 1 or config.lone_role is not None
            lineup = Lineup(
                game, "random", **{**fixed, role: [bot, fixed.get(role, "random")] if one_seat else bot}
            )
            played = play_games(
                self_play.table.in_version(game),
                lineup,
                config.evaluation_games,
                derived_seed(config.seed, "evaluation"),
            )
            seats = played.seating == lineup.index(role)
            if seats.any():
                self.logger.record(f"against_fixed_bots/wins_{role}", float(played.games.wins[seats].mean()))
                self.logger.record(
                    f"against_fixed_bots/reward_{role}", float(played.games.rewards[seats].mean())
                )
