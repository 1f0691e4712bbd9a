"""How a policy reads this version: moves by what they do, and nothing by its slot, key or district.

So renaming or reordering a box's pieces cannot change its play.
"""

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.actions import ALL_ACTIONS, Action
from commonground.envs.common_ground.view.v2.layout import DEEDS, LAYOUT_V2, OPTION_SUMS
from commonground.envs.core.layout import Described
from commonground.envs.core.records import NOBODY

_names = list(LAYOUT_V2.slices)
UNREAD = frozenset(
    (
        *("agenda", "agenda_gap", "agenda_met", "agenda_bonus", "target_asset", "owned", "supply"),
        *("costs", "yields", "legacies", "heats", "banned", "defended", "exposure", "sealed", "spare"),
        *("difficulty", "initiative_capital", "modifier_rounds", "by_district", "capital", "income"),
        *_names[_names.index("kinds") :],
    )
)

_WORTH = ("heats", "cools", "prices", "dirty_yields", "dirty_legacies", "paybacks", "lasting_legacies")
_RISKS = ("storms", "wrecks")
_OF_AN_ASSET = {
    "own": (*_WORTH, *_RISKS, "fossil", "price_shares", "follow_ups", "outclassed", "last_tiles", "card_coins"),
    "buy": ("heats", "cools", "outclassed"),
    "defend": (*_WORTH, *_RISKS),
    "retire": ("dirty_yields", "dirty_legacies", "fossil"),
    "sell": _WORTH,
    "seize": ("dirty_yields", "dirty_legacies", "fossil", "awards"),
}
_OF_A_DISTRICT = {
    "own": ("storm_faces", "present"),
    "defend": ("storm_faces",),
    "strike": ("own_hit", "heat_hit", "exposure", "present"),
}
_AGENDA_BY = {"own": "owning", "defend": "defending", "retire": "shedding", "sell": "shedding"}


def _parts_of(action: Action) -> dict[str, Described | None]:
    """The verb comes first. A part that is not described has a score of its own."""
    verb, column = action.verb, LAYOUT_V2.column
    family = {"build": "own", "buy": "own", "suspect": "accuse"}.get(verb, verb)
    deed = f"{verb} {action.tokens}" if action.tokens and verb != "choose" else verb
    parts: dict[str, Described | None] = {deed: None}

    def describe(weights: str, name: str, columns: list[int]) -> None:
        parts[f"{weights} {name}"] = Described(weights, tuple(columns))

    for group in dict.fromkeys((family, verb)):
        if group in _OF_AN_ASSET:
            describe(
                f"{group} asset", str(action.asset), [column(x, action.asset) for x in _OF_AN_ASSET[group]]
            )
    if family in _OF_A_DISTRICT:
        columns = [column(name, action.district) for name in _OF_A_DISTRICT[family]]
        describe(f"{family} district", str(action.district), columns)
    if family in _AGENDA_BY:
        name, place = f"agenda_by_{_AGENDA_BY[family]}", action.asset * c.DISTRICT_COUNT + action.district
        describe("agenda", f"{name} {place}", [column(name, place)])
    elif deed in DEEDS:
        describe("agenda", deed, [column("agenda_by_deed", DEEDS.index(deed))])
    elif verb == "choose":
        describe("agenda", f"option {action.tokens}", [column("agenda_by_option", action.tokens - 1)])
    if verb in ("choose", "sell", "pick"):
        row = {"choose": action.tokens - 1, "sell": c.MAX_OPTIONS, "pick": 0}[verb]
        columns = [column("options", row * len(OPTION_SUMS) + index) for index in range(len(OPTION_SUMS))]
        describe("another's option" if action.target > 0 else "option", str(row), columns)
    if action.target != NOBODY:
        parts[f"{family} seat {action.target}"] = None
    if action.target > 0:
        seen = [column(f"seats.{action.target}.{name}") for name in ("legacy", "known_baron", "dirty")]
        seen += [column(name, action.target) for name in ("outlook", "coins")]
        describe(f"{family} target", str(action.target), seen)
    return parts


_PARTS = [_parts_of(action) for action in ALL_ACTIONS]
ACTION_PARTS = [tuple(parts) for parts in _PARTS]
DESCRIBED = {name: described for parts in _PARTS for name, described in parts.items() if described}
