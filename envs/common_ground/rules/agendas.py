"""Personal Agendas. Each depends on public facts only; who holds which is the secret."""

from commonground.envs.common_ground.records import Public, Rules
from commonground.envs.common_ground.rules.quantities import gap_to
from commonground.envs.core.kernel import inlined


@inlined
def agenda_gap(rules: Rules, public: Public, number: int, agenda: int) -> int:
    """How many steps the seat is short of the Agenda; 0 if it is met as things stand."""
    return gap_to(rules, public, number, rules.agendas[agenda].goals)
