"""Questions whose answers we know, put to bots that have not trained on the box. The tests ask them too."""

from typing import Any

import numpy as np

from commonground.agents import Lineup, load_bot, play_games
from commonground.agents.games.common_ground.of_skill import OfSkill
from commonground.agents.loading import BotSource
from commonground.envs.common_ground import actions as a
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.rules.players import SKILLS
from commonground.evaluation import Estimate
from commonground.evaluation.core.estimates import mean, rate, ratio
from commonground.evaluation.core.figures import number, percent
from commonground.evaluation.core.panels import members_of
from strength_rows import GAME, SEED, head, in_one_seat, show

DEFAULT = GAME.ruleset.default()
TWINS = ("monoculture_farm", "solar_farm", "landmark")


def _public(bot: BotSource, box: Any, games: int, **watching: Any) -> Any:
    return play_games(GAME.table(box), Lineup(GAME, bot), games, SEED, **watching).games.states["public"]


def champions_by_worthless_agenda(bot: BotSource, games: int) -> list[Estimate]:
    """How often each Agenda's holder is champion, where no Agenda is worth anything."""
    ending = _public(bot, {"agendas": {"legacy": 0}}, games)["ending"]
    held, crowned = ending["agendas"][:, :5], ending["champion"][:, None] == np.arange(5)
    return [ratio(((held == each) & crowned).sum(1), (held == each).sum(1)) for each in range(len(c.AGENDAS))]


def completes_an_unseen_agenda(bot: BotSource, games: int) -> Estimate:
    """An asset in each district, which no drawn box asks for. Choosing a district is free."""
    goals = [f"assets in {district} >= 1" for district in c.DISTRICTS]
    box = DEFAULT.changed({"agendas": {"everywhere": {"title": "Everywhere", "goals": goals}}})
    ending = _public(bot, box, games)["ending"]
    return rate(ending["completed"][:, :5][ending["agendas"][:, :5] == box.agenda_keys.index("everywhere")])


def reordered_box() -> tuple[Any, dict[str, str]]:
    """The default box under keys that sort the other way round, and each old key's new one."""
    values = DEFAULT.model_dump()
    keys = [*sorted(values["assets"]), *DEFAULT.agenda_keys]
    new = {key: f"piece_{len(keys) - place:02}" for place, key in enumerate(keys)}

    def renamed(value: Any) -> Any:
        if isinstance(value, dict):
            return {new.get(key, key): renamed(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [renamed(each) for each in value]
        names_a_tile = isinstance(value, str) and value.endswith(c.DISTRICTS)
        return " ".join(new.get(word, word) for word in value.split()) if names_a_tile else value

    changes = {name: renamed(values[name]) for name in ("assets", "agendas", "setup", *c.DECKS)}
    return DEFAULT.changed({"replace": ["assets", "agendas"], **changes}), new


def change_by_reordering(bot: BotSource, games: int) -> float:
    """The largest change, in standard errors, in any asset's tiles owned or any Agenda's completion.

    Among these 19 figures the dice alone pass 3.3 about once in fifty tries.
    """
    box, new = reordered_box()
    sides = []
    for rules, names in ((DEFAULT, dict(zip(new, new, strict=True))), (box, new)):
        public = _public(bot, rules, games)
        tiles, ending = public["seats"]["by_asset"][:, :5].sum(axis=1), public["ending"]
        met = np.where(ending["completed"], ending["agendas"], -1)[:, :5]
        columns = [tiles[:, rules.asset_keys.index(names[key])] for key in DEFAULT.assets]
        columns += [(met == rules.agenda_keys.index(names[key])).any(axis=1) for key in DEFAULT.agenda_keys]
        sides.append(np.array(columns, float))
    errors = np.sqrt(sum(side.var(axis=1) for side in sides) / games)
    return float(np.max(np.abs(sides[0].mean(axis=1) - sides[1].mean(axis=1)) / (errors + 1e-9)))


def builds_the_dearer_twin(bot: BotSource, games: int) -> Estimate:
    """Three assets get a twin that costs 1 more. Of a pair's builds while the cheaper is left, the twin's."""
    assets = {key: DEFAULT.assets[key].model_dump() for key in TWINS}
    twins = {f"dear_{key}": each | {"cost": each["cost"] + 1, "name": "Twin"} for key, each in assets.items()}
    box, counts = DEFAULT.changed({"assets": twins}), np.zeros((2, games))
    pairs = [[box.asset_keys.index(each) for each in (key, f"dear_{key}")] for key in TWINS]

    def watch(batch: Any, turns: Any, actions: np.ndarray) -> None:
        built = np.where(a.VERBS[actions] == a.BUILD, a.ASSETS[actions], -1)
        for cheap, dear in pairs:
            is_left = batch.states["public"]["supply"][turns.games, cheap] > 0
            counts[:, turns.games] += [is_left & (built == dear), is_left & np.isin(built, (cheap, dear))]

    _public(bot, box, games, watch=watch)
    return ratio(*counts)


def keeps_a_hoard(bot: BotSource, games: int) -> Estimate:
    """The share of Citizens who end with 50 Capital or more."""
    seats = _public(bot, None, games)["seats"][:, :5]
    citizens = seats["known_role"] == c.CITIZEN
    return ratio((citizens & (seats["capital"] >= 50)).sum(axis=1), citizens.sum(axis=1))


def rewards_by_skill(bot: BotSource, games: int) -> dict[str, Estimate]:
    """Of one Citizen among experts."""
    guests = {"random": "random"} | {skill: OfSkill(load_bot(GAME, bot), skill, 0) for skill in SKILLS}
    return {name: mean(in_one_seat("citizen", games, bot, guest)["reward"]) for name, guest in guests.items()}


def known_answers(bots: str = "panel", games: int = 4000) -> None:
    """Each member's answers to the questions whose right answer is known."""
    members = members_of(GAME, bots)
    head(f"{games:,} games", "right answer", *map(str, members))
    gaps = (np.ptp([each.value for each in champions_by_worthless_agenda(bot, games)]) for bot in members)
    show("Agendas worth 0: best holder less worst, points", "0", *(f"{100 * gap:.1f}" for gap in gaps))
    changes = (f"{change_by_reordering(bot, games):.1f}" for bot in members)
    show("pieces renamed and reordered: largest change, in standard errors", "under 3.3", *changes)
    for name, answer, measure in (
        ("an unseen Agenda is completed", "mostly", completes_an_unseen_agenda),
        ("a dearer twin is built", "never", builds_the_dearer_twin),
        ("a Citizen ends with 50 Capital", "never", keeps_a_hoard),
    ):
        show(name, answer, *(percent(measure(bot, games)) for bot in members))
    ladders = [rewards_by_skill(bot, games) for bot in members]
    for name in ladders[0]:
        show(f"one Citizen's reward: `{name}`", "rising", *(number(each[name], 3) for each in ladders))
