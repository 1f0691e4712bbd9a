"""What skill is worth: whole tables of each level, and one seat of another level among the report's bots."""

from collections.abc import Hashable, Mapping
from dataclasses import replace

import numpy as np

from commonground.agents.loading import DEFAULT_BOT, panel_names
from commonground.agents.match import Played
from commonground.envs.core.game import Table
from commonground.envs.core.records import Array
from commonground.evaluation.balance.outcomes import outcome_grid, summary_of
from commonground.evaluation.core.counting import over_seats
from commonground.evaluation.core.findings import SMALL, Check, Flag
from commonground.evaluation.core.metrics import Counts, Metric
from commonground.evaluation.core.panels import PANEL, dealt_roles
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.lab.topics import Survey, Told, Topic, Variation, analysis_of, measures_of
from commonground.evaluation.report import Block, Grid, interval_chart
from commonground.evaluation.report.english import listed, seats

SKILL = Topic("skill", "What skill is worth")
OWN_BOTS = "this report's"


def _by_role(played: Played) -> Array:
    seats: Array = played.games.roles[..., None] == np.arange(len(played.games.table.game.roles))
    return seats


@SKILL.add("Wins of a {}", over=lambda table: table.game.roles)
def role_wins(played: Played) -> Counts:
    return over_seats(played.games.wins, _by_role(played))


@SKILL.add("The reward of a {}", share=False, tolerance=0.02, over=lambda table: table.game.roles)
def role_reward(played: Played) -> Counts:
    return over_seats(played.games.rewards, _by_role(played))


def of_a_guest(bot: int, role: str) -> list[Metric]:
    """The same two, of the one seat that this bot of the lineup takes."""

    def guests(metric: Metric, values: str) -> Metric:
        def count(played: Played) -> Counts:
            return over_seats(getattr(played.games, values), played.seating == bot)

        return replace(metric, name=f"{metric.name}.{role}", over=None, count=count)

    return list(map(guests, SKILL.metrics, ("wins", "rewards")))


@SKILL.variations
def variations(table: Table, own: Mapping[str, str]) -> dict[Hashable, Variation]:
    """A whole table is labelled by its level, and a guest by its role and bot."""
    game = table.game
    levels = {
        "random": dict.fromkeys(game.roles, "random"),
        "scripted": dict(analysis_of(game).scripted),
        "trained": dict.fromkeys(game.roles, DEFAULT_BOT) if panel_names(game) else {},
    }
    found: dict[Hashable, Variation] = {}
    for level, bots in levels.items():
        others = [(role, bot) for role, bot in bots.items() if bot != own[role].replace(PANEL, DEFAULT_BOT)]
        found |= {level: Variation(bots=bots if others else {})} if bots else {}
        found |= {guest: Variation(guest=guest) for guest in others if guest[0] in dealt_roles(table)}
    return found if Variation() in found.values() else found | {OWN_BOTS: Variation()}


def _guests(survey: Survey) -> dict[tuple[str, str], Figures]:
    return {label: each for label, each in survey.varied.get(SKILL, {}).items() if isinstance(label, tuple)}


@SKILL.checks
def checks(survey: Survey) -> list[Check]:
    """Whether the report's bots are easily beaten, and whether luck alone keeps up with them."""
    found = []
    for (role, bot), guest in _guests(survey).items():
        name, own = f"role_reward.{role}", survey.bots[role]
        if own == "random" or not analysis_of(survey.table.game).rewards_are_shares(survey.table):
            continue  # Nobody takes random bots for good players.
        claim = f"As {role.title()}, the {bot} bot does better than the bots that this report rests on."
        flag = Flag(SMALL, claim, "Trust the other figures less, and make the report again with stronger bots.")
        if bot == "random":
            claim = f"As {role.title()}, playing at random does as well as these bots do."
            flag = Flag(-SMALL, claim, "Either this role's choices matter little, or the bots play it badly.")
        found.append(
            Check(
                guest,
                name,
                f"In that seat {bot} earns a mean reward of {guest[name]}, "
                f"against {survey.focus[name]} for {own}.",
                above=flag,
                key=f"skill.{role}.{bot}",
                against=survey.focus,
                subject=f"skill.{role}",
                outcome=next(iter(measures_of(survey.table))),
            )
        )
    return found


@SKILL.section
def section(survey: Survey) -> Told:
    table, names = survey.table, survey.bots
    tables = {level: each for level, each in survey.varied[SKILL].items() if isinstance(level, str)}
    bots = {level: each.bots or names for level, each in variations(table, names).items()}
    key, meaning = next(iter(measures_of(table).items()))
    is_share = survey.focus[key].is_share
    sitters = [
        (role, bot, figures[f"role_wins.{role}"], figures[f"role_reward.{role}"])
        for role in dealt_roles(table)
        for (its, bot), figures in [((role, names[role]), survey.focus), *_guests(survey).items()]
        if its == role
    ]
    labels = [f"{role.title()}: {bot}" for role, bot, _, _ in sitters]

    def label(level: str) -> str:
        who, is_own = listed(dict.fromkeys(bots[level].values())), tables[level] is survey.focus
        return (level if who == level else f"{level}: {who}") + f" ({OWN_BOTS})" * (
            is_own and level != OWN_BOTS
        )

    blocks: list[Block] = [
        f"The same deals at {seats(table.players)}, with other bots. Random bots pick any legal move, "
        "scripted ones follow rules of thumb, and trained ones have learned by playing each other. Only the "
        "rows marked as this report's are the play that the other sections describe.",
        interval_chart(
            "Whole tables of one level",
            list(tables),
            {"": [each[key].estimate() for each in tables.values()]},
            meaning + ", %" * is_share,
            scale=100 if is_share else 1,
        ),
        interval_chart(
            "One seat of another level",
            labels,
            {"": [reward.estimate() for *_, reward in sitters]},
            "That seat's mean reward",
            scale=1,
            note=f"Every other seat is played by {listed(dict.fromkeys(names.values()))}.",
        ),
        outcome_grid(
            "Tables by level of skill", "Bots", {label(level): each for level, each in tables.items()}
        ),
        Grid(
            "One seat of another level, among this report's bots",
            ["Seat", "Games", "Its side wins" if table.game.roles[1:] else "It wins", "Its mean reward"],
            [
                [name + f" ({OWN_BOTS})" * (bot == names[role]), f"{wins.games:,}", wins, reward]
                for name, (role, bot, wins, reward) in zip(labels, sitters, strict=True)
            ],
        ),
    ]
    figures = {
        "tables": {level: {"bots": bots[level]} | summary_of(each) for level, each in tables.items()},
        "one_seat": [
            {"role": role, "bot": bot, "wins": wins.estimate(), "reward": reward.estimate()}
            for role, bot, wins, reward in sitters
        ],
    }
    return Told(figures, blocks)
