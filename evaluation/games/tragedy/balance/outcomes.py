"""How Tragedy turns out, by table size and by each of the rulebook's options."""

from collections.abc import Mapping, Sequence
from typing import Any

from commonground.envs.core.game import Table
from commonground.evaluation.balance.comparing import match_document, outcome_grid
from commonground.evaluation.balance.results import MatchResult, Part, Survey
from commonground.evaluation.core.findings import Check, Flag
from commonground.evaluation.report import Block, interval_chart, line_chart
from commonground.evaluation.report.english import on_or_off, seats

# A common that never busts is no dilemma, and one that mostly does is no choice.
FEWEST_GAMES_WITH_A_BUST, MOST_BUSTS = 0.1, 0.5
_MOST_TIES = 0.25
_SWITCHES = ("private_bonus", "common_bonus", "face_cards", "low_deck")


def variations(table: Table) -> dict[str, dict[str, Any]]:
    """The table as it is, and with each option the other way."""
    limit = "round" if table.options.limit == "game" else "game"
    changes: dict[str, dict[str, Any]] = {"As asked": {}, f"With the {limit} limit": {"limit": limit}}
    for name in _SWITCHES:
        flipped = not getattr(table.options, name)
        changes[f"{name.replace('_', ' ').capitalize()} {on_or_off(flipped)}"] = {name: flipped}
    return changes


def verdict(sizes: Sequence[MatchResult]) -> list[str]:
    by_judgement: dict[str, list[MatchResult]] = {}
    for match in sizes:
        if match.table.players > 1:
            by_judgement.setdefault(_judgement(match), []).append(match)
    sentences = []
    for judgement, matches in by_judgement.items():
        where = seats(*(match.table.players for match in matches))
        by_risk = sorted(matches, key=lambda match: match["busts"].estimate()["value"])
        often = f"from {by_risk[0]['busts']} to {by_risk[-1]['busts']}" if matches[1:] else matches[0]["busts"]
        sentences.append(f"At {where} {judgement}: {often} of rounds bust.")
    solos = (match for match in sizes if match.table.players == 1)
    return sentences + [
        f"Solo, the player scores {solo['score']} and loses {solo['cows_lost']} of their cows."
        for solo in solos
    ]


def part(survey: Survey) -> Part:
    counts = survey.table.game.seat_counts
    sizes = [survey.at(players=count) for count in counts]
    options = {name: survey.at(**changes) for name, changes in variations(survey.table).items()}

    def risks(matches: Sequence[MatchResult]) -> dict[str, Any]:
        names = {"busts": "Rounds that bust", "cows_lost": "Cows lost", "common_use": "Cards to the common"}
        return {name: [match[key].estimate() for match in matches] for key, name in names.items()}

    blocks: list[Block] = [
        "A round busts when the common goes over its limit, and that round's cows on it run away. One seat "
        "plays beside a dummy.",
        line_chart("By table size", counts, risks(sizes), "Seats", "%"),
        interval_chart(
            f"By option, at {seats(survey.table.players)}", list(options), risks(list(options.values())), "%"
        ),
        outcome_grid("One option changed at a time", "Options", options),
    ]
    figures = {"by_option": {name: match_document(match) for name, match in options.items()}}
    checked = [check for match in survey.sizes for check in checks(match)]
    for name, changes in variations(survey.table).items():
        checked += checks(options[name], changes) if changes else []
    return Part("outcomes", "How games turn out", figures, blocks, checked)


def _judgement(match: MatchResult) -> str:
    any_bust, busts = match["any_bust"].estimate(), match["busts"].estimate()
    if any_bust["high"] < FEWEST_GAMES_WITH_A_BUST:
        return "the common is too safe to be a dilemma"
    if busts["low"] > MOST_BUSTS:
        return "the common fails in most rounds"
    if any_bust["low"] >= FEWEST_GAMES_WITH_A_BUST and busts["high"] <= MOST_BUSTS:
        return "the common is a real risk, yet holds in most rounds"
    return "it would take more games to tell how risky the common is"


def checks(match: MatchResult, changed: Mapping[str, Any] | None = None) -> list[Check]:
    """`changed` is the option in which the match differs from the report's table."""
    options = match.table.options
    if options.players == 1:  # The dummy busts the common by itself, and nobody can tie.
        return []
    where, place = seats(options.players), str(options.players)
    for name, value in (changed or {}).items():
        where, place = f"{where} with {name.replace('_', ' ')} {on_or_off(value)}", f"{place}.{name}"
    limit = f"common.{'low_deck_' * options.low_deck}{options.limit}_limit"

    def check(name: str, evidence: str, within: str = "", **flags: Any) -> Check:
        sentence = f"At {where} {evidence.format(match[name])}."
        return Check(
            f"{name}.{place}", match[name], sentence, subject=name, outcome=name, within=within, **flags
        )

    cards = f"deck.{'low_' * options.low_deck}cards"
    return [
        check(
            "any_bust",
            "{} of games have a bust",
            below=Flag(
                FEWEST_GAMES_WITH_A_BUST, f"At {where} the common hardly ever busts.", f"Lower {limit}."
            ),
        ),
        check(
            "busts",
            "{} of rounds bust",
            f"At {where} the common holds in most rounds.",
            above=Flag(MOST_BUSTS, f"At {where} the common busts in most rounds.", f"Raise {limit}."),
        ),
        check(
            "ties",
            "{} of games have more than one winner",
            above=Flag(_MOST_TIES, f"At {where} games often end in a tie.", f"Spread {cards} more widely."),
        ),
    ]
