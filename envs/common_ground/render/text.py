"""The board as plain text, for a person at a terminal or a language model."""

from collections.abc import Iterable, Iterator, Sequence
from textwrap import fill
from typing import Any

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.render.captions import Captions, answer_in_words, player, players
from commonground.envs.common_ground.rules.wording import agenda_goal
from commonground.envs.core.game import View

WIDTH = 100
_GAUGE = 60
_MEANINGS = {
    "fundraise": "take {rules.actions.fundraise} Capital",
    "defend": "costs {rules.actions.defend_cost}; shields it from Weather",
    "retire": "costs {rules.actions.retire_cost}; returns it to the supply",
    "seize": "costs {rules.collective.cost}",
    "join": "costs {rules.collective.cost}; on success you share in the asset",
    "recruit": "ask the others to defend you",
    "support": "costs {rules.collective.cost}; makes the seizure harder",
    "claim": "reveal yourself as the Baron and take the asset",
    "reveal": "show your role",
    "pay": "give each accuser {rules.reckoning.payoff} Capital and stay hidden",
    "pledge": "tokens that you say you will vote; it binds nobody",
    "vote": "tokens spent, pass or fail",
    "accuse": "the number is the tokens spent",
}
_PASSES = {"action": "end your turn", "pledge": "0 tokens", "vote": "0 tokens", "suspect": "nobody"}


def draw_text(view: View, secrets: Sequence[View] = ()) -> str:
    board = Captions(view, secrets)
    parts = (_dial, _seats, _conduct, _districts, _hand, _moment, _moves)
    return "\n\n".join(text for part in parts if (text := "\n".join(map(_wrapped, part(board)))))


def _wrapped(line: str) -> str:
    indent = " " * (len(line) - len(line.lstrip()) + 4)
    return fill(line, WIDTH, subsequent_indent=indent, break_on_hyphens=False)


