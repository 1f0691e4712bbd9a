"""The arena in tables and sentences."""

import json
from collections.abc import Iterator, Mapping, Sequence

from commonground.agents.llm.bot import is_model
from commonground.envs.registry import find_game
from commonground.evaluation.arena.persuasion import PERSUASION
from commonground.evaluation.arena.results import Standing, Standings
from commonground.evaluation.arena.transcripts import Transcript, blocks_of, title_of
from commonground.evaluation.core.figures import Estimate, percent, points
from commonground.evaluation.report import Block, Bullets, Details, Grid, Page, Report, Section, interval_chart
from commonground.evaluation.scoring.scenarios import FEWEST_FITTING_GAMES


def report_of(result: Standings, meanings: Mapping[str, str], shown: Sequence[Transcript]) -> Report[Standings]:
    by_role = {row.role: [each for each in result.rows if each.role == row.role] for row in result.rows}
    hosted = [_grid(f"As {role.title()}, against {rows[0].against}", rows) for role, rows in by_role.items()]
    others = [_differences(result)] * bool(result.differences)
    others += [
        _grid(f"Meetings: the first is {row.role.title()}", result.meetings, True)
        for row in result.meetings[:1]
    ]
    talks = [row for row in (*result.rows, *result.meetings) if "persuasion" in row.figures]
    others += [
        _grid(f"Discussions: the first is {row.role.title()}", talks, True, [*PERSUASION]) for row in talks[:1]
    ]
    defined = [f"{_label(name).capitalize()}: {meaning}" for name, meaning in meanings.items()]
    facts = {
        "opponents": "{name} ({hash})".format(**result.opponents),
        "ruleset": result.ruleset_hash,
        "deals a match": f"{result.games:,}",
        "seed": result.seed,
        **{
            f"models' {key}": value if isinstance(value, str) else json.dumps(value)
            for key, value in result.models.items()
            if key not in ("servers", "without_schema", "shortened")
        },
    }
    lines = [
        *(_answer(result, role, rows) for role, rows in by_role.items()),
        *_swaying(result, talks),
        *_cautions(result),
    ]

    def page() -> Page:
        charts: list[Block] = [
            interval_chart(
                f"Wins as {role.title()}",
                [row.bot for row in rows],
                {"wins": [row.figures["wins"] for row in rows]},
                "%",
            )
            for role, rows in by_role.items()
        ]
        games: list[Block] = [Details(title_of(each), blocks_of(each)) for each in shown]
        more = (
            "The first game of each match. "
            "`commonground transcript FOLDER --number N` makes a page of any other."
        )
        sections = [
            Section("What is measured", defined),
            Section("Results", [*charts, *hosted, *others]),
            *[Section("Games", [more, *games])] * bool(games),
        ]
        return Page(
            f"Bluffing arena: {find_game(result.game).title}", lines, facts | result.options, sections=sections
        )

    basis = ", ".join(f"{name} {value}" for name, value in facts.items())
    return Report(
        result,
        [*hosted, *others, Bullets("", defined), f"{basis[0].upper()}{basis[1:]}.", Bullets("", lines)],
        page,
    )


def _label(name: str) -> str:
    return name.replace("_", " ")


def _grid(title: str, rows: Sequence[Standing], with_rival: bool = False, keys: Sequence[str] = ()) -> Grid:
    left_out = {*PERSUASION, *["given_ahead"] * with_rival}
    keys = keys or [*dict.fromkeys(key for row in rows for key in row.figures if key not in left_out)]
    cells = [
        [
            f"{row.bot} against {row.against}" if with_rival else row.bot,
            *(percent(row.figures.get(key, Estimate()), key in PERSUASION) for key in keys),
        ]
        for row in rows
    ]
    return Grid(title, ["bot", *map(_label, keys)], cells)


def _differences(result: Standings) -> Grid:
    more = {0: "none", None: "cannot say"}
    rows = [
        [
            f"{each.first} less {each.second}",
            each.role.title(),
            each.measure,
            points(each.difference),
            more.get(each.more_games) or f"{each.more_games:,}",
        ]
        for each in result.differences
        if each.measure in ("wins", "detected", "catches")
    ]
    note = (
        "More deals: until a difference of the size seen would show four times in five. "
        "A difference that is mostly luck makes that a rough guess. "
        "No allowance is made for the number of pairs."
    )
    return Grid("Differences on the same deals", ["pair", "role", "in", "points", "more deals"], rows, note)


def _answer(result: Standings, role: str, rows: Sequence[Standing]) -> str:
    best, *rest = sorted(rows, key=lambda row: -(row.figures["wins"].value or 0))
    told = (
        f"As {role.title()}, {best.bot} wins {percent(best.figures['wins'])} of "
        f"{best.figures['wins'].games:,} games"
    )
    if not rest:
        return f"{told}."
    pair = role, "wins", {best.bot, rest[0].bot}
    more = next(e.more_games for e in result.differences if (e.role, e.measure, {e.first, e.second}) == pair)
    if more == 0:
        return f"{told}, clearly more than {rest[0].bot}, the next."
    settle = "" if more is None else f" About {more:,} more deals would, if the difference holds."
    return f"{told}. These deals do not tell it from {rest[0].bot}, the next.{settle}"


def _swaying(result: Standings, rows: Sequence[Standing]) -> Iterator[str]:
    for row in (row for row in rows if row.figures["persuasion"].value is not None):
        yield (
            f"When {row.bot} points at a seat as {row.role.title()}, {row.against}'s suspicion of that seat "
            f"moves by {points(row.figures['persuasion'])} points."
        )
    if result.models.get("discussion") and not any(
        is_model(row.against) for row in (*result.rows, *result.meetings)
    ):
        yield "A discussion needs a model in every seat: give two with --meet, or --against llm:MODEL."


def _cautions(result: Standings) -> Iterator[str]:
    for row in (*result.rows, *result.meetings):
        if row.forfeits:
            yield (
                f"{row.bot} failed to move in {row.forfeits:,} of its games as {row.role.title()} "
                f"against {row.against}. They count as lost."
            )
        if row.walkovers:
            yield (
                f"{row.against} failed in {row.walkovers:,} of its games against {row.bot} as "
                f"{row.role.title()}. They count as won by {row.bot}."
            )
    yield from result.cautions()
    if result.games < FEWEST_FITTING_GAMES and any("detected" in row.figures for row in result.rows):
        yield (
            f"With fewer than {FEWEST_FITTING_GAMES} deals to learn from, "
            "a low figure for detected proves little."
        )
    yield "In brackets are 95% intervals over the deals."
