"""How Tragedy turns out, by table size and by each of the rulebook's options."""

from collections.abc import Mapping, Sequence
from typing import Any

from commonground.envs.core.game import Table
from commonground.evaluation.balance.outcomes import by_size, outcome_grid, summary_of
from commonground.evaluation.core.findings import Check, Flag
from commonground.evaluation.core.knobs import lowered, raised
from commonground.evaluation.games.tragedy.finished import limit_key
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.lab.topics import Headline, Survey, Told, Topic, Variation
from commonground.evaluation.report import Block, interval_chart, line_chart
from commonground.evaluation.report.english import on_or_off, seats

OUTCOMES = Topic("outcomes", "How games turn out")
# A common that never busts is no dilemma, and one that mostly does is no choice.
FEWEST_GAMES_WITH_A_BUST, MOST_BUSTS = 0.1, 0.5
_MOST_TIES = 0.25
_SWITCHES = ("private_bonus", "common_bonus", "face_cards", "low_deck")


@OUTCOMES.summary
def summary(figures: Figures) -> dict[str, Any]:
    return {"any_bust": figures["any_bust"].estimate()}


@OUTCOMES.variations
def variations(table: Table, bots: Mapping[str, str]) -> dict[str, Variation]:
    """The table as it is, and with each option the other way."""
    limit = "round" if table.options.limit == "game" else "game"
    found = {"As asked": Variation(), f"With the {limit} limit": Variation({"limit": limit})}
    for name in _SWITCHES:
        flipped = not getattr(table.options, name)
        found[f"{name.replace('_', ' ').capitalize()} {on_or_off(flipped)}"] = Variation({name: flipped})
    return found


@OUTCOMES.checks
def checks(survey: Survey) -> list[Check]:
    changes, varied = variations(survey.table, survey.bots), survey.varied.get(OUTCOMES, {})
    tables: list[tuple[Figures, Mapping[str, Any]]] = [(each, {}) for each in survey.sizes]
    tables += [(each, changes[label].options) for label, each in varied.items() if each is not survey.focus]
    # Solo, the dummy busts the common by itself, and nobody can tie.
    return [check for each, changed in tables if each.table.players > 1 for check in _checks(each, changed)]


def _checks(figures: Figures, changed: Mapping[str, Any]) -> list[Check]:
    options = figures.table.options
    where, place = seats(options.players), str(options.players)
    for name, value in changed.items():
        where, place = f"{where} with {name.replace('_', ' ')} {on_or_off(value)}", f"{place}.{name}"
    limit, private = limit_key(figures.table), f"private.{'low_deck_' * options.low_deck}limit"
    tighter = [lowered(figures.table, each) for each in (limit, private)]
    looser = [raised(figures.table, each, 1000) for each in (limit, private)]

    def check(name: str, evidence: str, **rest: Any) -> Check:
        return Check(
            figures,
            name,
            f"At {where} {figures[name]} {evidence}.",
            key=f"{name}.{place}",
            subject=name.replace("any_bust", "busts"),
            **rest,
        )

    return [
        check(
            "any_bust",
            "of games have a bust",
            below=Flag(FEWEST_GAMES_WITH_A_BUST, f"At {where} the common hardly ever busts.", knobs=tighter),
        ),
        check(
            "busts",
            "of rounds bust",
            above=Flag(MOST_BUSTS, f"At {where} the common busts in most rounds.", knobs=looser),
            within=f"At {where} the common holds in most rounds.",
        ),
        check(
            "ties",
            "of games have more than one winner",
            above=Flag(
                _MOST_TIES,
                f"At {where} games often end in a tie.",
                "Spread the cards more widely.",
                knobs=looser,
            ),
        ),
    ]


def _judgement(figures: Figures) -> str:
    any_bust, busts = figures["any_bust"].estimate(), figures["busts"].estimate()
    if any_bust.high < FEWEST_GAMES_WITH_A_BUST:
        return "the common is too safe to be a dilemma"
    if busts.low > MOST_BUSTS:
        return "the common fails in most rounds"
    if any_bust.low >= FEWEST_GAMES_WITH_A_BUST and busts.high <= MOST_BUSTS:
        return "the common is a real risk, yet holds in most rounds"
    return "it would take more games to tell how risky the common is"


@OUTCOMES.headline
def headline(sizes: Sequence[Figures]) -> Headline:
    by_judgement: dict[str, list[Figures]] = {}
    for figures in sizes:
        if figures.table.players > 1:
            by_judgement.setdefault(_judgement(figures), []).append(figures)
    sentences = []
    for judgement, alike in by_judgement.items():
        busts = sorted((each["busts"] for each in alike), key=lambda each: each.estimate().value)
        often = f"from {busts[0]} to {busts[-1]}" if busts[1:] else busts[0]
        sentences.append(
            f"At {seats(*(each.table.players for each in alike))} {judgement}: {often} of rounds bust."
        )
    for solo in (each for each in sizes if each.table.players == 1):
        sentences.append(
            f"Solo, the player scores {solo['score']} and loses {solo['cows_lost']} of their cows."
        )
    return Headline(sentences)


@OUTCOMES.section
def section(survey: Survey) -> Told:
    options = survey.varied[OUTCOMES]

    def risks(tables: Sequence[Figures]) -> dict[str, Any]:
        names = {"busts": "Rounds that bust", "cows_lost": "Cows lost", "common_use": "Cards to the common"}
        return {name: [each[key].estimate() for each in tables] for key, name in names.items()}

    blocks: list[Block] = [
        "A round busts when the common goes over its limit, and that round's cows on it run away. One seat "
        "plays beside a dummy.",
        line_chart("By table size", survey.table.game.seat_counts, risks(survey.every_size), "Seats", "%"),
        interval_chart(
            f"By option, at {seats(survey.table.players)}", [*options], risks([*options.values()]), "%"
        ),
        outcome_grid("One option changed at a time", "Options", options),
    ]
    return by_size(survey, {"by_option": {name: summary_of(each) for name, each in options.items()}}, blocks)
