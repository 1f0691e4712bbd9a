"""What each move costs and does."""

from commonground.agents.games.common_ground.guide.votes import losing_moves, net_effects
from commonground.agents.guide import MoveNote, counted
from commonground.envs.common_ground.render.captions import answer_in_words, modifiers_in, offer_in
from commonground.envs.common_ground.rules.wording import card_effects, sentence
from commonground.envs.core.game import Table, View

_HEATS = {
    "dirty": "Warms the Dial 1 ppm a round, and can be seized.",
    "clean": "Cools the Dial 1 ppm a round.",
    "neutral": "Leaves the Dial alone.",
}
_LOSES = "This is certain to lose you the game."


def explain_card(table: Table, view: View) -> list[str]:
    keys = [key for _, key, _ in table.ruleset.cards]
    effects = card_effects(table.ruleset, keys.index(view["card"])) if view["card"] else []
    in_all = net_effects(table, view) if view["phase"] in ("pledge", "vote") else []
    return [effect[0].upper() + effect[1:] for effect in effects] + in_all


def explain_modifiers(table: Table, view: View) -> list[str]:
    return [words[0].upper() + words[1:] for words in modifiers_in(table.ruleset, view)]


def explain_move(table: Table, view: View, move: str) -> MoveNote:
    as_priced = Table(table.game, table.options, table.ruleset.under(view.get("terms", {})))
    return _about_a_move(as_priced, view, move)._replace(warning=_LOSES * (move in losing_moves(table, view)))


def _about_a_move(table: Table, view: View, move: str) -> MoveNote:
    verb, *words = move.split()
    if view["phase"] == "action" and words:
        return _about_an_asset(table, view, verb, words)
    if view["phase"] in ("pledge", "vote"):
        return _about_a_vote(table, view, int(words[0]) if words else 0)
    if view["phase"] == "choose" and words:
        return _about_an_answer(table, view, verb, words)
    rules, is_baron = table.ruleset, view["role"] == "baron"
    cost, reckoning = f"Costs {rules.collective.cost} Capital.", rules.reckoning
    accusers = sum((seat["accusation"] or {}).get("target") == view["seat"] for seat in view["seats"])
    match verb, view["phase"]:
        case "fundraise", _:
            return MoveNote("Fundraise", f"Gain {rules.actions.fundraise} Capital.")
        case "join", _:
            return MoveNote(
                "Join the attack", f"{cost} The dice need 1 less. {_spoils(table, view['seizure']['asset'])}"
            )
        case "recruit", _:
            return MoveNote(
                "Recruit defenders", "Free. Each seat that pays to help you makes the dice need 1 more."
            )
        case "support", _:
            return MoveNote("Defend the owner", f"{cost} The dice need 1 more. You gain nothing yourself.")
        case "claim", _:
            return MoveNote("Claim it", "The asset is yours for nothing, and all learn that you are the Baron.")
        case "reveal", _:
            owed = (
                f"Each accuser gains {reckoning.legacy} Legacy."
                if is_baron
                else f"Each accuser pays you {reckoning.apology} Capital."
            )
            return MoveNote("Reveal your role", f"All learn your role, but no Agenda. {owed}")
        case "pay", _:
            return MoveNote(
                "Pay off your accusers", f"Costs {reckoning.payoff * accusers} Capital. Your role stays secret."
            )
        case "strike", _:
            return MoveNote(
                f"Strike the {words[0].title()}",
                f"Each owner there pays {rules.story.repair} Capital, and meets the card.",
            )
        case "suspect", _:
            return MoveNote(f"Name {_seat(view, words[0])}", "Only words: all hear it, and it binds nobody.")
        case "accuse", _:
            return MoveNote(
                f"Accuse {_seat(view, words[0])} with {counted(int(words[1]), 'token')}",
                f"The tokens are spent. If revealed, a Baron earns you {reckoning.legacy} Legacy, "
                f"and a Citizen "
                f"costs you {reckoning.apology} Capital.",
            )
        case _, "claim":
            why = (
                "You stay hidden."
                if is_baron
                else "Only a Baron can. Everyone is asked, so that being asked shows nothing."
            )
            return MoveNote("Make no claim", why)
    return {
        "action": MoveNote("End your turn", "Any action that you have left is lost."),
        "join": MoveNote("Stay out", "Free. You get no share if it succeeds."),
        "recruit": MoveNote("Stand alone", "Nobody is asked to help you."),
        "support": MoveNote("Stay out", "Free."),
        "suspect": MoveNote("Name nobody", "You may still accuse."),
        "accuse": MoveNote("Accuse nobody", "You keep your tokens for votes."),
        "choose": MoveNote("Decline", "Nothing changes for you."),
    }[view["phase"]]


