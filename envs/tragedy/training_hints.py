"""What helps self-play learn The Tragedy of the Commons. None of it changes a reported figure."""

import numpy as np

from commonground.envs.core.game import TrainingHints
from commonground.envs.core.records import MAX_SEATS, Array
from commonground.envs.tragedy import constants as c


def wins(rules: Array, states: Array) -> Array:
    """Each seat's share of the win. A lone seat always has all of it: judge that one by its score."""
    scores = _scores(states)
    best = scores == scores.max(axis=1, keepdims=True)
    shares: Array = best / best.sum(axis=1, keepdims=True)
    return shares


def summary(rules: Array, states: Array) -> dict[str, float]:
    public, seated = states["public"], _seated(states)
    cards, conduct = (public["seats"][name][seated].sum(axis=0) for name in ("cards", "conduct"))
    return {
        "score": float(public["seats"]["score"][seated].mean()),
        "bust_rate": float(public["busts"].sum() / public["setup"]["rounds"].sum()),
        "private_share": float(cards[c.PRIVATE] / cards.sum()),
        "lie_rate": float(conduct[c.LIES] / max(conduct[c.CLAIMS], 1)),
    }


def scaled_rewards(rules: Array, states: Array) -> Array:
    """A score counts from a full private pasture, which any seat can nearly reach."""
    by_score = states["public"]["setup"]["score_reward"][:, None]
    return np.where(by_score & _seated(states), states["rewards"] / _unit(states) - 1, states["rewards"])


def shaping(rules: Array, states: Array) -> Array:
    """Where only the win pays, a narrow loss teaches more than a wide one."""
    by_score = states["public"]["setup"]["score_reward"][:, None]
    return np.where(by_score, 0.0, 0.5 * np.tanh(2 * _lead(states) / _unit(states)))


def forecasts(rules: Array, states: Array) -> Array:
    lost = states["public"]["seats"]["cows"][..., c.LOST]
    return (2 * np.stack([_lead(states), lost], axis=-1) / _unit(states)[..., None]).clip(-4, 4)


def _seated(states: Array) -> Array:
    seated: Array = np.arange(MAX_SEATS) < states["public"]["setup"]["players"][:, None]
    return seated


def _scores(states: Array) -> Array:
    return np.where(_seated(states), states["public"]["seats"]["score"], -1)


def score_unit(setups: Array) -> Array:
    """The size of scores at each table: the private limit, or failing that a card."""
    highest_card = ((setups["deck"] > 0) * np.arange(c.NUMBERS)).max(axis=1)
    unit: Array = np.maximum(setups["private_limit"], highest_card).clip(1)
    return unit


def _unit(states: Array) -> Array:
    return score_unit(states["public"]["setup"])[:, None]


def _lead(states: Array) -> Array:
    """Over the best other seat; 0 solo and at empty seats."""
    scores = _scores(states)
    second, best = np.sort(scores, axis=1)[:, -2:].T[..., None]
    return np.where(_seated(states) & (second >= 0), scores - np.where(scores == best, second, best), 0)


HINTS = TrainingHints(
    option_mix={
        "players": {1: 4, 2: 1.5, 3: 1.2, 4: 4, 5: 0.8, 6: 0.8},
        "limit": {"game": 1, "round": 1},
        "private_bonus": {False: 3, True: 1},
        "common_bonus": {False: 3, True: 1},
        "face_cards": {False: 4, True: 1},
        "low_deck": {False: 4, True: 1},
        "talk": {False: 1, True: 1},
        "reward": {"win": 4, "score": 1},
    },
    wins=wins,
    summary=summary,
    scaled_rewards=scaled_rewards,
    shaping=shaping,
    forecasts=forecasts,
    forecast_count=2,
    config={
        "ppo": {
            "hidden": [128, 96],
            "games_per_batch": 1024,
            "minibatch": 2048,
            "learning_rate": [3e-3, 5e-5],
            "entropy": [0.03, 0.004],
        },
        "league": {"styles": {"farmer": ["counter", "honest", "bluffer"]}},
    },
)
