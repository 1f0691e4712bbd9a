"""What makes torch's updates quick on a CPU."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np
import torch
from llvmlite.binding import get_host_cpu_features
from torch import Tensor

from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import Array

_ROW_STEP = 128


def hidden_dtype(device: str) -> torch.dtype:
    """Of the hidden layers' arithmetic in an update. Weights, the head and all play stay float32."""
    return torch.bfloat16 if device == "cpu" and bfloat16_is_faster(get_host_cpu_features()) else torch.float32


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


def inputs(observations: Array, columns: Array, dtype: torch.dtype) -> Tensor:
    """Those columns, padded with rows to one of few shapes: torch compiles a bfloat16 product for each."""
    padding = -len(observations) % _ROW_STEP if dtype == torch.bfloat16 else 0
    chosen = np.zeros((len(observations) + padding, len(columns)), np.int8)
    _gather(np.ascontiguousarray(observations), columns.astype(np.uint32), chosen)
    return torch.from_numpy(chosen).to(dtype)


@kernel
def _gather(observations: Array, columns: Array, chosen: Array) -> None:
    for row in range(len(observations)):
        seen, kept = observations[row], chosen[row]
        for index in range(len(columns)):
            kept[index] = seen[columns[index]]
