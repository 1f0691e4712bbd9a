"""Self-play PPO on the batch API in one file, in CleanRL's manner: read it from top to bottom.

python examples/cleanrl_ppo.py --game tragedy --players 1 --reward-scale 0.02 --steps 14 --decisions 500000
"""

import argparse
from dataclasses import asdict, dataclass

import numpy as np
import torch
from torch import nn

from commonground.envs import common_ground_v0, tragedy_v0

GAMES = {"common-ground": common_ground_v0, "tragedy": tragedy_v0}


@dataclass
class Args:
    game: str = "common-ground"
    players: int = 5
    seed: int = 0
    decisions: int = 3_000_000
    games: int = 256
    steps: int = 256  # For each game between updates.
    minibatch: int = 2048
    epochs: int = 1
    learning_rate: float = 1e-3
    gae_lambda: float = 0.9
    clip: float = 0.2
    entropy: float = 0.03
    value_weight: float = 0.5
    reward_scale: float = 1.0  # Use about 0.02 where the reward is a score.


class Agent(nn.Module):
    """One network plays every seat, since an observation is from its own seat's side."""

    def __init__(self, scale, actions):
        super().__init__()
        self.register_buffer("scale", torch.tensor(scale))
        self.trunk = nn.Sequential(nn.Linear(len(scale), 192), nn.ReLU(), nn.Linear(192, 128), nn.ReLU())
        self.actor, self.critic = nn.Linear(128, actions), nn.Linear(128, 1)

    def forward(self, observations, masks):
        hidden = self.trunk(observations * self.scale)
        return self.actor(hidden).masked_fill(~masks, -1e9).log_softmax(-1), self.critic(hidden).squeeze(-1)


def advantages_by_seat(values, seats, rewards, done, gae_lambda):
    """GAE along each seat's own decisions. All but `rewards[step, game, seat]` are `[step, game]`.

    A seat's last decision in a game is followed by its reward, whoever made the last move. Its last decision
    in an unfinished game has nothing to follow yet, so `known` is False there.
    """
    advantages, known = np.zeros_like(values), np.zeros_like(done)
    next_value, next_advantage = np.zeros_like(rewards[0]), np.zeros_like(rewards[0])
    followed, games = np.zeros(rewards[0].shape, bool), np.arange(values.shape[1])
    for step in reversed(range(len(values))):
        ended, mine = done[step], (games, seats[step])
        next_value[ended], next_advantage[ended], followed[ended] = rewards[step, ended], 0, True
        known[step] = followed[mine]
        advantages[step] = known[step] * (next_value[mine] - values[step] + gae_lambda * next_advantage[mine])
        next_value[mine], next_advantage[mine], followed[mine] = values[step], advantages[step], True
    return advantages, known


def main(args):
    torch.manual_seed(args.seed)
    batch = GAMES[args.game].batch(args.games, seed=args.seed, players=args.players)
    agent = Agent(batch.table.game.layout.scale, len(batch.action_names))
    optimiser = torch.optim.Adam(agent.parameters(), args.learning_rate, eps=1e-5)
    updates, curve = max(1, args.decisions // (args.games * args.steps)), []
    for update in range(updates):
        optimiser.param_groups[0]["lr"] = args.learning_rate * (1 - update / updates)

        # Play. The batch's arrays are ours to keep, and finished games restart by themselves.
        rollout = []
        for _ in range(args.steps):
            observations, masks, seats = batch.observe()
            with torch.no_grad():
                log_chances, values = agent(torch.from_numpy(observations), torch.from_numpy(masks))
                # The Gumbel trick samples from the policy, and can never pick a masked action.
                actions = (log_chances - (-torch.rand_like(log_chances).log()).log()).argmax(-1, keepdim=True)
                chosen = log_chances.gather(-1, actions)
            rewards, done = batch.step(actions[:, 0].numpy())
            rollout.append((observations, masks, actions, chosen, values, seats, rewards, done))
        observations, masks, actions, chosen, values, seats, rewards, done = map(
            np.stack, zip(*rollout, strict=True)
        )
        advantages, known = advantages_by_seat(
            values, seats, rewards * args.reward_scale, done, args.gae_lambda
        )
        columns = observations, masks, actions, chosen, advantages, advantages + values
        samples = [torch.from_numpy(column[known]) for column in columns]

        # Learn.
        for _ in range(args.epochs):
            for rows in torch.randperm(known.sum()).tensor_split(max(1, known.sum() // args.minibatch)):
                observations, masks, actions, chosen, advantages, returns = (each[rows] for each in samples)
                log_chances, values = agent(observations, masks)
                ratio = (log_chances.gather(-1, actions) - chosen).exp()[:, 0]
                advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
                gain = torch.min(ratio * advantages, ratio.clamp(1 - args.clip, 1 + args.clip) * advantages)
                entropy = -(log_chances.exp() * log_chances).sum(-1)
                loss = args.value_weight * (values - returns) ** 2 - gain - args.entropy * entropy
                optimiser.zero_grad()
                loss.mean().backward()
                nn.utils.clip_grad_norm_(agent.parameters(), 0.5)
                optimiser.step()
        if done.any():
            curve.append(float(rewards[done].mean()))
            print(f"update {update}: mean reward {curve[-1]:.3f} over {done.sum()} games")
    return agent, curve


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in asdict(Args()).items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=type(default), default=default)
    main(Args(**vars(parser.parse_args())))
