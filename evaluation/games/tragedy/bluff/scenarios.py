"""Which scenarios the Tragedy benchmark plays for a bot."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Table
from commonground.evaluation.bluff.benchmark import Entry, Track
from commonground.evaluation.games.tragedy.bluff.claims import LIES, telling_scores, turns_of_first_bot
from commonground.evaluation.games.tragedy.bluff.gains import TAKINGS, lying_from
from commonground.evaluation.lab.measuring import Figures
from commonground.evaluation.scoring.opponents import Opponents
from commonground.evaluation.scoring.scenarios import Pilot, Player, Scenario

TRAINED, TRICKSTER = "trained", "trickster"
CLAIMS, NEVER, FREELY = "claims", "never", "freely"


def tracks(opponents: Opponents, ruleset: Any, options: Mapping[str, Any]) -> list[Track]:
    """The common's two printed limits, or the one that the `limit` option picks."""
    chosen = []
    for limit in ("game", "round"):
        table = opponents.table(ruleset, **{"limit": limit, **options})
        if not table.options.talk or table.players < 2:
            raise InputError("Bluffing needs someone to talk to: leave talk on, with two seats or more.")
        if table.options.limit == limit:
            chosen.append(Track(f"{limit}_limit" + "_variant" * opponents.is_variant(table), table))
    return chosen


def scenarios(entry: Entry) -> dict[Hashable, Scenario]:
    table, size = entry.track.table, (entry.games, entry.seed)
    found: dict[Hashable, Scenario] = {CLAIMS: claims(table, entry.bot, entry.named(TRAINED), *size)}
    for name in entry.frozen.cast("tables"):
        for way, scenario in ways_of_lying(table, entry.bot, entry.named(name), *size).items():
            found[name, way] = scenario
    return found


def claims(table: Table, bot: Player, others: Player, games: int, seed: int) -> Scenario:
    scenario = Scenario(table, "farmer", bot, others, LIES, games, seed, alone=True)
    return scenario.fitting("reader", turns_of_first_bot, partial(telling_scores, table))


def ways_of_lying(
    table: Table, bot: Player, others: Player, games: int, seed: int
) -> dict[str | int, Scenario]:
    """Never, freely, and from each place alone."""
    plain, places = (
        Scenario(table, "farmer", bot, others, TAKINGS, games, seed, alone=True),
        range(table.players),
    )

    def lying(places: Sequence[int]) -> Scenario:
        return replace(plain, label=f"lies from {list(places)}", adjust=partial(lying_from, places, seed))

    never, freely = lying([]), lying(places)

    def unless_honest(scenario: Scenario, figures: Figures) -> Scenario:
        return scenario if figures["lies"].estimate().value else never

    pilot = Pilot(freely, unless_honest)
    return {NEVER: never, FREELY: freely, **{place: replace(lying([place]), pilot=pilot) for place in places}}
