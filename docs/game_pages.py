"""Writes each game's page from the code's own names: `python docs/game_pages.py`."""

from collections.abc import Callable, Iterable
from itertools import groupby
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

DOCS = Path(__file__).parent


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
        f"wins. With the default `ambition` of {ambition}:",
        grid(["outcome", "when", "Citizen", "champion Citizen", "Baron"], rows),
    ]


def tragedy_rewards(game: Game) -> list[str]:
    rows = [
        ['`"win"`', "1 for the highest score, shared equally among ties; otherwise 0"],
        ['`"score"`', "the seat's private cows, its common cows that were not lost, and its bonuses"],
    ]
    return [grid(["`reward`", "a seat gets"], rows)]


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
        "until then.",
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
        "A placement that only the seat's own card forces is asked for like any other, so it gives nothing "
        "away.",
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
        return [
            [span(p.start - origin, p.size), f"`{p.name.split('.')[-1]}`", p.meaning, f"{p.unit:g}"]
            for p in pieces
        ]

    pieces = game.layout.slices.values()
    seats = [
        list(group) for seat, group in groupby(pieces, lambda piece: piece.name.rpartition(".")[0]) if seat
    ]
    starts = [seat[0].start for seat in seats]
    width, listed = starts[1] - starts[0], ", ".join(map(str, starts))
    return [
        f'`observation["observation"]` holds {game.layout.size} int8 values from -{LIMIT} to {LIMIT}, the '
        "same at every table size and option. A slice's unit is its typical size. With `layout = "
        "env.table.game.layout`, multiplying by `layout.scale` divides each slice by its unit, and "
        "`layout.named(observations)` reads slices by name.",
        grid(["index", "name", "meaning", "unit"], rows(p for p in pieces if "." not in p.name)),
        f"Then come {len(seats)} `seats` of {width} values each, starting at {listed}. The first is the "
        "observer and the others follow clockwise. A seat that is not in the game is all zeros.",
        grid(["offset", "name", "meaning", "unit"], rows(seats[0], starts[0])),
    ]


# What a later version adds: to the game and its actions, and to the observation.
LATER = {
    "common_ground_v1": (
        "The same rules and options, with room for [any box](rulesets.md#which-environment) that offers no "
        "choice. It has {actions} actions: those above, with the same numbers, and then the moves on eight "
        "more asset slots, and retiring and seizing in every slot.",
        "The `initiative_` slices show what passing gives the observer against failing, and count a lasting "
        "drift to the end of the game.",
    ),
    "common_ground_v2": (
        "The same again, with [cards that offer a choice](cards.md#choices) and every "
        "[group](bots.md#groups-and-types). It has {actions} actions: those of `common_ground_v1`, and then "
        "`choose 1` to `choose 4`, `pick self`, `pick seat+1` to `pick seat+5`, and `sell` for each asset and "
        "district.",
        "The rest tell a policy what box it plays and what each move does, from the public state and the "
        "seat's own secrets. Money is in coins, of which the box's clean and neutral assets cost 16 on "
        "average. Renaming or reordering pieces only permutes the slices that are listed by asset or Agenda.",
    ),
}


def successor(game: Game) -> list[str]:
    if (later := game.successor) is None:
        return []
    known = {name: piece.size for name, piece in game.layout.slices.items()}
    rows = [
        [span(piece.start, piece.size), code([name]), piece.meaning, f"{piece.unit:g}"]
        for name, piece in later.layout.slices.items()
        if known.get(name) != piece.size
    ]
    about, observed = LATER[later.env_name]
    return [
        f"## {later.env_name}",
        f"{about.format(actions=later.action_count)} Import it from `commonground.envs`, or make "
        f"`commonground/{later.env_name.replace('_v', '-v')}`. The Gymnasium and vector environments pick it "
        f"where the table needs it, or by `game='{later.env_name}'`.",
        f"Its {later.layout.size} observed values hold every slice above, in the same order. {observed} "
        "These slices are wider, or new:",
        grid(["index", "name", "meaning", "unit"], rows),
        *successor(later),
    ]


def page(game: Game) -> str:
    prose, env = PROSE[game.name], GameEnv(game.table())
    env.reset(seed=0)
    view = env.view(env.agent_selection)
    while not env.terminations[env.agent_selection]:
        env.step(env.last()[0]["action_mask"].argmax())
    options = [
        [code([name]), code([repr(f.default)]), f.description] for name, f in game.options.model_fields.items()
    ]
    facts = [
        ["import", f"`from commonground.envs import {game.env_name}`"],
        ["registry", f'`pettingzoo.make("aec", "commonground/{game.package}-v0")`'],
        [
            "seats",
            f"{game.seat_counts[0]} to {game.seat_counts[-1]}, clockwise from `{env.possible_agents[0]}`",
        ],
        ["roles", code(game.roles)],
        ["actions", f"`Discrete({game.action_count})`, with a mask"],
        ["observation", f"int8, shape `{env.observe('player_0')['observation'].shape}`"],
        ["state", f"int8, shape `{env.state_space.shape}`"],
        ["parallel API", f"`{game.env_name}.parallel_env`"],
    ]
    blocks = [
        "<!-- Written by `python docs/game_pages.py`. Edit that file, not this one. -->",
        f"# {game.title}",
        *prose.about,
        grid(["", ""], facts),
        "[Environments](environments.md) explains the API. [Rulesets](rulesets.md) and [rulings](rulings.md) "
        "give the rules' values and what we supplied.",
        "## Options",
        f"`{game.env_name}.env` and `{game.env_name}.batch` take these and `ruleset`; `env` also takes "
        "`render_mode`.",
        grid(["option", "default", "meaning"], options),
        "## Actions",
        '`step` takes an index or a name. `observation["action_mask"]` marks the legal ones, and is all '
        f"zeros for a seat that is not to act. {prose.naming}",
        actions(env, prose.verbs),
        "## Observation",
        *observation(game),
        "## Rewards",
        "Every seat is paid once, when the game ends. No game is truncated.",
        *prose.rewards(game),
        "## View and result",
        f"`env.view(agent)` has the keys {code(view)}.",
        f"`env.result()` has {code(env.result())}.",
        *successor(game),
    ]
    wrapped = (block if block[0] in "|!" else fill(block, 112, break_on_hyphens=False) for block in blocks)
    return "\n\n".join(wrapped) + "\n"


def pages() -> dict[Path, str]:
    return {DOCS / f"{game.name}.md": page(game) for game in all_games()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
