"""Reads the weights that torch has saved, for the layers below, which never import it."""

import io

import torch

from commonground.envs.core.records import Array


def read_weights(content: bytes) -> dict[str, Array]:
    """A state dict as float32 arrays. Torch builds tensors and plain containers, and refuses anything else."""
    saved = torch.load(io.BytesIO(content), map_location="cpu", weights_only=True)
    return {str(name): tensor.detach().float().numpy() for name, tensor in saved.items()}
