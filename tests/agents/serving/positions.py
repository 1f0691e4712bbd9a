"""Views from random games under many options, and bots with random weights."""

import copy
import json
import random
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from commonground.agents.botfile import BotInfo, save_bot
from commonground.agents.network import Network, columns_read, head_of
from commonground.agents.neural import NeuralBot
from commonground.envs.core.aec import GameEnv
from commonground.envs.registry import find_game

GAMES = ["common-ground", "tragedy"]
SAMPLES = Path(__file__).parents[2] / "samples"
EXAMPLES = Path(__file__).parents[3] / "examples"

# Long games, added assets and cards, and every kind of effect on an Initiative.
VARIANTS = {
    "common-ground": {
        "setup": {"rounds": 12, "capital": 14},
        "dial": {"collapse": 1200, "tipping_marks": [470, 520, 700]},
        "story": {"die": ["narrator"] * 4 + ["rim", "delta"]},
        "reckoning": {"after_rounds": [1, 2, 5]},
        "collective": {"needed": 10},
        "assets": {
            "coal_pit": {
                "name": "Pit",
                "kind": "fossil",
                "heat": "dirty",
                "cost": 1,
                "yield": 2,
                "legacy": -3,
                "supply": 5,
            },
            "tram": {
                "name": "Tram",
                "kind": "transport",
                "heat": "clean",
                "cost": 2,
                "yield": 1,
                "legacy": 1,
                "supply": 9,
            },
        },
        "initiatives": {
            "upheaval": {
                "title": "Upheaval",
                "copies": 6,
                "effects": ["privatise", "spawn tram rim", "per_asset dirty -2", "votes +1"],
            }
        },
    },
    "tragedy": {"deck": {"cards": [0, 2, 2, 5, 7, 7, 9, 10], "discards": 1}, "private": {"limit": 12}},
}
_OPTIONAL = {
    "common-ground": (
        ["version", "game", "to_act", "tipped", "struck", "confronted", "supply", "drawn"],
        ["legacy", "progress", "conduct"],
    ),
    "tragedy": (
        ["rounds", "private_limit", "common_limit", "common_cows", "busts"],
        ["unseen", "score", "conduct"],
    ),
}


@cache
def ruleset_of(game, variant=False):
    pinned = SAMPLES / "common_ground_ruleset_v1.toml" if game == "common-ground" else None
    ruleset = find_game(game).ruleset.load(pinned)
    return ruleset.changed(VARIANTS[game]) if variant else ruleset


def random_options(game, luck):
    counts = find_game(game).seat_counts
    if game == "tragedy":
        switches = ["private_bonus", "common_bonus", "face_cards", "low_deck", "talk"]
        others = {"limit": luck.choice(["game", "round"]), "reward": luck.choice(["win", "score"])}
    else:
        switches = ["talk", "open_roles", "unmasking"]
        others = {
            "baron": luck.random() < 0.8,
            "difficulty": luck.choice(["easy", "standard", "hard"]),
            "ambition": luck.choice([0, 0.33, 0.5, 1]),
        }
    return {"players": luck.choice(counts), **{name: luck.random() < 0.4 for name in switches}, **others}


@cache
def moments(game, variant=False, games=8):
    """(view, observation, mask) at each decision, now and then for an idle seat, and at each ending."""
    luck, found = random.Random(f"{game} {variant}"), []
    for seed in range(games):
        env = GameEnv(find_game(game).table(ruleset_of(game, variant), **random_options(game, luck)))
        env.reset(seed=seed)
        while True:
            idle = [luck.choice(env.possible_agents)] * (luck.random() < 0.3)
            for agent in [*idle, env.agent_selection]:
                found.append((env.view(agent), *env.observe(agent).values()))
            if not (legal := found[-1][0]["legal"]):
                break
            verb = luck.choice(sorted({move.split()[0] for move in legal}))  # Or nearly all would be builds.
            env.step(luck.choice([move for move in legal if move.split()[0] == verb]))
    return found


def decisions(game, variant=False):
    return [view for view, _, _ in moments(game, variant) if view["legal"]]


def first_view(game, phase, variant=False):
    return copy.deepcopy(next(view for view in decisions(game, variant) if view["phase"] == phase))


def sparse(view):
    """As a client that tracks little would send it, but with `legal`."""
    view, (fields, seat_fields) = copy.deepcopy(view), _OPTIONAL[view["game"]]
    needed = {"to_act": view["to_act"] != view["seat"], "busts": view["result"]}
    for field in fields:
        if not needed.get(field):
            del view[field]
    for seat in view["seats"]:
        for field in seat_fields:
            del seat[field]
    return view


def untrained(game, seed=0):
    game, luck = find_game(game), np.random.default_rng(seed)
    weights = {}
    for layer, (wide, narrow) in enumerate(pairwise([len(columns_read(game)), 32, head_of(game).size])):
        weights[f"layers.{layer}.weight"] = luck.normal(0, wide**-0.5, (narrow, wide))
        weights[f"layers.{layer}.bias"] = luck.normal(0, 0.1, narrow)
    return NeuralBot("untrained", Network(game, weights))


def save_untrained(game, path, seed=0):
    bot = untrained(game, seed)
    info = BotInfo(
        game=bot.game.name,
        environment=bot.game.env_name,
        layout=bot.game.layout.fingerprint,
        ruleset_hash=ruleset_of(bot.game.name).fingerprint,
        roles=list(bot.game.roles),
        decisions=0,
        config={},
    )
    save_bot(path, bot.network, info)
    return path


def sample_views(game):
    """Views as version 1 wrote them, under the ruleset of that day."""
    lines = (SAMPLES / f"{find_game(game).package}_views_v1.jsonl").read_text().splitlines()
    return [json.loads(line) | {"rules": ruleset_of(game).changes()} for line in lines]