def _columns(rows: Sequence[Sequence[Any]]) -> Iterator[str]:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(str(cell).ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


def _dial(board: Captions) -> Iterator[str]:
    view, dial, start = board.view, board.rules.dial, board.rules.setup.ppm
    needle, danger = (
        max(0, min(_GAUGE, _GAUGE * (ppm - start) // (dial.collapse - start)))
        for ppm in (view["ppm"], dial.danger)
    )
    gauge = "#" * needle + "." * (_GAUGE - needle)
    marks = (f"{mark}{' (flipped)' * (mark in view['tipped'])}" for mark in dial.tipping_marks)
    yield f"{board.heading()} ({board.options()})"
    yield f"Dial: {view['ppm']} ppm   {start} [{gauge[:danger]}|{gauge[danger:]}] {dial.collapse}"
    yield f"The table must end below {dial.danger}; {dial.collapse} is Collapse."
    yield f"Tipping points: {', '.join(marks) or 'none'}."


def _seats(board: Captions) -> Iterator[str]:
    view = board.view
    rows: list[list[Any]] = [["Seat", "", "Role", "Capital", "Votes", "Legacy", "Dirty", "Clean", ""]]
    for seat, record in enumerate(view["seats"]):
        heats = [board.heat(tile) for tile in record["assets"] for _ in range(tile["count"])]
        figures = record["capital"], record["votes"], board.legacy(seat), *map(heats.count, ("dirty", "clean"))
        narrator = "Narrator" * (seat == view["narrator"])
        rows.append([player(seat), _relative(view, seat), board.identity(seat), *figures, narrator])
    yield from _columns(rows)
    for seat in range(len(view["seats"])):
        if words := board.words(seat):
            yield f"  {player(seat)} last {', '.join(words)}."


def _conduct(board: Captions) -> Iterator[str]:
    seats = board.view["seats"]
    tallies = {name.replace("_", " "): [seat["conduct"][name] for seat in seats] for name in c.CONDUCT}
    if rows := [[name, *counts] for name, counts in tallies.items() if any(counts)]:
        yield from _columns([["So far", *map(player, range(len(seats)))], *rows])


def _relative(view: View, seat: int) -> str:
    if view["seat"] is None:
        return ""
    places = (seat - view["seat"]) % len(view["seats"])
    return f"seat+{places}" if places else "you"


def _districts(board: Captions) -> Iterator[str]:
    for district in c.DISTRICTS:
        lines = [
            f"  {'unowned' if owner is None else player(owner)}: {', '.join(_tile(board, t) for t in tiles)}"
            for owner, tiles in board.holdings(district)
        ]
        if shared := board.community(district):
            tiles = (f"{board.asset(tile)} (pays {','.join(map(str, tile['seizers']))})" for tile in shared)
            lines.append(f"  Community: {', '.join(tiles)}")
        struck = " (struck by Weather)" * (district == board.view["struck"])
        yield f"{district.title()}{struck}{':' if lines else ': empty'}"
        yield from lines


def _tile(board: Captions, tile: dict[str, Any]) -> str:
    count = f"{tile['count']} x " * (tile["count"] > 1)
    notes = ["dirty"] * (board.heat(tile) == "dirty") + [f"{tile['defended']} defended"] * bool(
        tile["defended"]
    )
    return count + board.asset(tile) + (f" ({', '.join(notes)})" if notes else "")


def _hand(board: Captions) -> Iterator[str]:
    view, rules = board.view, board.rules
    if view["seat"] is None:
        return
    if view["role"] == "baron":
        yield (
            f"You are {player(view['seat'])}, the Baron. You win alone if the Dial ends at "
            f"{rules.dial.danger} to {rules.dial.collapse - 1}, or in a Collapse if you hold "
            f"{rules.baron.collapse_capital} Capital or more"
            f"{'; once revealed you cannot win' * view['options']['unmasking']}."
        )
        return
    yield f"You are {player(view['seat'])}, a Citizen. Save the table, and end with the most Legacy."
    if (ambition := view.get("type", {}).get("ambition")) is not None:
        yield f"You score {1 - ambition:g} if the Citizens win, and {ambition:g} as champion if no Baron wins."
    if view["agenda"] is not None:
        agenda = rules.agenda(view["agenda"])
        yield f"Your secret Agenda, {agenda.title}, scores {agenda.legacy}: {agenda_goal(rules, agenda)}."


def _moment(board: Captions) -> Iterable[str]:
    in_force = (f"In force: {words}." for words in board.modifiers())
    return filter(None, (board.card(), *in_force, board.contest(), board.status()))


def _moves(board: Captions) -> Iterator[str]:
    """Moves that differ only in their district share a line."""
    view = board.view
    groups: dict[tuple[str, ...], list[str]] = {}
    for move in view["legal"]:
        groups.setdefault(tuple(word for word in move.split() if word not in c.DISTRICTS), []).append(move)
    if not groups:
        return
    rows = []
    for words, (first, *others) in groups.items():
        districts = [word for move in others for word in move.split() if word in c.DISTRICTS]
        rows.append([f"  {first}" + f" (or {', '.join(districts)})" * bool(others), _meaning(board, words)])
    yield "Legal moves:"
    yield from _columns(rows)
    if any("seat+" in move for move in view["legal"]):
        seats = [(view["seat"] + places) % len(view["seats"]) for places in range(1, len(view["seats"]))]
        yield f"seat+N sits N places clockwise from you, so from seat+1 on they are {players(seats)}."


def _meaning(board: Captions, words: tuple[str, ...]) -> str:
    verb, view = words[0], board.view
    rules = board.rules.under(view.get("terms", {}))
    if verb == "pass":
        return _PASSES.get(view["phase"], "decline")
    if verb == "sell":
        asset = rules.assets[words[1]]
        tile = f"it yields {asset.income}, Legacy {asset.legacy:+d}, {asset.heat}"
        return f"{answer_in_words(rules, view, words)}; {tile}"
    if verb in ("choose", "pick"):
        return answer_in_words(rules, view, words)
    if verb in ("build", "buy"):
        asset = rules.assets[words[1]]
        return f"costs {asset.cost}, yields {asset.income}, Legacy {asset.legacy:+d}, {asset.heat}"
    targets = [
        "unowned" if word == "bank" else player((view["seat"] + int(word[5:])) % len(view["seats"]))
        for word in words
        if word == "bank" or word.startswith("seat+")
    ]
    return "; ".join(filter(None, [*targets, _MEANINGS.get(verb, "").format(rules=rules)]))
