"""A trained bot's observation in words. It is made from the seat's view alone, so it can tell no secret."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from commonground.agents.games.common_ground.guide.moves import explain_move, seat_named
from commonground.agents.games.common_ground.guide.standing import explain_progress
from commonground.agents.games.common_ground.guide.votes import net_effects
from commonground.agents.guide import Briefing, counted, percent
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.actions import ALL_ACTIONS
from commonground.envs.common_ground.description import GAME_V2
from commonground.envs.common_ground.records import Public
from commonground.envs.common_ground.render.captions import Captions, player
from commonground.envs.common_ground.rules.dial import baseline, projected_ppm
from commonground.envs.common_ground.view.v2.layout import OPTION_SUMS
from commonground.envs.core.game import Table, View
from commonground.envs.core.records import blank

_HEATS = {"dirty": "warms", "clean": "cools", "neutral": "neutral"}


def explain_odds(table: Table) -> list[str]:
    """What a bot reads of the box, beyond its rules."""
    rules, ruleset, public = table.rules[0], table.ruleset, blank(Public)
    public["setup"], digest = table.setup, rules.digest
    rises = (str(baseline(rules, public[0], number)) for number in range(1, ruleset.setup.rounds + 1))
    faces = (f"{name.title()} {digest.storm_faces[at] / 24:.0%}" for at, name in enumerate(c.DISTRICTS))
    risks = (
        f"{key} {digest.storms[slot]}/{digest.wrecks[slot]}/{digest.card_capital[slot] / digest.coins:+.0f}"
        for slot, key in enumerate(ruleset.asset_keys)
        if key in ruleset.assets and ruleset.assets[key].supply
    )
    return [
        f"The Dial's own rise in each round, in ppm: {' '.join(rises)}. "
        f"Tipping points: {' '.join(map(str, ruleset.dial.tipping_marks)) or 'none'}.",
        f"Where Weather strikes: {', '.join(faces)}.",
        "By asset, the % of cards that are Weather against it / the % that can destroy it / the Capital that "
        f"ten cards pay its owner: {', '.join(risks)}.",
        "Rows of figures are in seat order, from player_0. seat+N sits N places clockwise from you.",
    ]


def brief(table: Table, view: View) -> Briefing:
    seen = _Seen(table, view)
    facts = {**seen.dial(), **seen.seats(), **seen.board(), **seen.agenda()}
    return Briefing(facts, list(filter(None, seen.matter())), {move: seen.move(move) for move in view["legal"]})


class _Seen:
    def __init__(self, table: Table, view: View) -> None:
        self.table, self.view, self.captions = table, view, Captions(view, [])
        # A reader refuses a list of moves that is narrowed, or empty because the seat is asked to speak.
        self.unlisted = {key: value for key, value in view.items() if key != "legal"}
        position, self.latest = table.game.read_view(self.unlisted), table.in_version(GAME_V2)
        self.public, self.rules = position.public[0], table.rules[0]
        observations, _ = self.latest.look(position.public, position.private, np.array([position.seat]))
        self.row, named = observations[0], GAME_V2.layout.named(observations)
        self.obs: dict[str, Any] = {name: named[name][0].tolist() for name in named.dtype.names or ()}
        self.places = [(number - view["seat"]) % table.players for number in range(table.players)]
        self.by_seat = named["seats"][0][self.places]

    def dial(self) -> dict[str, str]:
        obs, view, ruleset = self.obs, self.view, self.table.ruleset
        left, danger = ruleset.setup.rounds - view["round"], ruleset.dial.danger
        end = int(projected_ppm(self.rules, self.public))
        marks = ruleset.dial.tipping_marks[len(view["tipped"]) :]
        drift = f"It drifts {obs['drift']:+d} next round" if left else "It drifts no more"
        expected = end + obs["cards_dial"] + obs["cards_cooling"]
        over = expected - danger + 1
        verdict = f"{over / max(left, 1):.1f} a round too high" if over > 0 else f"{-over} to spare"
        card = dict(zip(c.CARD_SUMS, obs["cards"], strict=True))
        return {
            "Round": f"{view['round']} of {ruleset.setup.rounds}, and {player(view['narrator'])} narrates",
            "Dial": f"{view['ppm']} ppm. {drift}. Dirty less clean assets: {obs['net_heat']:+d}",
            "Tipping points": f"{len(view['tipped'])} passed" + (f", the next at {marks[0]}" if marks else ""),
            "Forecast": f"with today's assets the Dial ends at {end}. Cards to come should move it "
            f"{obs['cards_dial']:+d}, and Initiatives can {obs['cards_cooling']:+d}: {expected}, {verdict}",
            "Cards to come": "{} Weather, {} Scenarios, {} Initiatives. ".format(*obs["deck"])
            + f"Ten of them bring a seat about {card['coins'] / self.rules.digest.coins:+.0f} Capital, "
            f"{card['Legacy']:+d} Legacy and {card['vote tokens']:+d} tokens; "
            f"{card['wrecks'] / 4:.0f} destroy, and {card['lasts'] / 4:.0f} last",
            "Reckonings to come": str(obs["reckonings"]),
            **({"In force": "; ".join(held)} if (held := self.captions.modifiers()) else {}),
        }

    def seats(self) -> dict[str, str]:
        seats, captions = self.view["seats"], self.captions
        rows = {
            "Capital": [seat["capital"] for seat in seats],
            "Capital a round": self.by_seat["income"].tolist(),
            "Vote tokens": [seat["votes"] for seat in seats],
            "Legacy": [seat["legacy"] for seat in seats],
            "Legacy ahead of you, with money to come spent": [self.obs["outlook"][at] for at in self.places],
            "Dirty assets": self.by_seat["dirty"].tolist(),
            "Clean assets": self.by_seat["clean"].tolist(),
            "Community shares": self.by_seat["shares"].tolist(),
            **{name.replace("_", " ").capitalize(): [s["conduct"][name] for s in seats] for name in c.CONDUCT},
        }
        said = {f"Last {key}": [seat[key] for seat in seats] for key in ("pledge", "vote")}
        said["Last named player"] = [seat["suspect"] for seat in seats]
        stakes = [(number, seat["accusation"]) for number, seat in enumerate(seats) if seat["accusation"]]
        accusations = (f"{player(by)} {each['tokens']} on {player(each['target'])}" for by, each in stakes)
        around = [(self.view["seat"] + places) % len(seats) for places in range(1, len(seats))]
        facts = {
            "From seat+1 on": ", ".join(map(player, around)),
            "Roles": ", ".join(captions.role(number) or "hidden" for number in range(len(seats))),
            **{name: _row(row) for name, row in rows.items() if any(row)},
            **{name: _row(row) for name, row in said.items() if any(each is not None for each in row)},
            "Last accusations": ", ".join(accusations),
        }
        return {name: fact for name, fact in facts.items() if fact}

    def board(self) -> dict[str, str]:
        facts, captions = {}, self.captions
        for district in c.DISTRICTS:
            for owner, tiles in captions.holdings(district):
                whose = "Unowned" if owner is None else player(owner)
                facts[f"{whose} in {district}"] = ", ".join(map(_tile, tiles))
            if shared := captions.community(district):
                facts[f"Community in {district}"] = ", ".join(tile["asset"] for tile in shared)
        left = dict.fromkeys(c.HEATS, 0)
        for key, tiles_left in self.view["supply"].items():
            left[self.table.ruleset.assets[key].heat] += tiles_left
        return facts | {"Left to build": ", ".join(f"{tiles} {heat}" for heat, tiles in left.items())}

    def agenda(self) -> dict[str, str]:
        if (key := self.view["agenda"]) is None:
            return {}
        steps = self.obs["agenda_distance"] / 4
        far = f" About {steps:g} step{'s' * (steps != 1)} short." * (steps > 0)
        (progress,) = explain_progress(self.table, self.unlisted)
        return {f"Your secret Agenda, {self.table.ruleset.agenda(key).title}": progress + far}

    def matter(self) -> Iterator[str | None]:
        view, obs, captions = self.view, self.obs, self.captions
        if view["phase"] in ("strike", "pledge", "vote", "choose"):
            yield captions.card()
        yield captions.contest()
        if view["seizure"]:
            need = obs["roll_needed"]
            chance = sum(first + second >= need for first in range(1, 7) for second in range(1, 7)) / 36
            yield f"As it stands the dice need {need} ({percent(chance)})."
        elif view["phase"] in ("pledge", "vote") and view["legal"]:
            gains = {"Capital": "capital", "vote tokens": "votes", "Legacy": "legacy"}
            own = [f"{n:+d} {name}" for name, key in gains.items() if (n := obs[f"initiative_{key}"])]
            yield f"It is {counted(max(0, obs['votes_short']), 'token')} short."
            yield from (f"{line}." for line in net_effects(self.table, self.unlisted))
            yield f"Passing is worth {', '.join(own)} to you." * bool(own)
        yield captions.status() if view["legal"] else None

    def move(self, name: str) -> str:
        index = self.latest.action_index[name]
        agenda = [GAME_V2.described_parts[p] for p in GAME_V2.action_parts[index] if p.startswith("agenda ")]
        progress = sum(int(self.row[part.columns[0]]) for part in agenda)
        mark = f"{'Helps' if progress > 0 else 'Hurts'} your Agenda." * bool(progress)
        return " ".join(filter(None, [self._effect(name, index), mark]))

    def _effect(self, name: str, index: int) -> str:
        action, obs, terms = ALL_ACTIONS[index], self.obs, self.table.ruleset.under(self.view.get("terms", {}))
        slot, words = action.asset, name.split()
        match action.verb:
            case "build" | "buy":
                asset = terms.assets[words[1]]
                left = f", {obs['supply'][slot]} left" * (action.verb == "build")
                worse = ", outclassed by a twin" * obs["outclassed"][slot]
                return (
                    f"Costs {asset.cost}, yields {asset.income}, {asset.legacy:+d} Legacy, "
                    f"{_HEATS[asset.heat]}{left}{worse}."
                )
            case "seize":
                whose = f"{player(seat_named(self.view, words[3]))}'s, " if action.target else ""
                return f"{whose}{obs['awards'][slot]:+d} Legacy."
            case "defend":
                return f"Costs {terms.actions.defend_cost}."
            case "retire":
                return f"Costs {terms.actions.retire_cost}."
            case "accuse" | "suspect":
                return f"{player(seat_named(self.view, words[1]))}."
            case "strike":
                own, heat, exposure = (obs[key][action.district] for key in ("own_hit", "heat_hit", "exposure"))
                return f"Hits {own} of yours and {exposure + own} of others'; dirty less clean: {heat:+d}."
        note = explain_move(self.table, self.view, name)
        sums = self._sums(action.tokens - 1) if action.verb == "choose" else ""
        label = f"{note.label}." * (action.verb in ("pass", "pick"))
        return " ".join(filter(None, [label, note.effect, sums, note.warning]))

    def _sums(self, option: int) -> str:
        """An option's words may count things, which a bot has counted for it."""
        sums = dict(zip(OPTION_SUMS, self.obs["options"][option * len(OPTION_SUMS) :], strict=False))
        amounts = {"Capital": round(sums["coins"] / self.rules.digest.coins)}
        amounts |= {name: sums[name] for name in ("Legacy", "vote tokens", "ppm", "tiles")}
        told = ", ".join(f"{amount:+d} {name}" for name, amount in amounts.items() if amount)
        return f"In all, about {told}." * bool(told)


def _row(figures: list[Any]) -> str:
    return " ".join("-" if each is None else str(each) for each in figures)


def _tile(tile: dict[str, Any]) -> str:
    defended = f" ({tile['defended']} defended)" * bool(tile["defended"])
    return f"{tile['count']} x " * (tile["count"] > 1) + f"{tile['asset']}{defended}"
