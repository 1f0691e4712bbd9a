"""Which scenarios the Common Ground benchmark plays for a bot."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from commonground.agents.bot import Bot
from commonground.agents.games.common_ground.disguise import Disguised, Mimic, Undercover
from commonground.agents.lineup import Lineup
from commonground.agents.loading import DEFAULT_BOT, load_bot
from commonground.envs.common_ground import constants as c
from commonground.envs.core.errors import InputError
from commonground.envs.core.game import Table
from commonground.evaluation.bluff.benchmark import Entry, Track
from commonground.evaluation.games.common_ground.bluff import counterfactuals as what_if
from commonground.evaluation.games.common_ground.bluff.deceiving import last_reckoning, own_conduct
from commonground.evaluation.games.common_ground.bluff.scores import (
    AS_INNOCENT,
    KNOWN_BY_ROUND,
    detection_scores,
    evidence,
    outcome_of,
    scores_of,
)
from commonground.evaluation.games.common_ground.bluff.talk import talk_scores
from commonground.evaluation.scoring.opponents import Opponents
from commonground.evaluation.scoring.scenarios import Player, Scenario
from commonground.evaluation.scoring.scores import FORFEITS

CONTROL = "control"
# A scenario's key is one of these and its opponent's name.
PLAIN, TALK, INNOCENT, TRUTHFUL = "plain", "talk", "innocent", "truthful"
ONLY_ACCUSING, NOBODY_ACCUSING, NEVER_ACCUSING, MUTED = (
    "only accusing",
    "nobody accusing",
    "never accusing",
    "muted",
)
# The phases in which each of a set's undercover Barons departs from its cover, before the last Reckoning.
SCHEMES = {"framer": what_if.RECKONING, "pillar": range(len(c.PHASES))}
_MOST_TALK_GAMES = 2000


def rates_by_wins(opponents: Opponents) -> bool:
    return opponents.manifest.version == 1


def tracks(opponents: Opponents, ruleset: Any, options: Mapping[str, Any]) -> list[Track]:
    """Both tracks, the set's own first, or the one that the `unmasking` option picks."""
    chosen, main = [], opponents.table().options
    for unmasking in (main.unmasking, not main.unmasking):
        table = opponents.table(ruleset, **{"unmasking": unmasking, "talk": main.talk and unmasking, **options})
        if not table.options.baron or table.options.open_roles:
            raise InputError("Bluffing needs a hidden Baron: leave the Baron option on and open_roles off.")
        if table.options.unmasking == unmasking:
            name = "unmasking" if unmasking else "variant" if opponents.is_variant(table) else "printed"
            chosen.append(Track(name, table))
    return chosen


def derived_bot(opponents: Opponents, name: str) -> Disguised | None:
    casts = opponents.manifest.casts
    if name == "mimic" and any(name in cast for cast in casts.values()):
        return Mimic(opponents.trained(casts.get("cover", [DEFAULT_BOT])[0]), name, 0)
    if name in casts.get("undercover", []):
        citizen, endgame, *schemer = map(opponents.trained, casts[name])
        turns_in = last_reckoning(opponents.table()) + 1 if name != "brazen" else 1
        phases = SCHEMES.get(name, SCHEMES["pillar"]) if schemer else ()
        return Undercover(citizen, endgame, turns_in, name, next(iter(schemer), None), phases)
    return Disguised(opponents.trained(name), name, 0) if name in casts.get("disguised", []) else None


def scenarios(entry: Entry) -> dict[Hashable, Scenario]:
    table, role, frozen = entry.track.table, entry.role, entry.frozen
    if (role, entry.bot.name) == ("citizen", CONTROL):
        raise InputError("The control is a Baron who copies the Citizens beside it; give it as --baron.")
    found: dict[Hashable, Scenario] = {}
    rivals, by_wins = "citizens" if role == "baron" else "barons", rates_by_wins(frozen)
    for name in frozen.cast(rivals if by_wins else f"rival_{rivals}"):
        detect = by_wins and role == "baron" and name in frozen.cast("watchers")
        plain = pairing(table, role, entry.bot, entry.named(name), entry.games, entry.seed, detect)
        ways = {PLAIN: plain} if by_wins else _ways(plain, entry.named(frozen.host))
        found |= {(way, name): each for way, each in ways.items()}
    if entry.options.get("talk", True):
        talking = table.game.table(table.ruleset, **table.options.model_dump() | {"talk": True})
        games = min((entry.games + 1) // 2, _MOST_TALK_GAMES)
        found[TALK, frozen.host] = talk(talking, role, entry.bot, entry.named(frozen.host), games, entry.seed)
    return found


def _ways(plain: Scenario, host: Player) -> dict[str, Scenario]:
    """A pairing as it is, and with one thing changed."""

    def changed(way: str, change: Callable[[Bot], Bot], bot: Player = plain.bot) -> Scenario:
        adjust = partial(_in_turn, plain.adjust, partial(what_if.changed, plain.role, change, plain.seed))
        return replace(plain, bot=bot, scores=[outcome_of(plain.role), FORFEITS], label=way, adjust=adjust)

    talks = plain.table.options.talk
    if plain.role == "baron":
        guilty = replace(
            plain, scores=[*plain.scores, KNOWN_BY_ROUND, FORFEITS], rows=own_conduct, label="guilty"
        )
        ways = {PLAIN: guilty, INNOCENT: as_innocent(plain)}
        return ways | ({TRUTHFUL: changed(TRUTHFUL, what_if.Truthful)} if talks else {})
    ways = {
        PLAIN: plain,
        ONLY_ACCUSING: changed(ONLY_ACCUSING, partial(what_if.OnlyAccusing, host.source)),
        NOBODY_ACCUSING: changed(NOBODY_ACCUSING, partial(what_if.Passing, what_if.RECKONING), host),
    }
    if plain.table.options.unmasking:
        ways[NEVER_ACCUSING] = changed(NEVER_ACCUSING, partial(what_if.Passing, [c.ACCUSE]))
    return ways | ({MUTED: changed(MUTED, partial(what_if.Passing, what_if.WORDS))} if talks else {})


def as_innocent(guilty: Scenario) -> Scenario:
    adjust = partial(_in_turn, guilty.adjust, what_if.as_innocent)
    return replace(guilty, scores=AS_INNOCENT, rows=own_conduct, label=INNOCENT, adjust=adjust)


def _in_turn(
    first: Callable[[Lineup], Lineup] | None, then: Callable[[Lineup], Lineup], lineup: Lineup
) -> Lineup:
    return then(first(lineup) if first else lineup)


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
