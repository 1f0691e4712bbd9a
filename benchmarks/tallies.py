"""How much a trained bot loses when a client sends no `conduct` tallies. Each pair of matches shares its deals.

python benchmarks/tallies.py [--game G] [--bot X] [--games N]
"""

from dataclasses import replace

import numpy as np
import typer

from commonground.agents import Bot, Lineup, load_bot
from commonground.agents.bot import Turns
from commonground.envs.common_ground.constants import CONDUCT
from commonground.envs.common_ground.view_reading import GUESSES
from commonground.envs.core.records import Array
from commonground.evaluation.scores import paired_gain, seat_scores
from commonground.evaluation.statistics import mean, percent, rate

# The options, the role whose wins are counted, and whether only one of its seats goes without.
CASES = {
    "common-ground": {
        "every Citizen": ({}, "citizen", False),
        "the Baron": ({}, "baron", False),
        "every Citizen, with unmasking": ({"unmasking": True}, "citizen", False),
        "the Baron, with unmasking": ({"unmasking": True}, "baron", False),
    },
    "tragedy": {"one seat, with talk": ({"talk": True}, "farmer", True)},
}


class WithoutTallies(Bot):
    """Edits observations in bulk, and checks on a row of each batch that reading a view gives the same."""

    def __init__(self, bot: Bot) -> None:
        super().__init__(bot.game, f"{bot.name} without tallies")
        self.bot = bot

    def choose(self, turns: Turns) -> Array:
        observations = turns.observations.copy()
        seats = self.game.layout.named(observations)["seats"]
        seats["conduct"] = 0
        if self.game.name == "common-ground":
            for tally, held in GUESSES.items():
                seats["conduct"][..., list(CONDUCT).index(tally)] = seats[held]
        view = turns.view(0)
        for seat in view["seats"]:
            del seat["conduct"]
        assert np.array_equal(self.turns_at(self.game.read_view(view)).observations[0], observations[0])
        return self.bot.choose(replace(turns, observations=observations))


def main(game: str = "common-ground", bot: str = "champion", games: int = 10_000, seed: int = 8) -> None:
    whole = load_bot(game, bot)
    print("| without tallies | wins with them | wins without | change, points | games |\n|---|---|---|---|---|")
    for case, (options, role, alone) in CASES[whole.game.name].items():
        table, scores = whole.game.table(**options), []
        for tested in (whole, WithoutTallies(whole)):
            lineup = Lineup(game, whole, **{role: [tested, whole] if alone else tested})
            scores.append(seat_scores(table, lineup, role, games, seed))
        change = mean(paired_gain(scores[1], scores[0], "win"))
        rates = " | ".join(percent(rate(each["win"])) for each in scores)
        print(f"| {case} | {rates} | {percent(change, signed=True)} | {change['games']:,} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
