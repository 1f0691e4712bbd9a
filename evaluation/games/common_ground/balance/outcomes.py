"""Who wins Common Ground: by table size, Baron option, difficulty and ambition."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from commonground.envs.core.game import Table
from commonground.evaluation.balance.comparing import match_document, outcome_grid, size_label
from commonground.evaluation.balance.results import MatchResult, Part, Survey
from commonground.evaluation.core.estimates import Gap
from commonground.evaluation.core.findings import Check, Flag
from commonground.evaluation.report import Block, Chart, Details, line_chart
from commonground.evaluation.report.english import command, listed, seats

# Outside these, one side has too little hope.
BARON_RANGE, TABLE_RANGE = (0.3, 0.6), (0.4, 0.75)
DIFFICULTIES = ("easy", "standard", "hard")
AMBITIONS = (0.0, 0.25, 0.5, 0.75, 1.0)
_MOST_COLLAPSES, _MOST_AMBITION_SWING = 0.25, 0.1
_IN_BALANCE = {True: "the table and the Baron are in balance", False: "the game is as hard as it should be"}


def variations(table: Table) -> list[dict[str, Any]]:
    return [
        *({"players": count, "baron": baron} for count in table.game.seat_counts for baron in (False, True)),
        *({"difficulty": difficulty} for difficulty in DIFFICULTIES),
        *({"ambition": ambition, "group": "expert"} for ambition in AMBITIONS),
    ]


def verdict(sizes: Sequence[MatchResult]) -> list[str]:
    sentences = []
    for baron in (True, False):
        by_judgement: dict[str, list[MatchResult]] = {}
        for match in sizes:
            if match.table.options.baron == baron:
                by_judgement.setdefault(_judgement(match), []).append(match)
        key, who, (low, high) = _test_of(baron)
        for judgement, matches in by_judgement.items():
            where = seats(*(match.table.players for match in matches))
            sentences.append(
                f"At {where}{'' if baron else ', with no Baron,'} {judgement}: {who} wins "
                f"{listed(match[key] for match in matches)} of games, and the aim is {100 * low:.0f} to "
                f"{high:.0%}."
            )
    return sentences


def part(survey: Survey) -> Part:
    counts, players = survey.table.game.seat_counts, survey.table.players
    off, on = ([survey.at(players=count, baron=baron) for count in counts] for baron in (False, True))
    levels = {difficulty: survey.at(difficulty=difficulty) for difficulty in DIFFICULTIES}
    by_option = {size_label(match): match for match in off + on}
    blocks: list[Block] = [
        "The Baron card may be the one that is left out of the deal, so a seated Baron's figure counts only "
        "the games that had one. The Baron option at 2 or 3 seats is provisional.",
        line_chart(
            "By table size and Baron option",
            counts,
            {
                "Table wins, option off": [match["table_wins"].estimate() for match in off],
                "Seated Baron wins": [match["baron_wins"].estimate() for match in on],
                "Table wins, option on": [match["table_wins"].estimate() for match in on],
            },
            "Seats",
            "% of games",
        ),
        _outcome_chart(f"By difficulty, at {seats(players)}", levels, "Difficulty"),
        Details(
            "The figures of these charts",
            [
                outcome_grid("By Baron option", "Seats", by_option),
                outcome_grid("By difficulty", "Difficulty", levels),
            ],
        ),
    ]
    figures = {
        "by_baron_option": [match_document(match) for match in off + on],
        "by_difficulty": {name: match_document(match) for name, match in levels.items()},
    }
    return Part(
        "outcomes", "Who wins", figures, blocks, [check for match in survey.sizes for check in checks(match)]
    )


def ambition_part(survey: Survey) -> Part:
    steps = sorted({*AMBITIONS, survey.table.options.ambition})
    matches = {ambition: survey.at(ambition=ambition, group="expert") for ambition in steps}
    selfless, selfish = matches[0]["table_wins"], matches[1]["table_wins"]
    advice = (
        "Expect the game to go differently for groups that pull together and groups that play to win. Less "
        "Legacy for what does not cool, such as assets.landmark.legacy, brings the two aims closer."
    )
    check = Check(
        "ambition",
        Gap(selfless, selfish),
        f"The table wins {selfless} of games at ambition 0, and {selfish} at ambition 1.",
        below=Flag(-_MOST_AMBITION_SWING, "The table does better when its Citizens are rivals.", advice),
        above=Flag(_MOST_AMBITION_SWING, "The table's chances depend on how selfish its Citizens are.", advice),
        gap=True,
        outcome="table_wins",
    )
    grid = outcome_grid("By ambition", "Ambition", {f"{step:g}": match for step, match in matches.items()})
    rows = [[*row, _judgement(match)] for row, match in zip(grid.rows, matches.values(), strict=True)]
    blocks: list[Block] = [
        "The rulebook does not say whether a Citizen would rather save the world or be champion. Ambition "
        "does: at 0 a Citizen cares only that the table wins, at 1 only about being champion. Trained bots "
        "are told it and play to it. Random and scripted bots take no notice, so their lines are flat."
        + " These tables are of experts, who share one ambition."
        * (survey.table.options.group != "expert"),
        _outcome_chart(f"By ambition, at {seats(survey.table.players)}", matches, "Ambition"),
        replace(grid, header=[*grid.header, "Verdict"], rows=rows),
    ]
    figures = [match_document(match) | {"verdict": _judgement(match)} for match in matches.values()]
    return Part("ambition", "Ambition", figures, blocks, [check])


def _test_of(baron: bool) -> tuple[str, str, tuple[float, float]]:
    return ("baron_wins", "a seated Baron", BARON_RANGE) if baron else ("table_wins", "the table", TABLE_RANGE)


def _judgement(match: MatchResult) -> str:
    baron = match.table.options.baron
    key, _, (lowest, highest) = _test_of(baron)
    estimate = match[key].estimate()
    if not estimate["games"]:
        return "there are too few games to tell"
    if estimate["high"] < lowest:
        return "the Baron is too weak" if baron else "the game is too hard"
    if estimate["low"] > highest:
        return "the Baron is too strong" if baron else "the game is too easy"
    if lowest <= estimate["low"] and estimate["high"] <= highest:
        return _IN_BALANCE[baron]
    return "the balance is too near the edge to call"


def checks(match: MatchResult) -> list[Check]:
    options, where = match.table.options, seats(match.table.players)
    key, who, (lowest, highest) = _test_of(options.baron)
    row = "baron_off" if not options.baron else "unmasking" if options.unmasking else "baron_on"
    aim = f"{key}={lowest:.0%}..{highest:.0%}"
    baselines = match.table.ruleset.key_in_play(f"baselines.{row}")
    search = command("tune", match.table, "--vary", f"{baselines}+=-4..4", "--target", aim)
    cooler, hotter = (f"{way} {baselines}, or let {search} find the values." for way in ("Lower", "Raise"))
    if options.baron:
        below = Flag(lowest, f"At {where} the Baron is too weak.", hotter)
        above = Flag(highest, f"At {where} the Baron is too strong.", cooler)
    else:
        below = Flag(lowest, f"At {where}, with no Baron, the game is too hard.", cooler)
        above = Flag(highest, f"At {where}, with no Baron, the game is too easy.", hotter)
    evidence = f"At {where} {who} wins {match[key]} of games; the aim is {100 * lowest:.0f} to {highest:.0%}."
    within = f"At {where} {_IN_BALANCE[options.baron]}."
    return [
        Check(f"{key}.{options.players}", match[key], evidence, below, above, key, outcome=key, within=within),
        Check(
            f"collapse.{options.players}",
            match["collapse"],
            f"At {where} the Dial reaches Collapse in {match['collapse']} of games.",
            above=Flag(
                _MOST_COLLAPSES, f"At {where} the world often collapses, and nobody is champion.", cooler
            ),
            subject="collapse",
            outcome="collapse",
        ),
    ]


def _outcome_chart(title: str, matches: dict[Any, MatchResult], axis: str) -> Chart:
    names = {"table_wins": "Table wins", "baron_wins": "Seated Baron wins", "collapse": "Collapse"}
    series = {name: [match[key].estimate() for match in matches.values()] for key, name in names.items()}
    return line_chart(title, list(matches), series, axis, "% of games")
