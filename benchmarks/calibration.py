"""How Common Ground's house values play, with one trained bot in every seat.

python benchmarks/calibration.py [--bots X] [--ruleset F] [--games N]
"""

from pathlib import Path
from typing import Any

import numpy as np
import typer

from commonground.agents import Lineup, Played, load_bot, play_games
from commonground.agents.bot import Turns
from commonground.agents.match import Measured
from commonground.agents.neural import NeuralBot
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.core.records import Array
from commonground.envs.core.states import Games
from commonground.envs.registry import find_game
from commonground.evaluation.core.estimates import mean, rate, ratio
from commonground.evaluation.core.figures import Estimate, percent
from seat_scores import paired_gain, seat_scores

GAME = find_game("common-ground")
SIZES = (4, 5, 6)
ACQUIRES = np.isin(a.VERB_OF, [a.BUILD, a.BUY])
# What a seat is deciding between: to own each asset, wherever it stands, or to use each other verb.
INTENTS = np.where(ACQUIRES, a.ASSET_OF, c.ASSET_SLOTS + np.unique(a.VERB_OF, return_inverse=True)[1])


class Choices:
    """Notes what was built or bought by choice: when owning it was the policy's likeliest intent."""

    def __init__(self, bot: NeuralBot, games: int) -> None:
        self.bot = bot
        self.by_seat = np.zeros((games, 6, c.ASSET_SLOTS), np.bool_)

    def __call__(self, games: Games, turns: Turns, actions: Array) -> None:
        rows = np.flatnonzero(ACQUIRES[actions])
        seen = self.bot.shown(turns.only(rows))
        chances = self.bot.action_probabilities(seen.observations, seen.masks)[:, : len(INTENTS)]
        rows = rows[(chances @ np.eye(INTENTS.max() + 1)[INTENTS]).argmax(axis=1) == INTENTS[actions[rows]]]
        self.by_seat[turns.games[rows], turns.seats[rows], a.ASSET_OF[actions[rows]]] = True


def row(measure: str, estimates: list[Estimate | None], signed: bool = False) -> None:
    cells = [f"{percent(e, signed)}, n={e['games']}" if e else "" for e in estimates]
    print(f"| {measure} | {' | '.join(cells)} |", flush=True)


def initiatives_passed(played: Played) -> Estimate:
    assert played.events is not None
    assert played.event_rows is not None
    counted = played.events["kind"] == c.VOTE_COUNTED
    votes, games = played.events[counted], played.event_rows[counted]
    return ratio(np.bincount(games, votes["what"] >= votes["amount"]), np.bincount(games))


def agenda_completed(played: Played, agenda: int) -> Estimate:
    ending = played.games.states["public"]["ending"]
    return rate(ending["completed"][(ending["agendas"] == agenda) & (played.games.roles == c.CITIZEN)])


def citizens_with_dirty(played: Played, choices: Choices) -> Estimate:
    citizens = played.games.roles == c.CITIZEN
    return ratio(
        (choices.by_seat[:, :, : c.DIRTY_SLOTS].any(axis=2) & citizens).sum(axis=1), citizens.sum(axis=1)
    )


def main(bots: str = "champion", ruleset: Path | None = None, games: int = 4000, seed: int = 501) -> None:
    bot, rules = load_bot(GAME, bots), GAME.ruleset.load(ruleset)
    assert isinstance(bot, NeuralBot), "choices are read from a trained bot's probabilities"

    def scores(role: str, other_baron: str | None = None, **options: Any) -> Measured:
        return seat_scores(
            GAME.table(rules, **options), Lineup(GAME, bot, baron=other_baron), role, games, seed
        )

    print("| measure | " + " | ".join(f"{size} seats" for size in SIZES) + " |\n" + "|---" * 4 + "|")
    barons = [scores("baron", players=size) for size in SIZES]
    row("a seated Baron wins", [rate(each["win"]) for each in barons])
    idle = [scores("baron", "idle", players=size) for size in SIZES]
    gains = [mean(paired_gain(*pair, "win")) for pair in zip(barons, idle, strict=True)]
    row("points more than an idle Baron", list(gains), signed=True)
    hidden = scores("baron", unmasking=True)
    row("`unmasking`: a seated Baron wins", [None, rate(hidden["win"]), None])
    for name, other in (
        ("with `open_roles`", scores("baron", unmasking=True, open_roles=True)),
        ("an idle Baron", scores("baron", "idle", unmasking=True)),
    ):
        row(
            f"points more than {name}",
            [None, mean(paired_gain(hidden, other, "win")), None],
            signed=True,
        )
    for difficulty in ("easy", "standard", "hard"):
        tables = [scores("citizen", players=size, baron=False, difficulty=difficulty) for size in SIZES]
        row(f"Baron option off, {difficulty}: the table wins", [rate(each["win"]) for each in tables])

    choices = [Choices(bot, games) for _ in SIZES]
    played = [
        play_games(GAME.table(rules, players=size), Lineup(GAME, bot), games, seed, events=True, watch=watch)
        for size, watch in zip(SIZES, choices, strict=True)
    ]
    row("Initiatives pass", [initiatives_passed(each) for each in played])
    row(
        "Citizens who choose something dirty",
        [citizens_with_dirty(*pair) for pair in zip(played, choices, strict=True)],
    )
    for index, agenda in enumerate(c.AGENDAS):
        row(f"{agenda.title()} completed", [agenda_completed(each, index) for each in played])
    for key, asset in GAME.table(rules).ruleset.assets.items():
        slot = GAME.table(rules).ruleset.asset_keys.index(key)
        row(f"{asset.name} chosen", [rate(each.by_seat[:, :, slot].any(axis=1)) for each in choices])


if __name__ == "__main__":
    typer.run(main)
