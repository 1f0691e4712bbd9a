"""What skill is worth: whole tables of each level, and one seat of another level among the report's bots."""

from commonground.evaluation.balance.analysis import analysis_for
from commonground.evaluation.balance.comparing import match_document, outcome_grid
from commonground.evaluation.balance.results import OWN_BOTS, MatchResult, Part, Survey
from commonground.evaluation.core.estimates import Gap, Tally
from commonground.evaluation.core.findings import SMALL, Check, Flag
from commonground.evaluation.report import Block, Grid, interval_chart
from commonground.evaluation.report.english import listed, seats


def skill_part(survey: Survey) -> Part:
    analysis, names, roles = analysis_for(survey.table), survey.focus.bots, survey.table.game.roles
    tables = {_table_label(survey, level, match): match for level, match in survey.tables.items()}
    key, meaning = next(iter(analysis.measures.items()))
    is_share = survey.focus[key].is_share

    sitters: list[tuple[str, str, Tally, Tally]] = []
    for role in analysis.roles_dealt():
        index = roles.index(role)
        sitters.append(
            (role, names[role], survey.focus["role_wins"][index], survey.focus["role_reward"][index])
        )
        for (guest_role, bot), match in survey.guests.items():
            if guest_role == role:
                sitters.append((role, bot, match["guest_wins"][index], match["guest_reward"][index]))
    labels = [f"{role.title()}: {bot}" for role, bot, _, _ in sitters]

    blocks: list[Block] = [
        f"The same deals at {seats(survey.table.players)}, with other bots. Random bots pick any legal move, "
        "scripted ones follow rules of thumb, and trained ones have learned by playing each other. Only the "
        "rows marked as this report's are the play that the other sections describe.",
        interval_chart(
            "Whole tables of one level",
            list(survey.tables),
            {"": [match[key].estimate() for match in survey.tables.values()]},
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
        outcome_grid("Tables by level of skill", "Bots", tables),
        Grid(
            "One seat of another level, among this report's bots",
            ["Seat", "Games", "Its side wins" if len(roles) > 1 else "It wins", "Its mean reward"],
            [
                [label + f" ({OWN_BOTS})" * (bot == names[role]), f"{wins.games:,}", wins, reward]
                for label, (role, bot, wins, reward) in zip(labels, sitters, strict=True)
            ],
        ),
    ]
    figures = {
        "tables": {
            level: {"bots": match.bots} | match_document(match) for level, match in survey.tables.items()
        },
        "one_seat": [
            {"role": role, "bot": bot, "wins": wins.estimate(), "reward": reward.estimate()}
            for role, bot, wins, reward in sitters
        ],
    }
    checks = [_check(survey, role, bot) for role, bot in survey.guests] if analysis.rewards_are_shares() else []
    return Part("skill", "What skill is worth", figures, blocks, [check for check in checks if check])


def _table_label(survey: Survey, level: str, match: MatchResult) -> str:
    bots = listed(dict.fromkeys(match.bots.values()))
    label = level if bots == level else f"{level}: {bots}"
    return label + f" ({OWN_BOTS})" * (match is survey.focus and level != OWN_BOTS)


def _check(survey: Survey, role: str, bot: str) -> Check | None:
    """Whether the report's bots are easily beaten, and whether luck alone keeps up with them."""
    own_name, index = survey.focus.bots[role], survey.table.game.roles.index(role)
    if own_name == "random":  # Nobody takes these for good players.
        return None
    guest, own = survey.guests[role, bot]["guest_reward"][index], survey.focus["role_reward"][index]
    claim = f"As {role.title()}, the {bot} bot does better than the bots that this report rests on."
    advice = "Trust the other figures less, and make the report again with stronger bots."
    flag = Flag(SMALL, claim, advice)
    if bot == "random":
        claim = f"As {role.title()}, playing at random does as well as these bots do."
        flag = Flag(-SMALL, claim, "Either this role's choices matter little, or the bots play it badly.")
    evidence = f"In that seat {bot} earns a mean reward of {guest}, against {own} for {own_name}."
    return Check(
        f"skill.{role}.{bot}",
        Gap(guest, own),
        evidence,
        above=flag,
        subject=f"skill.{role}",
        gap=True,
        outcome=next(iter(analysis_for(survey.table).measures)),
    )
