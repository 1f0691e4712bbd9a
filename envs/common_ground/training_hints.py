"""What helps self-play learn Common Ground. None of it changes a reported figure."""

import numpy as np

from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.view.observation_v1 import named_observations
from commonground.envs.core.game import TrainingHints
from commonground.envs.core.records import MAX_SEATS, Array


def wins(rules: Array, states: Array) -> Array:
    """A Citizen wins when the table does, the Baron alone."""
    outcome = states["public"]["ending"]["outcome"][:, None]
    won = outcome == np.where(states["private"]["role"] == c.BARON, c.BARON_WON, c.TABLE_WON)
    return np.asarray(won & _seated(states), np.float64)


def summary(rules: Array, states: Array) -> dict[str, float]:
    outcome = states["public"]["ending"]["outcome"]
    shares = {f"outcome_{name}": float(np.mean(outcome == index)) for index, name in enumerate(c.OUTCOMES)}
    return {**shares, "final_ppm": float(states["public"]["ppm"].mean())}


def shaping(rules: Array, states: Array) -> Array:
    """Citizens like a cool Dial, a Legacy lead and their Agenda. The Baron likes heat, and cover."""
    setup = states["public"]["setup"]
    heat = np.tanh(_overshoot(rules, states) / 40)[:, None]
    standing = 0.5 * np.tanh(_legacy_lead(states) / 10) + 0.5 * _agenda_credit(rules, states)
    own = states["private"]["own_ambition"]
    ambitions = np.where(own > 0, (own - 1) / 100, setup["ambition"][:, None])
    citizen = -0.5 * heat + ambitions * standing
    hidden = ~states["public"]["seats"]["revealed"][:, :MAX_SEATS]
    baron = np.where(setup["unmasking"][:, None], hidden * (0.6 + 0.3 * heat), 0.5 * heat)
    return np.where(states["private"]["role"] == c.BARON, baron, citizen)


def forecasts(rules: Array, states: Array) -> Array:
    dial = np.repeat(_overshoot(rules, states)[:, None] / 25, MAX_SEATS, axis=1)
    return np.stack([dial, _legacy_lead(states) / 10], axis=-1).clip(-4, 4)


def suspects(observations: Array) -> Array:
    """Who may be the Baron, as far as the observer knows."""
    obs = named_observations(observations)
    seats = obs["seats"]
    possible = np.ones((len(obs), MAX_SEATS + 1), np.bool_)
    possible[:, :-1] = (seats["seated"] > seats["known_citizen"]) & (obs["baron_option"] > 0)[:, None]
    possible[:, 0] = False
    known = np.zeros_like(possible)
    known[:, :-1] = seats["known_baron"]
    known[:, 0] = obs["is_baron"]
    return np.where(known.any(axis=1, keepdims=True), known, possible)


def needs_cover(observations: Array) -> Array:
    """A secret Baron under `unmasking`, until the last Reckoning. Unaided, it never learns to hide."""
    obs = named_observations(observations)
    secret = obs["is_baron"] > obs["open_roles"]
    rows: Array = secret & (obs["unmasking"] > 0) & (obs["rounds_left"].argmax(axis=1) >= 3)
    return rows


def disguise(observations: Array, masks: Array) -> None:
    """As a Citizen who holds Commons, the Agenda that ordinary play meets without any effort."""
    obs = named_observations(observations)
    obs["is_baron"] = 0
    obs["agenda"][:, c.COMMONS] = 1
    obs["agenda_gap"] = np.maximum(2 - obs["seats"]["shares"][:, 0], 0)
    obs["agenda_met"] = obs["agenda_gap"] == 0
    masks[:, a.DO_CLAIM] = False


def reckless(observations: Array, actions: Array) -> Array:
    """A Citizen's vote for a warming Initiative. Once all vote for everything, no single vote matters."""
    obs = named_observations(observations)
    rows: Array = (a.VERBS[actions] == a.DO_VOTE) & (obs["initiative_dial"] > 0) & (obs["is_baron"] == 0)
    return rows


def before_endgame(observations: Array) -> Array:
    rows: Array = named_observations(observations)["rounds_left"].argmax(axis=1) >= 5
    return rows


def handicap(setups: Array, amounts: Array) -> None:
    setups["difficulty"] += amounts


def _seated(states: Array) -> Array:
    seated: Array = np.arange(MAX_SEATS) < states["public"]["setup"]["players"][:, None]
    return seated


def _overshoot(rules: Array, states: Array) -> Array:
    """ppm past the table's limit. An early Collapse counts as worse for each round that it cut off."""
    public = states["public"]
    rounds_cut = rules["setup_rounds"] - public["round_number"]
    overshoot: Array = public["ppm"] - rules["dial_danger"] + 0.5 + 15 * rounds_cut
    return overshoot


def _agenda_credit(rules: Array, states: Array) -> Array:
    """By its worth. Bulwark takes two moves that pay nothing alone, so the first earns half."""
    public, agendas = states["public"], states["private"]["agenda"]
    defends = public["seats"]["defended_by_district"][:, :MAX_SEATS].any(axis=2)
    wants_defences = rules["agendas"]["goals"]["each"]["quantity"]["cover"][0, :, 0] == c.DEFENDED
    progress = np.maximum(public["ending"]["completed"], 0.5 * (defends & wants_defences[agendas]))
    credit: Array = progress * np.minimum(1, rules["agendas"]["legacy"][0, agendas] / 3)
    return credit


def _legacy_lead(states: Array) -> Array:
    scores = np.where(_seated(states), states["public"]["ending"]["scores"], -999)
    second, best = np.sort(scores, axis=1)[:, -2:].T
    lead: Array = scores - np.where(scores == best[:, None], second[:, None], best[:, None])
    return lead


HINTS = TrainingHints(
    option_mix={
        "players": {2: 1, 3: 1.5, 4: 2.5, 5: 4, 6: 2},
        "baron": {True: 4, False: 1},
        "difficulty": {"easy": 1, "standard": 3, "hard": 1},
        "talk": {False: 3, True: 1},
        "open_roles": {False: 6, True: 1},
        "unmasking": {False: 3, True: 2},
        "ambition": {0.0: 1, 0.25: 0.5, 0.5: 8, 0.75: 0.5, 1.0: 1},
    },
    wins=wins,
    summary=summary,
    shaping=shaping,
    forecasts=forecasts,
    forecast_count=2,
    suspects=suspects,
    needs_cover=needs_cover,
    disguise=disguise,
    handicap=handicap,
    reckless=reckless,
    role_slice="is_baron",
    before_endgame=before_endgame,
    config={
        "decisions": 12_000_000,
        "mix": {"others": 0.25},
        "ppo": {
            "hidden": [192, 128, 128],
            "games_per_batch": 640,
            "minibatch": 2560,
            "learning_rate": [4e-3, 5e-5],
            "entropy": [0.04, 0.004],
            "kept_share": 0.4,
            "gae_lambda": 0.8,
            "value_weight": 2,
        },
        "aids": {"shaping": 2, "cover": 0.05, "until": 0.8},
        "league": {
            "style_share": 0.05,
            "styles": {"citizen": ["cooperator", "free_rider"], "baron": ["idle", "sleeper", "overt"]},
        },
    },
)
