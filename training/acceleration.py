"""Rollouts run their networks on torch, in bfloat16 on the CPUs where that is faster."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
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
from commonground.training.quantised import Int8Network

_ROW_STEP = 16
_FEWEST_ROWS = 24  # Below this, calling torch costs more than it saves.


def hidden_dtype(config: TrainConfig) -> torch.dtype:
    """Of the hidden layers' arithmetic. Weights and the head stay float32."""
    wanted = config.ppo.bfloat16 and config.device == "cpu"
    return torch.bfloat16 if wanted and bfloat16_is_faster(get_host_cpu_features()) else torch.float32


def bfloat16_is_faster(cpu: Mapping[str, bool]) -> bool:
    """With AMX, or on AMD (which alone has SSE4a). Intel's AVX-512 does it at half float32's speed."""
    return bool(cpu.get("amx-bf16") or (cpu.get("avx512bf16") and cpu.get("sse4a")))


@contextmanager
def without_denormals() -> Iterator[None]:
    """An idle unit's momentum fades into them, and they make its layer's step a hundred times slower."""
    flushing = bool(torch.tensor(1e-30) * 1e-10 == 0)  # torch has no getter, and runs can nest.
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(flushing)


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
    twin, network = copy(bot), bot.network_at(table)
    in_int8 = config.ppo.int8_frozen and not network.factory and get_host_cpu_features().get("avx512vnni")
    twin.network = Int8Network(network) if in_int8 else accelerated(network, config)
    twin.game, twin.home = table.game, table
    return twin
