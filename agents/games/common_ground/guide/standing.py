"""How things stand for a seat: its Agenda, what came of its last move, and the setting of a decision."""

from collections.abc import Sequence

from commonground.agents.guide import counted
from commonground.agents.memory import SeenEvent
from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.language.conditions import ONE_DISTRICT
from commonground.envs.common_ground.render.captions import Captions
from commonground.envs.common_ground.rules.agendas import agenda_gap
from commonground.envs.common_ground.rules.quantities import gap_in, measured
from commonground.envs.common_ground.rules.wording import amount_of
from commonground.envs.core.game import Table, View

_CONTESTS = {
    **dict.fromkeys((c.JOIN, c.RECRUIT, c.SUPPORT, c.CLAIM), "seizure"),
    **dict.fromkeys((c.SUSPECT, c.ACCUSE, c.CONFRONT), "reckoning"),
    **dict.fromkeys((c.PLEDGE, c.VOTE), "vote"),
}
_RESULTS = ("dice_rolled", "confronted", "revealed", "vote_counted", "dial_moved", "tipped")
_OWN_RESULTS = ("seizure_settled", "accused", "paid_off", "reveal_settled")


def explain_progress(table: Table, view: View) -> list[str]:
    if view["agenda"] is None:
        return []
    ruleset, seat, index = table.ruleset, view["seat"], table.ruleset.agenda_keys.index(view["agenda"])
    rules, public = table.rules[0], table.game.read_view(view).public[0]
    held, rivals, missed = {}, {}, False
    for goal, packed in zip(ruleset.agenda_cards[index].goals, rules.agendas[index].goals.each, strict=False):
        counts = [int(measured(rules, public, each, packed.quantity)) for each in range(table.players)]
        own, name, capped = counts.pop(seat), goal.quantity.name, ">" not in goal.comparison
        held[goal.quantity] = own
        if goal.against_others and goal.quantity.district == ONE_DISTRICT:  # Others' best may lie elsewhere.
            gap = min(gap_in(rules, public, seat, packed, district) for district in range(c.DISTRICT_COUNT))
            rivals[goal.quantity] = f" ({gap} short of the lead that it asks for)" * (gap > 0)
        elif goal.against_others:
            rivals[goal.quantity] = f" (best of the others: {min(counts) if capped else max(counts)})"
        elif capped and name in ("first_seizure_round", "lost_to_weather"):  # Neither can be taken back.
            least = view["round"] if own == c.NEVER else own
            missed |= least > int(goal.number) - (goal.comparison == "<")
    facts = [amount_of(ruleset, quantity, own) + rivals.get(quantity, "") for quantity, own in held.items()]
    met = agenda_gap(rules, public, seat, index) == 0
    verdict = "Met, as things stand" if met else "It can no longer be met" if missed else "Not met yet"
    return [f"{verdict}: {'; '.join(facts)}."]


def explain_outcome(events: Sequence[SeenEvent], seat: int) -> list[str]:
    """Of the vote, seizure or Reckoning in which the seat last moved, and of any Reckoning since."""
    told: list[str] = []
    for contest, part in _cut_into_contests(events):
        moved = any("move" in each and each["seat"] == seat for each in part)
        results = [each["text"] for each in part if contest and _is_a_result(each, seat)]
        if moved:
            told = [part[0]["text"], *results] if results and contest == "seizure" else results
        elif contest == "reckoning":
            told += results
    return told


def _is_a_result(event: SeenEvent, seat: int) -> bool:
    own = event["kind"] in _OWN_RESULTS and event["seat"] == seat
    return own or event["kind"] in _RESULTS or event.get("move") == "pay"


def _cut_into_contests(events: Sequence[SeenEvent]) -> list[tuple[str, list[SeenEvent]]]:
    """What lies between two contests is a part too, with no name. A move's `amount` is its phase."""
    parts: list[tuple[str, list[SeenEvent]]] = [("", [])]
    for event in events:
        contest, proposes = parts[-1][0], event.get("move", "").startswith("seize")
        if "move" in event:
            contest = "seizure" if proposes else _CONTESTS.get(event["amount"], "")
        elif event["kind"] in ("accused", "confronted", "round_began"):
            contest = "" if event["kind"] == "round_began" else "reckoning"
        if proposes or contest != parts[-1][0]:
            parts.append((contest, []))
        parts[-1][1].append(event)
    return parts


def explain_setting(table: Table, view: View) -> str:
    own, captions = view["seats"][view["seat"]], Captions(view, [])
    held = f"{own['capital']} Capital and {counted(own['votes'], 'vote token')}"
    left = f", with {counted(view['actions_left'], 'action')} left" * (view["phase"] == "action")
    card = captions.card() if view["phase"] in ("strike", "pledge", "vote", "choose") else None
    opening = f"The Dial is at {view['ppm']} ppm, and you hold {held}{left}."
    return " ".join(filter(None, [opening, card, captions.contest()]))
