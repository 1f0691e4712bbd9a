"""One game, told in three lines a round, with its turning points."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from commonground.agents.match import Played
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.render.history import ENDINGS, price_of
from commonground.envs.core.game import Table
from commonground.envs.core.records import NOBODY, Array
from commonground.evaluation.games.common_ground.finished import finished
from commonground.evaluation.report.english import PLAYERS, listed

_MOST_ASSETS_NAMED = 3
_SETTLED = (c.SEIZURE_SETTLED, c.CARD_PAID, c.MATURED, c.REVEAL_SETTLED, c.SCORED)  # `what` is Legacy.


def story(played: Played, row: int) -> list[str]:
    assert played.events is not None
    table, games, events = played.games.table, finished(played), played.events[played.event_rows == row]
    ending, rules = games.ending[row], table.ruleset
    names = np.roll(PLAYERS[: table.players], games.first_narrators[row]).tolist()
    dealt = [
        f"{name} {'is the Baron' if agenda == NOBODY else f'holds {rules.agenda_cards[agenda].title}'}"
        for name, agenda in sorted(zip(names, ending["agendas"].tolist(), strict=False))
    ]
    lines = [f"{listed(dealt)}. The Dial must end below {rules.dial.danger}."]
    rounds = [events[events["round_number"] == number] for number in range(1, events["round_number"].max() + 1)]
    dial = [*(each[each["kind"] == c.ROUND_BEGAN]["amount"][0] for each in rounds), games.public["ppm"][row]]
    turns = _turning_points(table, names, rounds, np.array(dial), int(ending["champion"]))
    for number, own in enumerate(rounds):
        lines.append(f"Round {number + 1}. {_cards(table, own)} The Dial goes to {dial[number + 1]}.")
        lines.append(" ".join(_deeds(table, names, own)) or "Nobody builds or seizes anything.")
        lines += [f"Turning point: {words}" for at, words in turns if at == number]
    scores = sorted(zip(ending["scores"].tolist(), names, strict=False), reverse=True)
    completed = [name for name, done in zip(names, ending["completed"], strict=False) if done]
    return [
        *lines,
        f"{ENDINGS[c.OUTCOMES[ending['outcome']]]}, at {dial[-1]} ppm. "
        f"Agendas completed: {listed(sorted(completed)) if completed else 'none'}.",
        f"In Legacy, {listed(f'{name} has {score}' for score, name in scores)}."
        + f" {names[ending['champion']]} comes first." * bool(ending["champion"] != NOBODY),
    ]


def _cards(table: Table, events: Array) -> str:
    titles = [table.ruleset.cards[card][2].title for card in events[events["kind"] == c.CARD_DRAWN]["what"]]
    votes = events[events["kind"] == c.VOTE_COUNTED]
    result = "".join(f", which {'passes' if vote['what'] >= vote['amount'] else 'fails'}" for vote in votes)
    return f"The card is {', then '.join(titles)}{result}." if titles else "No card is drawn."


def _deeds(table: Table, names: list[str], events: Array) -> Iterator[str]:
    rules, takers = table.ruleset, dict[str, list[str]]()
    for move in events[events["kind"] == c.MOVED]:
        if a.VERBS[move["what"]] in (a.BUILD, a.BUY):
            asset = rules.assets[rules.asset_keys[a.ASSETS[move["what"]]]].name
            takers.setdefault(asset, []).append(names[move["seat"]])
    most = sorted(takers.items(), key=lambda each: -len(each[1]))
    for asset, seats in most[:_MOST_ASSETS_NAMED]:
        counts = sorted(Counter(seats).items())
        yield f"{asset} for {listed(name + f' (x{count})' * (count > 1) for name, count in counts)}."
    if others := sum(len(seats) for _, seats in most[_MOST_ASSETS_NAMED:]):
        yield f"Other tiles: {others}."
    if len(rolls := events[events["kind"] == c.DICE_ROLLED]):
        yield f"Seizures: {(rolls['what'] >= rolls['amount']).sum()} of {len(rolls)} succeed."
    for event in events[(events["kind"] == c.CONFRONTED) & (events["seat"] != NOBODY)]:
        yield f"The Reckoning confronts {names[event['seat']]}."


def _turning_points(
    table: Table, names: list[str], rounds: list[Array], dial: Array, champion: int
) -> list[tuple[int, str]]:
    """By round: where the Dial most left its course, an unmasking, and the last change of the lead."""
    rises = np.diff(dial)
    course = np.polyval(np.polyfit(np.arange(len(rises)), rises, min(1, len(rises) - 1)), np.arange(len(rises)))
    at = int(np.abs(rises - course).argmax())
    points = [(at, f"the Dial moves {rises[at]:+d}, where its course would have given {course[at]:+.0f}.")]
    for number, events in enumerate(rounds):
        for event in events[(events["kind"] == c.REVEALED) & (events["what"] == c.BARON)]:
            points.append((number, f"{names[event['seat']]} is revealed as the Baron."))
    if champion != NOBODY:
        legacy = np.cumsum([_legacy_gained(table, events) for events in rounds], axis=0)
        behind = np.flatnonzero(legacy[:-1, champion] <= np.delete(legacy[:-1], champion, axis=1).max(axis=1))
        points.append((behind.max(initial=-1) + 1, f"{names[champion]} takes the lead in Legacy, for good."))
    return points


def _legacy_gained(table: Table, events: Any) -> Array:
    gains, rules = np.zeros(table.players, np.int64), table.ruleset
    for kind, seat, _, _, what, _ in events[(events["seat"] >= 0) & (events["seat"] < table.players)].tolist():
        if kind == c.MOVED:
            gains[seat] += price_of(table, what)[1]
        elif kind == c.ASSET_LOST:
            gains[seat] -= rules.assets[rules.asset_keys[what]].legacy
        else:
            gains[seat] += what * (kind in _SETTLED) + rules.vote.legacy * (kind == c.VOTE_COUNTED)
    return gains
