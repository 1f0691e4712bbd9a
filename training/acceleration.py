"""Rollouts run their networks on torch, in bfloat16 where the CPU has it: that is twice as fast."""

from copy import copy

import torch
from llvmlite.binding import get_host_cpu_features
from torch import Tensor

from commonground.agents.bot import Bot
from commonground.agents.network import Network
from commonground.agents.neural import NeuralBot
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.training.config import TrainConfig

_ROW_STEP = 16
_FEWEST_ROWS = 24  # Below this, calling torch costs more than it saves.


def hidden_dtype(config: TrainConfig) -> torch.dtype:
    """Of the hidden layers' arithmetic. Weights and the head stay float32."""
    native = get_host_cpu_features().get("avx512bf16", False)
    return torch.bfloat16 if config.ppo.bfloat16 and config.device == "cpu" and native else torch.float32


def inputs(observations: Tensor, dtype: torch.dtype) -> Tensor:
    """Padded with rows to one of few shapes, since torch compiles a bfloat16 product for each shape."""
    if dtype == torch.bfloat16:
        observations = torch.constant_pad_nd(observations, (0, 0, 0, -len(observations) % _ROW_STEP))
    return observations.to(dtype)


class TorchNetwork(Network):
    def __init__(self, network: Network, dtype: torch.dtype) -> None:
        vars(self).update(vars(network))
        self.dtype = dtype
        self._tensors = [
            [
                (torch.from_numpy(matrix).to(kind), torch.from_numpy(bias).to(kind))
                for (matrix, bias), kind in zip(
                    layers, [dtype] * len(self.hidden) + [torch.float32], strict=True
                )
            ]
            for layers in self.towers
        ]

    def through(self, tower: int, observations: Array) -> Array:
        if len(observations) < _FEWEST_ROWS:
            return super().through(tower, observations)
        *hidden, (head, head_bias) = self._tensors[tower]
        values = inputs(torch.from_numpy(observations), self.dtype)
        for matrix, bias in hidden:
            values = torch.addmm(bias, values, matrix).relu_()
        return torch.addmm(head_bias, values[: len(observations)].float(), head).numpy()


def accelerated(network: Network, config: TrainConfig) -> Network:
    return network if network.factory else TorchNetwork(network, hidden_dtype(config))


def accelerated_bot(bot: Bot, table: Table, config: TrainConfig) -> Bot:
    if not isinstance(bot, NeuralBot):
        return bot
    twin = copy(bot)
    twin.network, twin.game, twin.home = accelerated(bot.network_at(table), config), table.game, table
    return twin
