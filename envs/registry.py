"""The games, by name: ours, and those that other packages install. Each is imported when first asked for."""

import copyreg
import re
import warnings
from functools import cache
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any

from commonground.envs.core.errors import InputError
from commonground.envs.core.files import plain_name
from commonground.envs.core.game import Game, Table
from commonground.envs.core.ruleset import RulesetSource

ENTRY_POINTS = "commonground.games"
_VERSIONS = {"common_ground": 3, "tragedy": 1}
GAME_PACKAGES = tuple(_VERSIONS)  # Ours. Each version has a module too: `<name>_v0`.
_OURS = {package: f"commonground.envs.{package}.description:GAME" for package in GAME_PACKAGES}


def find_game(name: str | Game) -> Game:
    """One of our games, or an installed one.

    Args:
        name: Such as "common-ground" or "common_ground", which is the first version, or "common_ground_v1".
            A Game is returned as it is.
    """
    if isinstance(name, Game):
        return name
    package = re.sub(r"_v\d$", "", wanted := plain_name(str(name)))
    reference = _OURS.get(package) or _installed().get(package)
    if reference is None:
        known = ", ".join(each.replace("_", "-") for each in _OURS | _installed())
        raise InputError(f"There is no game {name!r:.60}. The games are {known}.")
    versions = {
        f"{package}_v{number}": game for number, game in enumerate(_loaded(package, reference).versions)
    }
    if (game := versions.get(f"{package}_v0" if wanted == package else wanted)) is None:
        raise InputError(f"There is no game {name!r:.60}, only {', '.join(versions)}.")
    return game


def our_versions() -> list[tuple[str, int]]:
    """Each package of ours with the number of each of its versions, without importing a game."""
    return [(package, number) for package, count in _VERSIONS.items() for number in range(count)]


def first_version(name: str | Game) -> Game:
    """Of the game that this is a version of. Its `versions` are all of them."""
    return find_game(find_game(name).name)


def exact_name(game: Game) -> str:
    """By which `find_game` finds this very version."""
    number = first_version(game).versions.index(game)
    return f"{game.package}_v{number}" if number else game.name


def exact_table(name: str, ruleset: RulesetSource = None, **options: Any) -> Table:
    """For an environment whose name promises its spaces: a table that has outgrown them is refused."""
    game = find_game(name)
    table = game.table(ruleset, **options)
    if table.game is not game:
        last = game.versions[game.versions.index(table.game) - 1]
        box, players = last.lacks_room_for(table.ruleset), last.cannot_seat(table.options)
        cause = f"This ruleset has {box}" if box else f"This table seats {players}"
        raise InputError(f"{cause}, so it needs {table.game.env_name}.")
    return table


def all_games() -> list[Game]:
    """Ours first. An installed game that cannot be loaded is left out, with a warning."""
    games = []
    for package in _OURS | _installed():
        try:
            games.append(find_game(package))
        except InputError as error:
            warnings.warn(str(error), stacklevel=1)
    return games


@cache
def _installed() -> dict[str, str]:
    return dict(sorted((plain_name(point.name), point.value) for point in entry_points(group=ENTRY_POINTS)))


@cache
def _loaded(package: str, reference: str) -> Game:
    try:
        game = resolve_name(reference)
    except Exception as error:
        if package in _OURS:
            raise
        raise InputError(f"The game {package} cannot be loaded from {reference}: {error!r}") from error
    if not isinstance(game, Game) or game.package != package:
        raise InputError(f"The entry point {package} must name a Game of that name, and {reference} is not.")
    return game


copyreg.pickle(Game, lambda game: (find_game, (exact_name(game),)))  # A worker has the game; it needs the name.
