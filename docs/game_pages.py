"""Writes games.md from the code's own names: `python docs/game_pages.py`."""

from collections.abc import Callable, Iterable
from itertools import chain, groupby
from pathlib import Path
from textwrap import fill
from typing import NamedTuple

from commonground.envs.common_ground import constants
from commonground.envs.common_ground.rules import scoring
from commonground.envs.core.aec import GameEnv
from commonground.envs.core.game import Game
from commonground.envs.core.layout import LIMIT, Slice
from commonground.envs.core.records import NOBODY, blank
from commonground.envs.registry import all_games

PAGE = Path(__file__).with_name("games.md")


def grid(header: list[str], rows: Iterable[Iterable[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [header, ["---"] * len(header), *rows])


def code(names: Iterable[object]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def common_ground_rewards(game: Game) -> list[str]:
    """Asks the engine what each ending pays."""
    public, ambition = blank(game.engine.state)[0].public, game.options().ambition

    def paid(outcome: int, role: int, champion: int) -> str:
        public.ending.outcome, public.ending.champion, public.seats[0].known_role = outcome, champion, role
        return f"{scoring.reward_of(public, 0, ambition):g}"

    endings = {
        "table": "the Dial ends below the table's limit",
        "baron": "it ends at the limit or above with a Baron, or collapses with a rich enough Baron",
        "failed": "it ends at the limit or above with no Baron",
        "collapse": "it collapses otherwise; there is no champion",
    }
    rows = [
        [
            code([name]),
            endings[name],
            paid(outcome, constants.CITIZEN, NOBODY),
            "" if outcome == constants.COLLAPSE else paid(outcome, constants.CITIZEN, 0),
            paid(outcome, constants.BARON, NOBODY),
        ]
        for outcome, name in enumerate(constants.OUTCOMES)
    ]
    return [
        "A Citizen gets `1 - ambition` if the table wins, and `ambition` for being champion unless a Baron "
        "wins. In a [group](bots.md#groups-and-types), each is paid by the ambition that it was dealt. With "
        f"the default of {ambition}:",
        grid(["outcome", "when", "Citizen", "champion Citizen", "Baron"], rows),
    ]


def tragedy_rewards(game: Game) -> list[str]:
    return ["The highest score gets 1, shared among ties. With `reward='score'`, each seat gets its score."]


class Prose(NamedTuple):
    about: list[str]
    verbs: dict[str, str]
    naming: str
    rewards: Callable[[Game], list[str]]


PROSE = {
    "common-ground": Prose(
        [
            "Seats build assets, vote on Initiatives and seize each other's polluters, while the Dial of "
            "carbon rises. Citizens want it to end low, and each wants the most Legacy. One seat may be the "
            "Baron, who wins alone if it ends high. Roles, Agendas and sealed accusations are hidden.",
            "![A five-seat game as a spectator sees it](images/board.png)",
        ],
        {
            "pass": "the do-nothing answer: end the turn, decline, give no tokens, name nobody",
            "fundraise": "take Capital from the bank",
            "build": "place an asset from the supply in a district",
            "buy": "take over an unowned asset where it stands",
            "defend": "shield one of your assets from Weather",
            "retire": "return one of your dirty assets to the supply",
            "seize": "propose a Collective Action against a dirty asset of the bank or of another seat",
            "join": "join that attack",
            "recruit": "as its target, ask the others for help",
            "support": "answer that call and defend the owner",
            "claim": "as the Baron, reveal yourself and take the fossil asset that was not seized",
            "reveal": "when confronted, show your role",
            "pay": "when confronted, pay off your accusers",
            "strike": "as Narrator, pick the district that the Weather hits",
            "pledge": "with `talk`, say how many tokens you will vote",
            "vote": "commit tokens to the Initiative",
            "suspect": "with `talk`, name a seat before the Reckoning",
            "accuse": "secretly put tokens on a seat at the Reckoning",
        },
        "`seat+2` is the seat two places clockwise from the one that acts. Within a verb the order is seat, "
        "asset, district, tokens. A `spare` asset is a slot for one that a ruleset adds, and is never legal "
        "until then. Yours fill those slots, and those of any that they replace, in alphabetical order.",
        common_ground_rewards,
    ),
    "tragedy": Prose(
        [
            "A card game by Mark Chen. Each round every seat draws a card of cows and places it face down, "
            "in its own small pasture or in the common. If the common is overgrazed, that round's cows in it "
            "are lost. A card's number is hidden until the round ends."
        ],
        {
            "private": "place the card in your own pasture, if it fits",
            "common": "place the card in the common",
            "pass": "with `talk`, stay silent after placing",
            "claim": "with `talk`, claim a number for the card, true or not",
        },
        "",
        tragedy_rewards,
    ),
}


def span(first: int, count: int) -> str:
    return f"{first}" if count == 1 else f"{first}-{first + count - 1}"


def actions(env: GameEnv, verbs: dict[str, str]) -> str:
    rows = []
    for verb, group in groupby(env.action_names, lambda name: name.split()[0]):
        first, *others = group
        names = code([first]) + (f" to `{others[-1]}`" if others else "")
        rows.append([span(env.action_names.index(first), 1 + len(others)), names, verbs[verb]])
    return grid(["index", "name", "meaning"], rows)


def observation(game: Game) -> list[str]:
    def rows(pieces: Iterable[Slice], origin: int = 0) -> list[list[object]]:
        return [[span(p.start - origin, p.size), f"`{p.name.split('.')[-1]}`", p.meaning] for p in pieces]

    pieces = game.layout.slices.values()
    seats = [
        list(group) for seat, group in groupby(pieces, lambda piece: piece.name.rpartition(".")[0]) if seat
    ]
    start, width = seats[0][0].start, seats[1][0].start - seats[0][0].start
    return [
        grid(["index", "name", "meaning"], rows(p for p in pieces if "." not in p.name)),
        f"From {start} come {len(seats)} `seats` of {width} values each:",
        grid(["offset", "name", "meaning"], rows(seats[0], start)),
    ]


# What each version of an environment plays.
PLAYS = {
    "common_ground_v0": "our box, with room for one more dirty asset and two others, and simple card effects",
    "common_ground_v1": "any box that offers no choice",
    "common_ground_v2": "any box and [group](bots.md#groups-and-types); its observation also says what the "
    "box holds and what each move does",
    "tragedy_v0": "any ruleset",
}

OPENING = [
    "<!-- Written by `python docs/game_pages.py`. Edit that file, not this one. -->",
    "# The games",
    "This page has what an agent sees and does. [Environments](environments.md) explains the API, and "
    "[Rulings](rulings.md) says what we supplied. Every seat is paid once, when the game ends.",
]

ABOUT_OBSERVATIONS = [
    f"An observation holds int8 values from -{LIMIT} to {LIMIT}, and has one size at every table. Its `seats` "
    "start with the observer and go clockwise, and an absent seat is all zeros. The tables below are of each "
    "`_v0`. Any version lists its own slices:",
    """```python
from commonground.envs import common_ground_v2

layout = common_ground_v2.env().table.game.layout
for piece in layout.slices.values():
    print(piece.start, piece.size, piece.name, piece.meaning, piece.unit)
```""",
    "Multiplying by `layout.scale` divides each slice by its `unit`, or typical size. "
    "`layout.named(observations)` reads slices by name.",
]


def versions(games: list[Game]) -> list[str]:
    rows = [
        [code([each.env_name]), each.action_count, each.layout.size, PLAYS[each.env_name]]
        for game in games
        for each in game.versions
    ]
    return [
        grid(["in `commonground.envs`", "actions", "observed values", "plays"], rows),
        "A game's versions play the same games from the same seeds, number the actions that they share "
        "alike, and will not change. A module refuses a table that needs a later one. Commands and the "
        "Gymnasium ids move on to the first that fits.",
    ]


def section(game: Game) -> list[str]:
    prose = PROSE[game.name]
    options = [
        [code([name]), code([repr(f.default)]), f.description] for name, f in game.options.model_fields.items()
    ]
    return [
        f"## {game.title}",
        *prose.about,
        "### Options",
        f"There are {game.seat_counts[0]} to {game.seat_counts[-1]} seats, clockwise from `player_0`.",
        grid(["option", "default", "meaning"], options),
        "### Actions",
        actions(GameEnv(game.table()), prose.verbs),
        prose.naming,
        "### Rewards",
        *prose.rewards(game),
        "### Observation",
        *observation(game),
    ]


def page() -> str:
    games = list(all_games())
    blocks = [*OPENING, *versions(games), *ABOUT_OBSERVATIONS, *chain(*map(section, games))]
    wrapped = (
        block if block.startswith(("|", "!", "```")) else fill(block, 112, break_on_hyphens=False)
        for block in blocks
        if block
    )
    return "\n\n".join(wrapped) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page())
