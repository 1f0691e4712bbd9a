"""What `balance` always prints: outcomes and seat order by table size, and the verdict."""

from collections.abc import Sequence
from typing import Any

from commonground.agents.bot import Bot, ByRole
from commonground.agents.neural import NeuralBot
from commonground.agents.search import SearchBot
from commonground.evaluation.balance.comparing import match_document, outcome_grid, size_label
from commonground.evaluation.balance.playing import Match
from commonground.evaluation.balance.seat_order import seat_grid, seat_verdict
from commonground.evaluation.balance.study import Study
from commonground.evaluation.balance.wording import listed
from commonground.evaluation.report import Grid


def headline_document(study: Study) -> dict[str, Any]:
    ruleset = study.table.ruleset
    return {
        "format": "commonground-balance",
        "version": 1,
        "game": study.table.game.name,
        "seed": study.seed,
        "games": study.games,
        "bots": study.bot_names(),
        "ruleset": {"hash": ruleset.fingerprint, "variant": ruleset.is_variant(), "changes": ruleset.changes()},
        "sizes": [match_document(match) for match in study.sizes],
        "verdict": verdict(study),
    }


def headline_grids(study: Study) -> list[Grid]:
    by_size = {size_label(match): match for match in study.sizes}
    grids = [outcome_grid("Outcomes by table size", "Seats", by_size), seat_grid(study.sizes)]
    return [grid for grid in grids + study.analysis.more_grids(study.sizes) if grid.rows]


def verdict(study: Study) -> list[str]:
    sizes = [match for match in study.sizes if match.games]
    if not sizes:
        return ["No game was finished, so there is no verdict."]
    *outcomes, caveats = summary(study)
    return [*outcomes, *seat_verdict(sizes), *study.analysis.fairness(sizes), caveats]


def summary(study: Study) -> list[str]:
    """The verdict on the outcomes, and then what it rests on."""
    sizes = [match for match in study.sizes if match.games]
    return [*study.analysis.verdict(sizes), " ".join(_caveats(study, sizes))]


def policy_of(bot: Bot, role: str) -> NeuralBot | None:
    """The trained policy with which a bot plays a role, if it has one."""
    bot = bot.bots[bot.game.roles.index(role)] if isinstance(bot, ByRole) else bot
    bot = bot.policy if isinstance(bot, SearchBot) else bot
    return bot if isinstance(bot, NeuralBot) else None


def _caveats(study: Study, sizes: Sequence[Match]) -> list[str]:
    names, ruleset = study.bot_names(), study.table.ruleset
    who = listed(f"'{name}' as {role.title()}" for role, name in names.items())
    if len(set(names.values())) == 1:
        who = f"the bot '{next(iter(names.values()))}' in every seat"
    caveats = [f"This is how the game plays with {who}; people may play it otherwise."]
    policies = [policy_of(bot, role) for role, bots in study.bots.items() for bot in bots]
    if any(policy and policy.info and policy.info.ruleset_hash != ruleset.fingerprint for policy in policies):
        caveats.append("The bots were trained on another ruleset, and have not adapted to this one.")
    caveats += study.analysis.caveats(sizes)
    if ruleset.is_variant():
        caveats.append("The ruleset departs from the printed game, so this is a variant.")
    if failed := sum(match.failed for match in study.sizes):
        caveats.append(f"A bot failed in {failed:,} games. They are left out, which may skew the figures.")
    return caveats
