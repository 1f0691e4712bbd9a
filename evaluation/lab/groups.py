"""One box at several tables: for other groups of players, and at other sizes."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, get_args

from commonground.agents.bot import Bot
from commonground.agents.neural import NeuralBot
from commonground.envs.core.game import Game, Table
from commonground.envs.registry import exact_name
from commonground.evaluation.report.english import listed, seats

EVERYONE = "everyone"  # The one group of a game that names none.


def groups_of(game: Game) -> list[str]:
    option = game.options.model_fields.get("group")
    return list(get_args(option.annotation)) if option else [EVERYONE]


def group_of(table: Table) -> str:
    return getattr(table.options, "group", EVERYONE)


def plays_groups(bot: Bot) -> bool:
    """A trained bot does, unless it is of a version that cannot seat them."""
    return isinstance(bot, NeuralBot) and not bot.game.successor and groups_of(bot.game) != [EVERYONE]


def reseated(table: Table, group: str | None = None, players: int | None = None, ruleset: Any = None) -> Table:
    """With every other option as it is."""
    changes = {"players": players or table.players} | ({} if group in (None, EVERYONE) else {"group": group})
    options = table.options.model_copy(update=changes).model_dump()
    return table.game.table(table.ruleset if ruleset is None else ruleset, **options)


def across(tables: Sequence[Table]) -> dict[str, Any]:
    """`fine_tune`'s settings for one bot to learn all these tables. The first is met most."""
    last, mix = tables[0].game.versions[-1], {}
    for option in ("players", "group"):
        counts = Counter(str(getattr(table.options, option, "")) for table in (tables[0], *tables))
        if len(counts) > 1 and option in last.hints.option_mix:
            mix[option] = dict(counts)
    config = {"mix": mix} | ({"game": exact_name(last)} if "group" in mix else {})
    return {"varying": list(mix), "config": config} if mix else {}


def for_whom(tables: Sequence[Table], among: Sequence[Table]) -> str:
    """' for family and hobby groups at 4 seats', without whatever goes for all that they are `among`."""
    groups, sizes = _groups(tables), sorted({table.players for table in tables})
    words = f" for {listed(groups)} groups" * (len(groups) < len(_groups(among)))
    return words + f" at {seats(*sizes)}" * (len(sizes) < len({table.players for table in among}))


def _groups(tables: Sequence[Table]) -> list[str]:
    return [group for group in groups_of(tables[0].game) if group in map(group_of, tables)]
