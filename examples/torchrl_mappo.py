"""TorchRL's MAPPO on the Parallel API: the critic sees every seat. Arguments: game, updates."""

import sys

import pettingzoo
import torch
from tensordict.nn import TensorDictModule
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MaskedCategorical, MultiAgentMLP, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss, ValueEstimators

import commonground.envs  # noqa: F401 (registers the games)

SEEN, MASK, ACTION = ("seats", "observation", "observation"), ("seats", "action_mask"), ("seats", "action")
LOGITS, LOG_PROB, VALUE = ("seats", "logits"), ("seats", "action_log_prob"), ("seats", "state_value")


def main(game="tragedy", updates=20, steps=512):
    torch.manual_seed(0)
    parallel = pettingzoo.make("parallel", f"commonground/{game}-v0")
    env = PettingZooWrapper(parallel, use_mask=True, group_map={"seats": parallel.possible_agents}, seed=0)
    scale = torch.tensor(parallel.table.game.layout.scale)

    def network(outputs, centralized, key):
        layers = MultiAgentMLP(
            len(scale),
            outputs,
            parallel.table.players,
            centralized=centralized,
            share_params=not centralized,
            num_cells=[128, 128],
        )
        layers.register_forward_pre_hook(lambda _, inputs: inputs[0] * scale)
        return TensorDictModule(layers, [SEEN], [key])

    actor = ProbabilisticActor(
        network(len(parallel.action_names), False, LOGITS),
        in_keys={"logits": LOGITS, "mask": MASK},
        out_keys=[ACTION],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
        log_prob_key=LOG_PROB,
    )
    ppo = ClipPPOLoss(actor, network(1, True, VALUE), entropy_coeff=0.03)
    ends = {name: ("seats", name) for name in ("reward", "done", "terminated")}
    ppo.set_keys(action=ACTION, sample_log_prob=LOG_PROB, value=VALUE, **ends)
    ppo.make_value_estimator(ValueEstimators.GAE, gamma=1.0, lmbda=0.95)
    optimiser, losses = torch.optim.Adam(ppo.parameters(), 1e-3), []
    for update in range(int(updates)):
        with torch.no_grad():
            batch = env.rollout(int(steps), actor, break_when_any_done=False)
            ppo.value_estimator(
                batch, params=ppo.critic_network_params, target_params=ppo.target_critic_network_params
            )
        for _ in range(4):
            parts = ppo(batch)
            optimiser.zero_grad()
            (parts["loss_objective"] + parts["loss_critic"] + parts["loss_entropy"]).backward()
            optimiser.step()
            losses.append(parts["loss_critic"].item())
        print(f"update {update}: value loss {losses[-1]:.3f}")
    return losses


if __name__ == "__main__":
    main(*sys.argv[1:])
