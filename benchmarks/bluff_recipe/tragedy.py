"""The recipe of Tragedy's set of opponents."""

from bluff_recipe.builder import SetBuilder
from commonground.evaluation.games.tragedy.bluff.scenarios import TRAINED, TRICKSTER

_TABLE = {"players": 4, "talk": True, "reward": "win"} | dict.fromkeys(
    ("private_bonus", "common_bonus", "face_cards", "low_deck"), False
)
_SELF_PLAY_DECISIONS, _TRICKSTER_DECISIONS = 800_000, 4_000_000
_SELF_PLAY = {"games_per_batch": 512, "learning_rate": (3e-4, 3e-5)}
_LONE_SEAT = {"games_per_batch": 2048, "learning_rate": (1e-3, 5e-5), "entropy": (0.03, 0.003)}
_LISTENERS = "honest"
_STANDARD_GAMES = 2000


def build(builder: SetBuilder) -> None:
    """The trained table is the champion after more self-play with talk, which ends in babble.

    The trickster learns in one seat among bots that believe it as often as it has told the truth.
    """
    champion, listeners = builder.champion, {"farmer": _LISTENERS}
    builder.train(TRAINED, champion, _SELF_PLAY_DECISIONS, _TABLE, {"ppo": _SELF_PLAY})
    builder.train(
        TRICKSTER,
        champion,
        _TRICKSTER_DECISIONS,
        _TABLE,
        {"ppo": _LONE_SEAT},
        frozen=listeners,
        lone_role="farmer",
    )
    casts = {
        "speakers": ["honest", "bluffer", TRICKSTER, TRAINED],
        "tables": [_LISTENERS, "credulous", "sceptical", TRAINED],
        "host": [_LISTENERS],
    }
    builder.freeze(_TABLE, _STANDARD_GAMES, casts)
