"""Clones a bot from `commonground dataset GAME --out FOLDER`, and scores it. Arguments: folder, epochs."""

import json
import sys
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import torch
from torch import nn

from commonground.envs import find_game
from commonground.evaluation.strength import tournament
from commonground.training import as_bot


def main(folder, epochs=3, games=2000):
    torch.manual_seed(0)
    rows = pq.read_table(Path(folder) / "data", columns=["observation", "mask", "action"])
    about = json.loads(rows.schema.metadata[b"commonground"])
    game = find_game(about["game"])
    observations, masks = (
        torch.tensor(rows[name].combine_chunks().flatten().to_numpy(zero_copy_only=False)).view(len(rows), -1)
        for name in ("observation", "mask")
    )
    actions, scale = torch.tensor(np.array(rows["action"])).long(), torch.tensor(game.layout.scale)

    clone = nn.Sequential(
        nn.Linear(len(scale), 256), nn.ReLU(), nn.Linear(256, 256), nn.ReLU(), nn.Linear(256, game.action_count)
    )
    optimiser = torch.optim.Adam(clone.parameters(), 2e-3)
    for epoch in range(int(epochs)):
        for batch in torch.randperm(len(rows)).split(512):
            logits = clone(observations[batch] * scale).masked_fill(~masks[batch], -1e9)
            loss = nn.functional.cross_entropy(logits, actions[batch])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        print(f"epoch {epoch}: loss {loss.item():.3f}")

    table = game.table(about["ruleset"], **about["options"])
    result, _ = tournament(table, [as_bot(game, clone, name="clone"), "champion", "random"], int(games), seed=1)
    for role, ratings in result.ratings.items():
        print(f"Elo as a {role}:", ", ".join(f"{bot} {elo['value']:+.0f}" for bot, elo in ratings.items()))
    return result


if __name__ == "__main__":
    main(*sys.argv[1:])
