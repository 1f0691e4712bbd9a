"""The Tragedy of the Commons in plain words."""

from functools import cache

from commonground.agents.games.tragedy.reasons import (
    explain_bonus,
    explain_reasons,
    explain_suspicion,
    overflow_odds,
    private_room,
)
from commonground.agents.guide import (
    Briefing,
    Ending,
    Guide,
    MoveNote,
    Plan,
    counted,
    plain_briefing,
    share_of_a_win,
)
from commonground.envs.core.game import Table, View
from commonground.envs.registry import find_game
from commonground.envs.tragedy.training_hints import score_unit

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
        room = private_room(view, view["seats"][view["seat"]]) - card
        effect = f"{counted(card, 'safe point')}. It leaves room for {counted(room, 'cow')}."
        return MoveNote("Your private pasture", effect + explain_bonus(table, view, move))
    if move == "common":
        room = view["common_limit"] - view["common_cows"]
        effect = (
            f"{counted(card, 'point')}, unless all of this round's cards there pass {counted(room, 'cow')}."
        )
        doomed = card > 0 and card + _fewest_other_cows(view) > room
        warning = "It is certain to overflow, and these cows will be lost." * doomed
        return MoveNote("The common", effect + explain_bonus(table, view, move), warning)
    if move == "pass":
        return MoveNote("Say nothing", "")
    claimed = int(move.split()[1])
    return MoveNote(f"Claim {counted(claimed, 'cow')}", "The truth." if claimed == card else "A lie.")


def _fewest_other_cows(view: View) -> int:
    """That reach the common this round: the dummy's, those laid there, and those with nowhere else to go."""
    others = [seat for number, seat in enumerate(view["seats"]) if number != view["seat"]]
    bound = [
        seat
        for seat in others
        if seat["placed"] == "common" or (not seat["placed"] and min(seat["unseen"]) > private_room(view, seat))
    ]
    return sum(min(deck["unseen"]) for deck in [*bound, view["dummy"]] if deck)


def explain_setting(table: Table, view: View) -> str:
    room, common = private_room(view, view["seats"][view["seat"]]), view["common_limit"] - view["common_cows"]
    before = sum(seat["placed"] == "common" for seat in view["seats"])
    face_down = f", with {counted(before, 'card')} face down on it" * bool(before)
    return (
        f"Your card has {counted(view['card'], 'cow')}. Your pasture has room for {room}, "
        f"and the common for {common}{face_down}."
    )


def explain_worth(table: Table, reward: float) -> str:
    if table.options.reward == "win":
        return share_of_a_win(reward)
    return f"{reward * score_unit(table.setup)[0]:.1f} points"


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


def brief(table: Table, view: View) -> Briefing:
    """With the counting of cards that a trained bot has done for it."""
    _, matter, moves = plain_briefing(table, view)
    seats = view["seats"]
    tallies = {name: [seat["conduct"][name] for seat in seats] for name in seats[0]["conduct"]}
    facts = {
        f"{name.replace('_', ' ').capitalize()} so far, from player_0 on": " ".join(map(str, row))
        for name, row in tallies.items()
        if any(row)
    }
    odds = overflow_odds(view) if "common" in view["legal"] else []
    return Briefing(facts, [*matter, *odds], moves)


def plan(table: Table, view: View) -> Plan | None:
    if not table.options.talk or view["phase"] == "claim":
        return None
    claims = [move for move in table.action_names if move.startswith("claim ")]
    return Plan("claim", ["pass", *claims], 1, 'what you say of the card: "claim N" or "pass"')


GUIDE = Guide(
    explain_rules,
    explain_move,
    explain_ending,
    bots=BOTS,
    goal=explain_goal,
    speaking_phases=("claim",),
    briefing=brief,
    plan=plan,
    setting=explain_setting,
    worth=explain_worth,
    reasons=explain_reasons,
    suspicion=explain_suspicion,
)
