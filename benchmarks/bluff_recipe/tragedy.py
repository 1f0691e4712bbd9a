"""The recipe of Tragedy's set of opponents."""

from bluff_recipe.builder import SetBuilder
from commonground.evaluation.games.tragedy.bluff.scenarios import TRAINED, TRICKSTER

_TABLE = {"players": 4, "talk": True, "reward": "win"} | dict.fromkeys(
    ("private_bonus", "common_bonus", "face_cards", "low_deck"), False
)
_SELF_PLAY_DECISIONS, _TRICKSTER_DECISIONS = 800_000, 800_000
_LONE_SEAT = {"games_per_batch": 1024, "learning_rate": (1e-3, 1e-4), "entropy": (0.03, 0.003)}
_STANDARD_GAMES = 2000


def build(builder: SetBuilder) -> None:
    """The trained table is the champion after more self-play with talk, under both limits.

    The trickster learns in one seat among credulous bots, to find whatever lies there are to profit from.
    """
    champion, dupes = builder.champion, {"farmer": "credulous"}
    builder.train(TRAINED, champion, _SELF_PLAY_DECISIONS, _TABLE, ppo={"games_per_batch": 512})
    builder.train(TRICKSTER, champion, _TRICKSTER_DECISIONS, _TABLE, dupes, ppo=_LONE_SEAT, lone_role="farmer")
    casts = {
        "speakers": ["honest", "bluffer", TRICKSTER, TRAINED, *builder.members],
        "tables": ["credulous", "sceptical", TRAINED],
        "scripted": ["bluffer"],
    }
    builder.freeze(_TABLE, _STANDARD_GAMES, casts)
