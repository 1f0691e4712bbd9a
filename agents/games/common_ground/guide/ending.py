"""Whether a seat won, and why."""

from commonground.agents.guide import Ending
from commonground.envs.core.game import Table, View


def explain_ending(table: Table, view: View) -> Ending:
    result, seat = view["result"], view["seat"]
    won = result["outcome"] == ("baron" if view["role"] == "baron" else "table")
    headline = "You won." if won else "You lost."
    if result["champion"] == seat and view["role"] != "baron" and result["outcome"] != "baron":
        headline = "You won, and you are the champion." if won else "You lost, but you are the champion."
    return Ending(headline, [_outcome(table, view), *_champion(view)])


def _outcome(table: Table, view: View) -> str:
    result, dial, needed = view["result"], table.ruleset.dial, table.ruleset.baron.collapse_capital
    baron = result["roles"].index("baron") if "baron" in result["roles"] else None
    if result["outcome"] == "table":
        loser = "There was no Baron." if baron is None else f"player_{baron} was the Baron, and loses."
        return (
            f"The Dial ended at {result['ppm']} ppm, below {dial.danger}, so the Citizens win together. {loser}"
        )
    collapsed = result["ppm"] >= dial.collapse
    fate = f"The Dial ended at {result['ppm']} ppm, not below {dial.danger}, so the Citizens lose."
    if collapsed:
        fate = (
            f"The Dial reached {result['ppm']} ppm in round {result['round']}: "
            f"the world collapsed, and the Citizens lose."
        )
    if baron is None:
        return f"{fate} There was no Baron, so nobody wins."
    if table.options.unmasking and view["seats"][baron]["revealed"]:
        return f"{fate} player_{baron} was the Baron, but had been unmasked, so nobody wins."
    capital = f", with {view['seats'][baron]['capital']} Capital of the {needed} needed" * collapsed
    return (
        f"{fate} player_{baron} was the Baron{capital}, "
        f"{'and wins alone' if result['outcome'] == 'baron' else 'so nobody wins'}."
    )


def _champion(view: View) -> list[str]:
    result, seats = view["result"], view["seats"]
    if (champion := result["champion"]) is None:
        return ["After a Collapse nobody is champion."]
    best = result["scores"][champion]
    rivals = [seat for seat, score in enumerate(result["scores"]) if score == best and seat != champion]
    if view["options"]["unmasking"]:
        rivals = [seat for seat in rivals if not (seats[seat]["revealed"] and result["roles"][seat] == "baron")]
    sentence = f"player_{champion} has the most Legacy, {best}"
    if rivals:
        seizures, votes = ([each["progress"]["seizures"] for each in seats], [each["votes"] for each in seats])
        level = [seat for seat in rivals if seizures[seat] == seizures[champion]]
        why = (
            "with more seizures"
            if not level
            else "with more vote tokens"
            if all(votes[seat] < votes[champion] for seat in level)
            else "as first from the Narrator"
        )
        sentence += f", and takes the tie with {' and '.join(f'player_{seat}' for seat in rivals)} {why}"
    return [
        sentence
        + (
            ". That counts for nothing beside the Baron's win."
            if result["outcome"] == "baron"
            else ", and so is the champion."
            if not rivals
            else ". That makes them the champion."
        )
    ]
