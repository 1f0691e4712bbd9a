"""A seat's view and a game's result, as plain JSON. Seats are numbered from 0 here, not relative."""

from typing import Any

from commonground.envs.core.game import Table, View
from commonground.envs.core.records import NOBODY
from commonground.envs.tragedy import constants as c

VIEW_VERSION = 1


def write_view(table: Table, public: Any, private: Any, seat: int | None, legal: list[str]) -> View:
    setup = public.setup
    return {
        "version": VIEW_VERSION,
        "game": table.game.name,
        "options": table.options.model_dump(),
        "rules": table.rule_changes(),
        "seat": seat,
        "card": None if private is None else _number(private.card),
        "round": int(public.round_number),
        "rounds": int(setup.rounds),
        "phase": c.PHASES[public.phase],
        "to_act": _number(public.to_act),
        "start_seat": int(public.start_seat),
        "private_limit": int(setup.private_limit),
        "common_limit": int(setup.common_limit),
        "common_cows": int(public.common_cows),
        "busts": int(public.busts),
        "seats": [_seat(each) for each in public.seats[: table.players]],
        "dummy": _dummy(public.seats[c.DUMMY]) if table.players == 1 else None,
        "legal": legal,
        "result": write_result(table, public) if public.phase == c.OVER else None,
    }


def write_result(table: Table, public: Any) -> dict[str, Any]:
    seats = public.seats[: table.players]
    scores, cows = seats["score"], seats["cows"]
    return {
        "scores": scores.tolist(),
        "winners": (scores == scores.max()).nonzero()[0].tolist(),
        **{f"{pile}_cows": cows[:, index].tolist() for index, pile in enumerate(c.PILES)},
        "bonuses": (scores - cows[:, c.PRIVATE] - cows[:, c.COMMON]).tolist(),
        "busts": int(public.busts),
    }


def _seat(record: Any) -> dict[str, Any]:
    # One conversion of the whole record is many times faster than reading it field by field.
    seat = dict(zip(record.dtype.names, record.item(), strict=True))
    return {
        **{pile: _cards(counts) for pile, counts in zip(c.PILES, seat["piles"].tolist(), strict=True)},
        "unseen": _cards(seat["unseen"].tolist()),
        "placed": None if seat["placed"] == NOBODY else c.PILES[seat["placed"]],
        "claim": _number(seat["claim"]),
        "score": seat["score"],
        "conduct": dict(zip(c.CONDUCT, seat["conduct"].tolist(), strict=True)),
    }


def _dummy(record: Any) -> dict[str, Any]:
    seat = _seat(record)
    return {key: seat[key] for key in ("common", "lost", "unseen")}


def _cards(counts: list[int]) -> list[int]:
    return [card for card, count in enumerate(counts) if count for _ in range(count)]


def _number(value: int) -> int | None:
    return None if value == NOBODY else int(value)
