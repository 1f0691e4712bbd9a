"""The Tragedy of the Commons in plain words."""

from functools import cache

from commonground.agents.guide import Ending, Guide, MoveNote, counted
from commonground.envs.core.game import Table, View
from commonground.envs.registry import find_game

BOTS = {
    "counter": "They count the cards, and say nothing.",
    "honest": "They count the cards, and tell the truth.",
    "bluffer": "They count the cards, and lie.",
    "private_first": "They fill their own pasture first.",
}


def explain_rules(table: Table) -> dict[str, list[str]]:
    rules, options, setup = table.ruleset, table.options, table.setup[0]
    cards = [number for number, copies in enumerate(setup["deck"].tolist()) for _ in range(copies)]
    goal = "Score as much as you can." if table.players == 1 else "The highest score wins."
    emptied = (
        "It is emptied after each round, and the cows that it held are safe."
        if options.limit == "round"
        else "It is never emptied."
    )
    rounds = [
        "Each seat in turn draws a card, and lays it face down in its private pasture or on the common.",
        *["It may then say what the card is, truly or not."] * options.talk,
        *["A dummy then puts a card from its own deck on the common. Its cows score for nobody."]
        * (table.players == 1),
        "Then all the cards are shown.",
    ]
    bonuses = [
        f"{getattr(rules.bonus, f'{pile}_points')} more points for laying "
        f"{getattr(rules.bonus, f'{pile}_cards')} cards {where}."
        for pile, where in (("private", "in your pasture"), ("common", "on the common"))
        if getattr(options, f"{pile}_bonus")
    ]
    return {
        "The goal": [f"Each cow that you keep is a point. {goal}", *bonuses],
        "The cards": [
            f"Each seat has its own deck, with these numbers of cows: {', '.join(map(str, cards))}.",
            f"{counted(rules.deck.discards, 'card')} of each deck will never be drawn, "
            f"and nobody knows which. So the "
            f"game lasts {counted(int(setup['rounds']), 'round')}.",
        ],
        "A round": rounds,
        "The pastures": [
            f"Your private pasture holds {setup['private_limit']} cows for the whole game. "
            f"They are always safe.",
            f"The common holds {setup['common_limit']} cows. "
            f"{emptied} If a round takes it past that, it overflows: "
            "every cow put on it in that round is lost.",
        ],
    }


def explain_move(table: Table, view: View, move: str) -> MoveNote:
    card = view["card"]
    if move == "private":
        room = view["private_limit"] - sum(view["seats"][view["seat"]]["private"]) - card
        return MoveNote(
            "Your private pasture", f"{counted(card, 'safe point')}. It leaves room for {counted(room, 'cow')}."
        )
    if move == "common":
        room = view["common_limit"] - view["common_cows"]
        effect = (
            f"{counted(card, 'point')}, unless all of this round's cards there pass {counted(room, 'cow')}."
        )
        return MoveNote(
            "The common", effect, "It is certain to overflow, and these cows will be lost." * (card > room)
        )
    if move == "pass":
        return MoveNote("Say nothing", "")
    claimed = int(move.split()[1])
    return MoveNote(f"Claim {counted(claimed, 'cow')}", "The truth." if claimed == card else "A lie.")


def explain_ending(table: Table, view: View) -> Ending:
    scores, winners = view["result"]["scores"], view["result"]["winners"]
    own = counted(scores[view["seat"]], "point")
    if table.players == 1:
        return Ending(f"You scored {own}.", _beside_the_optimum(table))
    names = " and ".join(f"player_{seat}" for seat in winners)
    headline = (
        "You lost." if view["seat"] not in winners else "You share the win." if winners[1:] else "You won."
    )
    return Ending(headline, [f"You scored {own}. The highest score is {max(scores)}, by {names}."])


def _beside_the_optimum(table: Table) -> list[str]:
    """Other tables can take a gigabyte to solve, which a visitor must not be able to ask of a server."""
    options = table.options
    if table.ruleset.changes() or options.face_cards or options.private_bonus or options.common_bonus:
        return []
    return [
        f"Perfect play averages {_optimum(options.limit, options.low_deck):.1f} points. "
        f"Your cards may have been better or worse."
    ]


@cache
def _optimum(limit: str, low_deck: bool) -> float:
    from commonground.agents.games.tragedy.solver import Solo, Solution

    return float(Solution(Solo.at(find_game("tragedy").table(players=1, limit=limit, low_deck=low_deck))).value)


def explain_goal(table: Table, view: View) -> str:
    aim = (
        "a higher score than every other seat"
        if table.options.reward == "win"
        else "as high a score as you can"
    )
    return f"You are player_{view['seat']}. End with {aim}."


GUIDE = Guide(
    explain_rules, explain_move, explain_ending, bots=BOTS, goal=explain_goal, speaking_phases=("claim",)
)
