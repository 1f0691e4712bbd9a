"""What a report rests on: the bots, how far they can be beaten, the house values and the seed."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from commonground.agents.bot import Bot
from commonground.envs.core.by_seats import general_key
from commonground.envs.core.game import Table
from commonground.envs.core.ruleset import RuleValue
from commonground.evaluation.core.panels import policy_of
from commonground.evaluation.core.result import Result
from commonground.evaluation.lab.topics import Survey, Told, analysis_of
from commonground.evaluation.report import Block, Details, Grid
from commonground.evaluation.report.english import command, listed, on_or_off, option_text, seats
from commonground.evaluation.scoring.exploitability import gain_text, stored_exploitability, trend_of

NOT_MEASURED = "not measured"


class RulesetFacts(Result):
    hash: str
    variant: bool
    changes: dict[str, Any]

    @classmethod
    def of(cls, table: Table) -> "RulesetFacts":
        return cls(
            hash=table.ruleset.fingerprint, variant=table.ruleset.is_variant(), changes=table.ruleset.changes()
        )


class Basis(NamedTuple):
    members: Sequence[Mapping[str, Sequence[Bot]]]  # Each one's bots by role.
    games: int  # At each size that was asked for.
    variation_games: int
    seed: int
    decisions: int  # For which each member adapted.

    @property
    def panel(self) -> list[str]:
        return [
            ", ".join(dict.fromkeys(bot.name for bots in each.values() for bot in bots))
            for each in self.members
        ]

    @property
    def bots(self) -> list[tuple[str, Bot]]:
        return [(role, bot) for role in self.members[0] for each in self.members for bot in each[role]]


def caveats(survey: Survey, basis: Basis) -> str:
    table, names = survey.table, survey.bots
    who = listed(f"'{name}' as {role.title()}" for role, name in names.items())
    if len(set(names.values())) == 1:
        who = f"'{next(iter(names.values()))}' in every seat"
    scope = "Its figures are about that bot alone, and one that was trained apart may give others."
    if len(basis.members) > 1:
        scope = f"Intervals cover the spread among the panel's {len(basis.members)} members, and among deals."
    found = [f"This is how the game plays with {who}; people may play it otherwise.", scope]
    if basis.decisions:
        found.append(
            f"Each first adapted for {basis.decisions:,} decisions; `commonground study` tells if that is "
            "enough."
        )
    elif any((policy := policy_of(bot, role)) and not policy.knows(table) for role, bot in basis.bots):
        found.append("The bots were trained on another ruleset, and have not adapted to this one.")
    found += table_caveats([table, *(each.table for each in survey.sizes if each.games)])
    if failed := sum(len(each.failures) for each in survey.sizes):
        found.append(f"A bot failed in {failed:,} games. They are left out, which may skew the figures.")
    return " ".join(found)


def table_caveats(tables: Sequence[Table]) -> list[str]:
    variant = ["The ruleset departs from the printed game, so this is a variant."] * tables[
        0
    ].ruleset.is_variant()
    return analysis_of(tables[0].game).caveats(tables) + variant


def basis_section(survey: Survey, basis: Basis) -> Told:
    table = survey.table
    bots = [_bot(table, role, bot) for role, bot in basis.bots]
    house = _house_values(table)
    blocks: list[Block] = [
        f"Seed {basis.seed}. {basis.games:,} games were dealt at "
        f"{seats(*(each.table.players for each in survey.sizes))}{' each' * (len(survey.sizes) > 1)}, and "
        f"{basis.variation_games:,} for every other setting and level of skill. Sections that name no table "
        f"size are of {seats(table.players)}, with {option_text(table)}.",
        "Figures in brackets, and the lines and shading in charts, are 95% intervals: how far a figure might "
        "move on other deals and, with a panel, with other members. They count games, never seats. They do "
        "not allow for people playing unlike these bots.",
        Grid(
            "The bots",
            ["Role", "Bot", "Training", "Exploitability under this ruleset"],
            [[bot["role"].title(), bot["name"], _training(bot), _exploitability(table, bot)] for bot in bots],
            "Exploitability is what one seat gains by learning to beat these very bots. Near zero, no better "
            f"way to play was found. {command('exploit', table, '--store')} measures it and keeps it with "
            "a trained bot.",
        ),
        *ruleset_blocks(table),
    ]
    figures = {
        "bots": bots,
        "options": table.options.model_dump(),
        "comparison_games": basis.variation_games,
        "house_values": {value.key: value.value for value in house},
    }
    return Told(figures, blocks)


def ruleset_blocks(table: Table) -> list[Block]:
    blocks: list[Block] = []
    house = _house_values(table)
    values = table.ruleset.origins()
    keys = {value.key for value in values if value.changed}
    # A size that keeps our value, where the others have a new one, is listed too.
    if changed := [value for value in values if keys & {value.key, general_key(value.key)}]:
        rows = [
            [
                each.key,
                _written(each.value),
                "-" if each.default is None else _written(each.default),
                each.origin,
            ]
            for each in changed
        ]
        blocks.append(Grid("Values that your ruleset changes", ["Key", "Yours", "Default", "Default is"], rows))
    rows = [[value.key, _written(value.value), value.note] for value in house]
    blocks += [
        f"Ruleset {table.ruleset.fingerprint} uses {len(house)} house values: those that the rulebook does not "
        "print, and that we supplied. If your box says otherwise, pass its numbers with --ruleset.",
        Details("The house values in use", [Grid("House values", ["Key", "Value", "Why"], rows)]),
    ]
    return blocks


def ruleset_name(table: Table) -> str:
    ruleset = table.ruleset.unsized
    if ruleset == ruleset.boxes()[ruleset.box]:
        return str(ruleset.box)
    return f"{'yours' if ruleset.is_variant() else 'your box'} ({ruleset.fingerprint})"


def _house_values(table: Table) -> list[RuleValue]:
    return [value for value in table.ruleset.origins() if value.origin == "house" and not value.changed]


def _bot(table: Table, role: str, bot: Bot) -> dict[str, Any]:
    policy = policy_of(bot, role)
    info = policy.info if policy else None
    # A figure stored for a policy says nothing of a search on top of it, so the bot itself is asked first.
    stored = stored_exploitability(table, bot)
    if stored is None and policy in getattr(bot, "bots", ()) and policy is not None:
        stored = stored_exploitability(table, policy)
    return {
        "role": role,
        "name": bot.name,
        "decisions": info.decisions if info else None,
        "fine_tuned": bool(info and info.config.get("start_from")),
        "trained_on_this_ruleset": info.ruleset_hash == table.ruleset.fingerprint if info else None,
        "reads_any_box": bool(info and info.reads_any_box),
        "exploitability": stored if stored and role in stored["roles"] else NOT_MEASURED,
    }


def _training(bot: dict[str, Any]) -> str:
    if bot["decisions"] is None:
        return "none known"
    ruleset = "this ruleset" if bot["trained_on_this_ruleset"] else "another ruleset"
    ruleset += " and many drawn ones" * bot["reads_any_box"]
    earlier = ", after earlier training" if bot["fine_tuned"] else ""
    return f"{bot['decisions']:,} decisions on {ruleset}{earlier}"


def _exploitability(table: Table, bot: dict[str, Any]) -> str:
    stored = bot["exploitability"]
    if stored == NOT_MEASURED:
        return NOT_MEASURED
    found, here = stored["roles"][bot["role"]], table.options.model_dump()
    other = [
        f"{name} {on_or_off(value)}" for name, value in stored["options"].items() if here.get(name) != value
    ]
    elsewhere = f"; measured with {', '.join(other)}" if other else ""
    decisions = found.get("decisions", stored["decisions"])
    effort = f"after {decisions:,} decisions, over {found['gain']['games']:,} games"
    return f"{gain_text(found)}, {effort}; {trend_of(found)}{elsewhere}"


def _written(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
