"""Common Ground in plain words."""

from commonground.agents.games.common_ground.guide.asking import DEBATE, ROUTINE, plan
from commonground.agents.games.common_ground.guide.briefing import brief, explain_odds
from commonground.agents.games.common_ground.guide.ending import explain_ending
from commonground.agents.games.common_ground.guide.moves import explain_card, explain_modifiers, explain_move
from commonground.agents.games.common_ground.guide.reasons import explain_reasons, explain_suspicion
from commonground.agents.games.common_ground.guide.rules import explain_goal, explain_rules
from commonground.agents.games.common_ground.guide.standing import (
    explain_outcome,
    explain_progress,
    explain_setting,
)
from commonground.agents.games.common_ground.guide.votes import losing_moves
from commonground.agents.games.common_ground.of_skill import OfSkill
from commonground.agents.guide import Guide
from commonground.agents.memory import SeenEvent

BOTS = {
    "cooperator": "They put the world first. As the Baron, one turns on you late.",
    "free_rider": "They chase Legacy, and leave the Dial to you.",
    "overt": "They put the world first. As the Baron, one pollutes from the start.",
    "paranoid": "They put the world first, and accuse someone at every Reckoning.",
}
GROUPS = {
    "family": "They mostly want the table to win, and are new to the game.",
    "hobby": "Some want the table to win and some the title. Their skill varies.",
    "expert": "All are experts, with the table's ambition.",
    "cutthroat": "They play well, and each wants above all to be champion.",
}
SKILLS = {
    "first_game": "They see little beyond this round, and often slip.",
    "beginner": "They look a little way ahead.",
    "casual": "They know the game, and sometimes slip.",
    "regular": "They play well, with few slips.",
    "expert": "The best that the bot can play.",
}


def is_routine(event: SeenEvent) -> bool:
    """The table shows what these add up to."""
    return (
        event.get("kind") in ("income_paid", "repaired", "card_paid", "matured", "price_changed")
        or event.get("move") == "fundraise"
    )


GUIDE = Guide(
    explain_rules,
    explain_move,
    explain_ending,
    explain_card,
    BOTS,
    explain_goal,
    ("pledge", "suspect"),
    is_routine,
    ("dealt", "round_began", "accused", "revealed", "paid_off"),
    explain_modifiers,
    odds=explain_odds,
    briefing=brief,
    plan=plan,
    routine=ROUTINE,
    debate=DEBATE,
    losing=losing_moves,
    progress=explain_progress,
    outcome=explain_outcome,
    setting=explain_setting,
    reasons=explain_reasons,
    suspicion=explain_suspicion,
    groups=GROUPS,
    skills=SKILLS,
    at_skill=OfSkill,
)
