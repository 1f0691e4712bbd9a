"""Who wins Common Ground: by table size, Baron option, difficulty and ambition."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from commonground.agents.match import Played
from commonground.envs.common_ground import constants as c
from commonground.envs.core.game import Table
from commonground.evaluation.balance.outcomes import by_size, outcome_grid, size_label, summary_of
from commonground.evaluation.core.findings import Check, Flag
from commonground.evaluation.core.knobs import Knob
from commonground.evaluation.core.metrics import Counts
from commonground.evaluation.games.common_ground.finished import finished
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.lab.topics import Headline, Survey, Told, Topic, Variation
from commonground.evaluation.report import Block, Chart, Details, line_chart
from commonground.evaluation.report.english import listed, seats

OUTCOMES, AMBITION = Topic("outcomes", "Who wins"), Topic("ambition", "Ambition")
# Outside these, one side has too little hope.
BARON_RANGE, TABLE_RANGE = (0.3, 0.6), (0.4, 0.75)
DIFFICULTIES = ("easy", "standard", "hard")
AMBITIONS = (0.0, 0.25, 0.5, 0.75, 1.0)
_MOST_COLLAPSES, _MOST_AMBITION_SWING = 0.25, 0.1
_STEPS = (1, 2, 3, 4, 6, 8, 10, 12, 15, 18, 22, 27)
_IN_BALANCE = {True: "the table and the Baron are in balance", False: "the game is as hard as it should be"}


@OUTCOMES.add("Games whose outcome is {}", over=lambda table: c.OUTCOMES)
def endings(played: Played) -> Counts:
    return finished(played).ending["outcome"][:, None] == np.arange(len(c.OUTCOMES)), 1


@OUTCOMES.summary
def summary(figures: Figures) -> dict[str, Any]:
    return {"endings": dict(zip(c.OUTCOMES, figures["endings"].estimates(), strict=True))}


def _test_of(baron: bool) -> tuple[str, str, tuple[float, float]]:
    return ("baron_wins", "a seated Baron", BARON_RANGE) if baron else ("table_wins", "the table", TABLE_RANGE)


@OUTCOMES.checks
def checks(survey: Survey) -> list[Check]:
    return [check for figures in survey.sizes for check in _checks(figures)]


def _checks(figures: Figures) -> Iterator[Check]:
    table, options, where = figures.table, figures.table.options, seats(figures.table.players)
    key, who, (lowest, highest) = _test_of(options.baron)
    row = "baron_off" if not options.baron else "unmasking" if options.unmasking else "baron_on"
    cooler, hotter = ([_baselines(table, f"baselines.{row}", way)] for way in (-1, 1))
    if options.baron:
        below = Flag(lowest, f"At {where} the Baron is too weak.", knobs=hotter)
        above = Flag(highest, f"At {where} the Baron is too strong.", knobs=cooler)
    else:
        below = Flag(lowest, f"At {where} the game without a Baron is too hard.", knobs=cooler)
        above = Flag(highest, f"At {where} the game without a Baron is too easy.", knobs=hotter)
    evidence = f"At {where} {who} wins {figures[key]} of games; the aim is {100 * lowest:.0f} to {highest:.0%}."
    within = f"At {where} {_IN_BALANCE[options.baron]}."
    yield Check(figures, key, evidence, below, above, f"{key}.{options.players}", subject=key, within=within)
    yield Check(
        figures,
        "collapse",
        f"At {where} the Dial reaches Collapse in {figures['collapse']} of games.",
        above=Flag(
            _MOST_COLLAPSES,
            f"At {where} the world often collapses, and nobody is champion.",
            knobs=cooler,
            weight=0.5,
        ),
        key=f"collapse.{options.players}",
        subject=key,
    )


def _baselines(table: Table, key: str, way: int) -> Knob:
    """A step is 1 ppm a round in one era, from the last to the first."""
    eras = table.ruleset.flat_values[key]
    return Knob(key, [[each + way * ((steps + era) // 3) for era, each in enumerate(eras)] for steps in _STEPS])


def _judgement(figures: Figures) -> str:
    baron = figures.table.options.baron
    key, _, (lowest, highest) = _test_of(baron)
    estimate = figures[key].estimate()
    if not estimate.games:
        return "there are too few games to tell"
    if estimate.high < lowest:
        return "the Baron is too weak" if baron else "the game is too hard"
    if estimate.low > highest:
        return "the Baron is too strong" if baron else "the game is too easy"
    if lowest <= estimate.low and estimate.high <= highest:
        return _IN_BALANCE[baron]
    return "the balance is too near the edge to call"


@OUTCOMES.headline
def headline(sizes: Sequence[Figures]) -> Headline:
    sentences = []
    for baron in (True, False):
        by_judgement: dict[str, list[Figures]] = {}
        for figures in sizes:
            if figures.table.options.baron == baron:
                by_judgement.setdefault(_judgement(figures), []).append(figures)
        key, who, (low, high) = _test_of(baron)
        for judgement, alike in by_judgement.items():
            where = seats(*(each.table.players for each in alike))
            sentences.append(
                f"At {where}{'' if baron else ', with no Baron,'} {judgement}: {who} wins "
                f"{listed(each[key] for each in alike)} of games, and the aim is {100 * low:.0f} to {high:.0%}."
            )
    return Headline(sentences)


@OUTCOMES.variations
def variations(table: Table, bots: Mapping[str, str]) -> dict[Any, Variation]:
    sizes = [(count, baron) for count in table.game.seat_counts for baron in (False, True)]
    return {
        **{(count, baron): Variation({"players": count, "baron": baron}) for count, baron in sizes},
        **{difficulty: Variation({"difficulty": difficulty}) for difficulty in DIFFICULTIES},
    }


@OUTCOMES.section
def section(survey: Survey) -> Told:
    counts, varied = survey.table.game.seat_counts, survey.varied[OUTCOMES]
    off, on = ([varied[count, baron] for count in counts] for baron in (False, True))
    levels = {difficulty: varied[difficulty] for difficulty in DIFFICULTIES}
    blocks: list[Block] = [
        "The Baron card may be the one that is left out of the deal, so a seated Baron's figure counts only "
        "the games that had one. The Baron option at 2 or 3 seats is provisional.",
        line_chart(
            "By table size and Baron option",
            counts,
            {
                "Table wins, option off": [each["table_wins"].estimate() for each in off],
                "Seated Baron wins": [each["baron_wins"].estimate() for each in on],
                "Table wins, option on": [each["table_wins"].estimate() for each in on],
            },
            "Seats",
            "% of games",
        ),
        _outcome_chart(f"By difficulty, at {seats(survey.table.players)}", levels, "Difficulty"),
        Details(
            "The figures of these charts",
            [
                outcome_grid("By Baron option", "Seats", {size_label(each): each for each in off + on}),
                outcome_grid("By difficulty", "Difficulty", levels),
            ],
        ),
    ]
    figures = {
        "by_baron_option": list(map(summary_of, off + on)),
        "by_difficulty": {name: summary_of(each) for name, each in levels.items()},
    }
    return by_size(survey, figures, blocks)


def _outcome_chart(title: str, tables: Mapping[Any, Figures], axis: str) -> Chart:
    names = {"table_wins": "Table wins", "baron_wins": "Seated Baron wins", "collapse": "Collapse"}
    series = {name: [each[key].estimate() for each in tables.values()] for key, name in names.items()}
    return line_chart(title, list(tables), series, axis, "% of games")


@AMBITION.variations
def ambitions(table: Table, bots: Mapping[str, str]) -> dict[float, Variation]:
    steps = sorted({*AMBITIONS, table.options.ambition})
    return {ambition: Variation({"ambition": ambition, "group": "expert"}) for ambition in steps}


@AMBITION.checks
def ambition_checks(survey: Survey) -> Iterator[Check]:
    advice = (
        "Expect the game to go differently for groups that pull together and groups that play to win. Less "
        "Legacy for what does not cool, such as the Landmark, brings the two aims closer."
    )
    if at := survey.varied.get(AMBITION):
        yield Check(
            at[0],
            "table_wins",
            f"The table wins {at[0]['table_wins']} of games at ambition 0, "
            f"and {at[1]['table_wins']} at ambition 1.",
            below=Flag(-_MOST_AMBITION_SWING, "The table does better when its Citizens are rivals.", advice),
            above=Flag(
                _MOST_AMBITION_SWING, "The table's chances depend on how selfish its Citizens are.", advice
            ),
            key="ambition",
            against=at[1],
        )


@AMBITION.section
def ambition_section(survey: Survey) -> Told:
    tables = survey.varied[AMBITION]
    grid = outcome_grid("By ambition", "Ambition", {f"{step:g}": each for step, each in tables.items()})
    rows = [[*row, _judgement(each)] for row, each in zip(grid.rows, tables.values(), strict=True)]
    blocks: list[Block] = [
        "The rulebook does not say whether a Citizen would rather save the world or be champion. Ambition "
        "does: at 0 a Citizen cares only that the table wins, at 1 only about being champion. Trained bots "
        "are told it and play to it. Random and scripted bots take no notice, so their lines are flat."
        + " These tables are of experts, who share one ambition."
        * (survey.table.options.group != "expert"),
        _outcome_chart(f"By ambition, at {seats(survey.table.players)}", tables, "Ambition"),
        replace(grid, header=[*grid.header, "Verdict"], rows=rows),
    ]
    return Told([summary_of(each) | {"verdict": _judgement(each)} for each in tables.values()], blocks)
