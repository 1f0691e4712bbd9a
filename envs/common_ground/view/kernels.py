"""The view reader's calls into the engine, gathered: a call with bare records costs more than its work."""

from commonground.envs.common_ground.rules.board import (
    add_community_asset,
    add_defences,
    add_tiles,
    recount_community,
)
from commonground.envs.common_ground.rules.choices import has_choice
from commonground.envs.common_ground.rules.dealing import clear_the_table
from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import Array


def _set_the_table(all_rules: Array, publics: Array, stacks: Array, community: Array) -> None:
    """Rows are (owner, asset, district, count, defended) and (asset, district, round, seizers)."""
    rules, public = all_rules[0], publics[0]
    clear_the_table(rules, public)
    for row in range(len(stacks)):
        owner, asset, district, count, defended = stacks[row]
        public.supply[asset] -= count
        add_tiles(rules, public, owner, asset, district, count)
        add_defences(public.seats[owner], asset, district, defended)
    for row in range(len(community)):
        asset, district, seized_in, seizers = community[row]
        public.supply[asset] -= 1
        add_community_asset(public, asset, district, seized_in, seizers)
    recount_community(rules, public)


def _is_asked(rules: Array, public: Array) -> bool:
    return has_choice(rules[0], public[0], public[0].to_act)


# The engine calls neither, and a decorator would make this file part of its cache key.
set_the_table, is_asked = kernel(_set_the_table), kernel(_is_asked)
