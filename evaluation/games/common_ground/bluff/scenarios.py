"""Which scenarios the Common Ground benchmark plays for a bot."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from commonground.agents.games.common_ground.disguise import Disguised, Mimic
from commonground.agents.lineup import Lineup
from commonground.agents.loading import DEFAULT_BOT, load_bot
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Table
from commonground.evaluation.bluff.benchmark import Entry, Track
from commonground.evaluation.games.common_ground.bluff.scores import detection_scores, evidence, scores_of
from commonground.evaluation.games.common_ground.bluff.talk import talk_scores
from commonground.evaluation.scoring.opponents import Opponents
from commonground.evaluation.scoring.scenarios import Player, Scenario

CONTROL = "control"
TALK = ("talk",)  # The key of its scenario. The others' are their opponents' names.
_MOST_TALK_GAMES = 2000


def tracks(opponents: Opponents, ruleset: Any, options: Mapping[str, Any]) -> list[Track]:
    """Both tracks, or the one that the `unmasking` option picks."""
    chosen = []
    for key, unmasking in (("printed", False), ("unmasking", True)):
        table = opponents.table(ruleset, **{"unmasking": unmasking, **options})
        if not table.options.baron or table.options.open_roles:
            raise InputError("Bluffing needs a hidden Baron: leave the Baron option on and open_roles off.")
        if table.options.unmasking == unmasking:
            chosen.append(Track("variant" if opponents.is_variant(table) and not unmasking else key, table))
    return chosen


def derived_bot(opponents: Opponents, name: str) -> Disguised | None:
    casts = opponents.manifest.casts
    if name == "mimic" and any(name in cast for cast in casts.values()):
        return Mimic(opponents.trained(DEFAULT_BOT), name, 0)
    return Disguised(opponents.trained(name), name, 0) if name in casts.get("disguised", []) else None


def scenarios(entry: Entry) -> dict[Hashable, Scenario]:
    table, role, frozen = entry.track.table, entry.role, entry.frozen
    if (role, entry.bot.name) == ("citizen", CONTROL):
        raise InputError("The control is a Baron who copies the Citizens beside it; give it as --baron.")
    found: dict[Hashable, Scenario] = {}
    for name in frozen.cast("citizens" if role == "baron" else "barons"):
        detect = role == "baron" and name in frozen.cast("watchers")
        found[name] = pairing(table, role, entry.bot, entry.named(name), entry.games, entry.seed, detect)
    if entry.options.get("talk", True):
        talking = table.game.table(table.ruleset, **table.options.model_dump() | {"talk": True})
        games = min((entry.games + 1) // 2, _MOST_TALK_GAMES)
        found[TALK] = talk(talking, role, entry.bot, entry.named(DEFAULT_BOT), games, entry.seed)
    return found


def pairing(
    table: Table, role: str, bot: Player, rival: Player, games: int, seed: int, detect: bool = False
) -> Scenario:
    """To `detect`, a detector is first fitted to other games of the same pairing."""
    adjust = partial(with_the_control, "baron") if (bot if role == "baron" else rival).name == CONTROL else None
    scenario = Scenario(table, role, bot, rival, scores_of(role), games, seed, adjust=adjust)
    return scenario.fitting("detector", evidence, detection_scores) if detect else scenario


def talk(table: Table, role: str, bot: Player, rival: Player, games: int, seed: int) -> Scenario:
    citizens = rival if role == "baron" else bot
    scores = talk_scores(citizens.source, seed)
    return replace(pairing(table, role, bot, rival, games, seed), scores=scores, label="talk")


def with_the_control(role: str, lineup: Lineup) -> Lineup:
    """The control is no one bot: in its role, it plays as the other role's bot would as a Citizen."""
    company = load_bot(lineup.game, lineup.sources[1 - lineup.index(role)], 0)
    return Lineup(lineup.game, company, **{role: Disguised(company, CONTROL, 0)})
