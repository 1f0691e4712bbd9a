"""A view as plain text."""

from collections.abc import Sequence

from commonground.envs.core.game import View

_HEADER = ("", "score", "this round", "private", "common", "lost", "unseen")


def draw_text(view: View, secrets: Sequence[View] = ()) -> str:
    cards = known_cards(view, secrets)
    rows: list[tuple[str, ...]] = [_HEADER]
    for number, seat in enumerate(view["seats"]):
        private = f"{_listed(seat['private'])} ({sum(seat['private'])}/{view['private_limit']})"
        shown = (_listed(seat[pile]) for pile in ("common", "lost", "unseen"))
        now = this_round(view, number, cards.get(number))
        rows.append((seat_label(view, number), str(seat["score"]), now, private, *shown))
    if dummy := view["dummy"]:
        rows.append(("dummy", "", "", "", *(_listed(dummy[pile]) for pile in ("common", "lost", "unseen"))))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join([headline(view), common_line(view), "", *table, "", status(view)])


def known_cards(view: View, secrets: Sequence[View]) -> dict[int, int]:
    """This round's cards, by seat, as far as these views know them."""
    return {each["seat"]: each["card"] for each in (view, *secrets) if each["card"] is not None}


def headline(view: View) -> str:
    return f"The Tragedy of the Commons, round {view['round']} of {view['rounds']}"


def common_line(view: View) -> str:
    emptied = ", emptied every round" if view["options"]["limit"] == "round" else ""
    return f"Common: {view['common_cows']} of {view['common_limit']} cows{emptied}. Busts: {view['busts']}."


def seat_label(view: View, number: int) -> str:
    marks = [mark for mark, key in (("you", "seat"), ("starts", "start_seat")) if view[key] == number]
    return f"player_{number}" + (f" ({', '.join(marks)})" if marks else "")


def this_round(view: View, number: int, card: int | None) -> str:
    seat, face = view["seats"][number], "?" if card is None else card
    if seat["placed"] is None:
        return f"holds {face}" if view["to_act"] == number else "-"
    return f"{face} in {seat['placed']}" + ("" if seat["claim"] is None else f", claims {seat['claim']}")


def status(view: View) -> str:
    if result := view["result"]:
        best = max(result["scores"])
        if view["dummy"]:
            return f"Game over, with a score of {best}."
        winners = " and ".join(f"player_{number}" for number in result["winners"])
        return f"Game over: {winners} {'wins' if len(result['winners']) == 1 else 'share the win'} with {best}."
    task = "place a card" if view["phase"] == "place" else "claim a number or pass"
    return f"player_{view['to_act']} is to {task}."


def _listed(cards: list[int]) -> str:
    return " ".join(map(str, cards)) or "-"
