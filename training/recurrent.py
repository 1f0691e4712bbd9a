"""A network with memory, for `train(network=Gru)`, and a pattern for your own."""

import torch
from torch import Tensor, nn


class Gru(nn.Module):
    """Two ReLU layers, and a GRU beside the last, so that the present need not squeeze through the memory."""

    state_size = 64

    def __init__(self, observation_size: int) -> None:
        super().__init__()
        self.encoder = nn.Sequential(
            nn.Linear(observation_size, 192), nn.ReLU(), nn.Linear(192, 128), nn.ReLU()
        )
        self.memory = nn.GRUCell(128, self.state_size)
        self.decoder = nn.Sequential(nn.Linear(128 + self.state_size, 128), nn.ReLU())

    def forward(self, observations: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        present = self.encoder(observations)
        state = self.memory(present, state)
        return self.decoder(torch.cat([present, state], dim=1)), state
