"""TorchRL's PPO on the AEC environment, one network for every seat. Arguments: game, updates, games each."""

import sys

import pettingzoo
import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss

import commonground.envs  # noqa: F401 (registers the games)

SEEN, MASK, ACTION = ("seats", "observation", "observation"), ("seats", "action_mask"), ("seats", "action")
LOGITS, LOG_PROB, VALUE = ("seats", "logits"), ("seats", "action_log_prob"), ("seats", "state_value")


class Network(nn.Module):
    def __init__(self, scale, outputs):
        super().__init__()
        self.register_buffer("scale", torch.tensor(scale))
        self.layers = MLP(len(scale), outputs, num_cells=[128, 128], activation_class=nn.ReLU)

    def forward(self, observations):
        return self.layers(observations * self.scale)


def decisions_of(game):
    """TorchRL holds every seat at every step. Keep the mover's rows, each with that seat's final reward."""
    seats = game["seats"]
    seats["value_target"] = game["next", "seats", "reward"][-1].expand(*seats.shape, 1)
    return seats[seats["mask"]]


def main(game="common_ground", updates=20, games=8):
    torch.manual_seed(0)
    aec = pettingzoo.make("aec", f"commonground/{game}-v0")
    env = PettingZooWrapper(aec, use_mask=True, group_map={"seats": aec.possible_agents}, seed=0)
    scale = aec.table.game.layout.scale
    actor = ProbabilisticActor(
        TensorDictModule(Network(scale, len(aec.action_names)), [SEEN], [LOGITS]),
        in_keys={"logits": LOGITS, "mask": MASK},
        out_keys=[ACTION],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
        log_prob_key=LOG_PROB,
    )
    critic = ValueOperator(Network(scale, 1), [SEEN], [VALUE])
    ppo = ClipPPOLoss(actor, critic, entropy_coeff=0.03, normalize_advantage=True)
    ppo.set_keys(action=ACTION, sample_log_prob=LOG_PROB, value=VALUE, value_target=("seats", "value_target"))
    optimiser, losses = torch.optim.Adam(ppo.parameters(), 1e-3), []
    for update in range(int(updates)):
        with torch.no_grad():
            seats = torch.cat([decisions_of(env.rollout(10_000, actor)) for _ in range(int(games))])
            batch = critic(TensorDict(seats=seats, batch_size=seats.shape))
            batch["advantage"] = batch["seats", "value_target"] - batch[VALUE]
        for _ in range(4):
            parts = ppo(batch)
            optimiser.zero_grad()
            (parts["loss_objective"] + parts["loss_critic"] + parts["loss_entropy"]).backward()
            optimiser.step()
            losses.append(parts["loss_critic"].item())
        print(f"update {update}: {len(batch)} decisions, value loss {losses[-1]:.3f}")
    return env, actor, losses


if __name__ == "__main__":
    main(*sys.argv[1:])
