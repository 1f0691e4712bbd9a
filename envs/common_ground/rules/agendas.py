"""Personal Agendas. Each depends on public facts only; who holds which is the secret."""

from commonground.envs.common_ground import constants as c
from commonground.envs.common_ground.records import Public, Rules, Seat
from commonground.envs.core.kernel import kernel


@kernel
def agenda_gap(rules: Rules, public: Public, number: int, agenda: int) -> int:
    """How many steps the seat is short of the Agenda; 0 if it is met as things stand."""
    seat = public.seats[number]
    if agenda == c.SANCTUARY:
        gap = max(rules.agendas_sanctuary_assets, most_nature_of_others(public, number) + 1) - seat.nature
    elif agenda == c.HEARTLAND:
        gap = rules.agendas_heartland_lead - best_district_lead(public, number)
    elif agenda == c.SMOKESTACK:
        gap = rules.agendas_smokestack_rounds - seat.dirty_income_rounds
    elif agenda == c.UNBROKEN:
        gap = 1 if seat.lost_to_weather else 0
    elif agenda == c.BULWARK:
        gap = rules.agendas_bulwark_assets - most_defended_in_a_district(seat)
    else:
        in_time = 0 < seat.first_seizure_round <= rules.agendas_commons_first_by
        gap = max(rules.agendas_commons_seizures - seat.seizures, 0 if in_time else 1)
    return max(0, gap)


@kernel
def most_nature_of_others(public: Public, number: int) -> int:
    most = 0
    for other in range(public.setup.players):
        if other != number:
            most = max(most, public.seats[other].nature)
    return most


@kernel
def best_district_lead(public: Public, number: int) -> int:
    best = -1000
    for district in range(c.DISTRICT_COUNT):
        rival = 0
        for other in range(public.setup.players):
            if other != number:
                rival = max(rival, public.seats[other].by_district[district])
        best = max(best, public.seats[number].by_district[district] - rival)
    return best


@kernel
def most_defended_in_a_district(seat: Seat) -> int:
    most = 0
    for district in range(c.DISTRICT_COUNT):
        most = max(most, seat.defended_by_district[district])
    return most