def seat_named(view: View, word: str) -> int:
    return int(view["seat"] + int(word.removeprefix("seat+"))) % len(view["seats"])


def _seat(view: View, word: str) -> str:
    return f"player_{seat_named(view, word)}"


def _spoils(table: Table, key: str) -> str:
    rules = table.ruleset
    return (
        f"If it succeeds, it stops warming, and you get {rules.income.community} Capital a round and in time "
        f"{abs(rules.assets[key].legacy)} Legacy."
    )


def _about_an_asset(table: Table, view: View, verb: str, words: list[str]) -> MoveNote:
    rules, asset = table.ruleset, table.ruleset.assets[words[0]]
    place = f"{asset.name} in the {words[1].title()}"
    if verb == "seize":
        owner = "the unowned" if words[2] == "bank" else f"{_seat(view, words[2])}'s"
        return MoveNote(
            f"Seize {owner} {place}", f"Costs {rules.collective.cost} Capital. {_spoils(table, words[0])}"
        )
    effects = {
        "defend": (
            f"Costs {rules.actions.defend_cost} Capital. Shields it from the Weather, but not from seizure."
        ),
        "retire": (
            f"Costs {rules.actions.retire_cost} Capital. It is gone, and neither warms, yields nor scores."
        ),
    }
    terms = f"Costs {asset.cost} Capital. Yields {asset.income} Capital a round, {asset.legacy:+d} Legacy."
    heat = (
        "It warms the Dial already, and can be seized."
        if verb == "buy" and asset.heat == "dirty"
        else _HEATS[asset.heat]
    )
    return MoveNote(f"{verb.title()} {place}", effects.get(verb, f"{terms} {heat}"))


def _about_an_answer(table: Table, view: View, verb: str, words: list[str]) -> MoveNote:
    deed = answer_in_words(table.ruleset, view, [verb, *words])
    if verb == "pick":
        return MoveNote("Pick yourself" if words == ["self"] else f"Pick {_seat(view, words[0])}", f"{deed}.")
    if verb == "choose":
        only_one = len(offer_in(table.ruleset, view)[0].options) == 1
        return MoveNote("Accept" if only_one else f"Option {words[0]}", sentence(deed))
    asset = table.ruleset.assets[words[0]]
    heat = {"dirty": ", and stops warming the Dial", "clean": ", and stops cooling the Dial"}.get(
        asset.heat, ""
    )
    return MoveNote(
        f"Sell {asset.name} in the {words[1].title()}",
        f"{sentence(deed)} It is gone, with its {asset.income} Capital a round and "
        f"{asset.legacy:+d} Legacy{heat}.",
    )


def _about_a_vote(table: Table, view: View, tokens: int) -> MoveNote:
    if view["phase"] == "pledge":
        return MoveNote(f"Pledge {counted(tokens, 'token')}", "Only words: it binds nobody.")
    rules, seats = table.ruleset, view["seats"]
    short = len(seats) + rules.vote.margin - sum(seat["vote"] or 0 for seat in seats)
    effect = f"Spent, pass or fail. If it passes, whoever alone gave most gains {rules.vote.legacy} Legacy."
    decides = 0 < short <= tokens
    return MoveNote(
        f"Give {counted(tokens, 'token')}",
        "This passes it. " * decides + effect if tokens else "You keep your tokens.",
    )
