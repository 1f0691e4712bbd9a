"""How much a trained bot loses when a client sends no `conduct` tallies. Each pair of matches shares its deals.

python benchmarks/tallies.py [--game G] [--bot X] [--games N]
"""

from dataclasses import replace
from typing import NamedTuple

import typer

from commonground.agents import Bot, Lineup, load_bot
from commonground.agents.bot import Turns
from commonground.agents.serving.answers import turns_at
from commonground.envs.core.records import Array
from commonground.evaluation.core.estimates import mean, rate
from commonground.evaluation.core.figures import number, percent
from seat_scores import paired_gain, seat_scores


class Case(NamedTuple):
    role: str  # Whose wins are counted.
    options: dict[str, bool] | None = None
    alone: bool = False  # Only one seat of the role goes without.
    baron: str | None = None  # In place of the bot itself.


CASES = {
    "common-ground": {
        "one Citizen": Case("citizen", alone=True),
        "every Citizen": Case("citizen"),
        "every Citizen, against the `sleeper` Baron": Case("citizen", baron="sleeper"),
        "every Citizen, with `unmasking`": Case("citizen", {"unmasking": True}),
        "the Baron": Case("baron"),
    },
    "tragedy": {"one Tragedy seat, with `talk`": Case("farmer", {"talk": True}, alone=True)},
}


class WithoutTallies(Bot):
    """Sees each turn as a server would, from a view with no `conduct`."""

    def __init__(self, bot: Bot, edits: bool = True) -> None:
        super().__init__(bot.game, f"{bot.name} without tallies")
        self.bot, self.edits = bot, edits

    def choose(self, turns: Turns) -> Array:
        if not self.edits:  # The other side of the pair is wrapped too, so that it draws the same luck.
            return self.bot.choose(turns)
        views = [turns.view(row) for row in range(len(turns.observations))]
        for seat in (seat for view in views for seat in view["seats"]):
            del seat["conduct"]
        read = turns_at(self.bot.sees(turns.table), [self.game.read_view(view) for view in views])
        return self.bot.choose(replace(read, seeds=turns.seeds))


def main(game: str = "common-ground", bot: str = "champion", games: int = 4000, seed: int = 8) -> None:
    whole = load_bot(game, bot)
    print("| without tallies | wins with them | wins without | change, points | change in reward | games |")
    print("|---" * 6 + "|")
    for name, (role, options, alone, baron) in CASES[whole.game.name].items():
        table, scores = whole.game.table(**options or {}), []
        for tested in (WithoutTallies(whole, edits=False), WithoutTallies(whole)):
            lineup = Lineup(game, whole, **{"baron": baron, role: [tested, whole] if alone else tested})
            scores.append(seat_scores(table, lineup, role, games, seed))
        wins, reward = (mean(paired_gain(scores[1], scores[0], column)) for column in ("win", "reward"))
        cells = [percent(rate(each["win"])) for each in scores]
        cells += [percent(wins, signed=True), number(reward, 3, signed=True), f"{wins['games']:,}"]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
