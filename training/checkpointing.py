"""Checkpoints: weights, optimiser state and league in one safetensors file, so they open without pickle."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

import torch
from pydantic import BaseModel

from commonground.agents.botfile import read_tensors, write_tensors
from commonground.envs.core.errors import validated
from commonground.envs.core.records import Array
from commonground.training.ppo import SelfPlayPPO

CHECKPOINT_FILE = "checkpoint.safetensors"


class CheckpointInfo(BaseModel):
    format: Literal["commonground-checkpoint"] = "commonground-checkpoint"
    version: Literal[1, 2, 3] = 3  # Earlier ones may hold one network for both roles, and Adam's state alone.
    config: dict[str, Any]
    ruleset: dict[str, Any]  # Whole, so that the run goes on under it even if the default changes.
    decisions: int
    batches: int
    snapshots: int
    curve: list[dict[str, float]]


class Checkpoint(NamedTuple):
    info: CheckpointInfo
    tensors: dict[str, Array]

    def restore(self, model: SelfPlayPPO) -> None:
        self_play, policy = model.self_play, model.policy
        policy.load_weights(self._under("policy"))
        moments = {
            index: {key: torch.tensor(array) for key, array in self._under(f"optimiser/{name}").items()}
            for index, (name, _) in enumerate(policy.named_parameters())
        }
        policy.optimizer.load_state_dict({**policy.optimizer.state_dict(), "state": moments})
        snapshots = (self._under(f"snapshot{index}") for index in range(self.info.snapshots))
        self_play.league.snapshots = [policy.to_network(weights) for weights in snapshots]
        self_play.batches_played = self.info.batches
        model.num_timesteps = self.info.decisions

    def _under(self, prefix: str) -> dict[str, Array]:
        names = (name for name in self.tensors if name.startswith(f"{prefix}/"))
        return {name.removeprefix(f"{prefix}/"): self.tensors[name] for name in names}


def read_checkpoint(path: Path) -> Checkpoint:
    tensors, metadata = read_tensors(path, "checkpoint")
    return Checkpoint(validated(CheckpointInfo, metadata, str(path)), tensors)


def write_checkpoint(path: Path, model: SelfPlayPPO, curve: list[dict[str, float]]) -> None:
    self_play, policy = model.self_play, model.policy
    groups: dict[str, Mapping[str, Array]] = {"policy": policy.weights()}
    for name, parameter in policy.named_parameters():
        moments = policy.optimizer.state[parameter]
        groups[f"optimiser/{name}"] = {key: tensor.cpu().numpy() for key, tensor in moments.items()}
    groups |= {f"snapshot{index}": network.weights for index, network in enumerate(self_play.league.snapshots)}
    info = CheckpointInfo(
        config=self_play.config.model_dump(mode="json"),
        ruleset=self_play.table.ruleset.whole(),
        decisions=model.num_timesteps,
        batches=self_play.batches_played,
        snapshots=len(self_play.league.snapshots),
        curve=curve,
    )
    tensors = {f"{prefix}/{name}": array for prefix, group in groups.items() for name, array in group.items()}
    write_tensors(path, tensors, info)
