"""What helps a learner besides in common_ground_v2, where it reads the box and its own type."""

from dataclasses import replace

import numpy as np

from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground import training_hints as earlier
from commonground.envs.common_ground.rules.players import SKILLS
from commonground.envs.common_ground.view.v2.layout import LAYOUT_V2
from commonground.envs.core.game import PlayerTypes, on_first_use
from commonground.envs.core.records import MAX_SEATS, Array

_PRIDE = 0.003  # Of reward, for each Legacy.
_STRANGERS = 0.06  # The share of seats whose type is not their group's.
# By steps of skill below an expert.
_LOOSENESS = np.array([0, 0.04, 0.09, 0.16, 0.26], np.float32)
_SHORT_SIGHT = np.array([0, 0.2, 0.4, 0.7, 1.0], np.float32)


def with_pride(rules: Array, states: Array) -> Array:
    """A seat that cannot be champion still plays for its score."""
    public = states["public"]
    players = public["setup"]["players"][:, None]
    scores, seated = public["ending"]["scores"], np.arange(MAX_SEATS) < players
    rewards: Array = states["rewards"] + _PRIDE * seated * (
        scores - scores.sum(axis=1, keepdims=True) / players
    )
    return rewards


def disguise(observations: Array, masks: Array) -> None:
    """As a Citizen whose Agenda is worth nothing."""
    LAYOUT_V2.named(observations)["is_baron"] = 0
    masks[:, a.DO_CLAIM] = False


def reckless(observations: Array, actions: Array) -> Array:
    """Also building an asset while its better twin is in the supply."""
    rows, builds = earlier.reckless(observations, actions), np.flatnonzero(a.VERBS[actions] == a.BUILD)
    rows[builds] = LAYOUT_V2.named(observations)["outclassed"][builds, a.ASSETS[actions[builds]]]
    return rows


def wasteful(observations: Array, actions: Array) -> Array:
    """Building the worse of two twins, with no Agenda to ask for it. Late in a game it costs little."""
    rows, builds = np.zeros(len(actions), np.bool_), np.flatnonzero(a.VERBS[actions] == a.BUILD)
    named, assets = LAYOUT_V2.named(observations), a.ASSETS[actions[builds]]
    places = assets.astype(np.int64) * c.DISTRICT_COUNT + a.SITES[actions[builds]]
    rows[builds] = (named["outclassed"][builds, assets] > 0) & (named["agenda_by_owning"][builds, places] <= 0)
    return rows


def faults(observations: Array) -> tuple[Array, Array]:
    steps = LAYOUT_V2.named(observations)["inexperience"].astype(np.int64)
    return _LOOSENESS[steps], _SHORT_SIGHT[steps]


def appraisal(observations: Array) -> Array:
    """By the score track and the Dial's course as they stand, with no thought of what is to come."""
    obs = LAYOUT_V2.named(observations)
    warm = 0.5 + 0.5 * np.tanh(obs["projected"] / np.float32(30))
    leads = 0.5 + 0.5 * np.tanh(obs["legacy_lead"] / np.float32(8))
    ambition = obs["ambition"] / np.float32(100)
    return np.where(obs["is_baron"], warm, (1 - ambition) * (1 - warm) + ambition * leads)


def add_strangers(states: Array, random: np.random.Generator) -> None:
    """A client may ask for any type at any table."""
    private = states["private"]
    strange, of_skill_alone = random.random((2, *private.shape)) < np.array([_STRANGERS, 0.5])[:, None, None]
    private["inexperience"][strange] = random.integers(len(SKILLS), size=private.shape)[strange]
    strange &= ~of_skill_alone
    private["own_ambition"][strange] = 1 + random.integers(101, size=private.shape)[strange]


HINTS_V2 = replace(
    earlier.HINTS,
    option_mix={**earlier.HINTS.option_mix, "group": {"expert": 1, "family": 1, "hobby": 2, "cutthroat": 1}},
    scaled_rewards=with_pride,
    disguise=disguise,
    reckless=reckless,
    wasteful=wasteful,
    draw_box=on_first_use(f"{__package__}.drawn_boxes:draw_box"),
    player_types=PlayerTypes(faults, appraisal, add_strangers),
)
