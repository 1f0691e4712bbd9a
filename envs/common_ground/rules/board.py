"""Tiles and tokens on the table. Every change of them goes through here, which keeps the totals right."""

from commonground.envs.common_ground.constants import BANK, BARON, CLEAN, DIRTY, NATURE
from commonground.envs.common_ground.records import Public, Rules, Seat
from commonground.envs.core.kernel import kernel


@kernel
def add_tiles(rules: Rules, public: Public, owner: int, asset: int, district: int, count: int) -> None:
    seat, tile = public.seats[owner], rules.assets[asset]
    seat.tiles[asset, district] += count
    seat.by_asset[asset] += count
    seat.by_district[district] += count
    seat.asset_income += count * tile.income
    seat.asset_legacy += count * tile.legacy
    if tile.kind == NATURE:
        seat.nature += count
    if tile.heat == DIRTY:
        seat.dirty += count
        public.net_heat += count
    elif tile.heat == CLEAN:
        seat.clean += count
        if owner != BANK:
            public.net_heat -= count


@kernel
def add_defences(seat: Seat, asset: int, district: int, count: int) -> None:
    seat.defended[asset, district] += count
    seat.defended_by_district[district] += count


@kernel
def undefended(seat: Seat, asset: int, district: int) -> int:
    return int(seat.tiles[asset, district]) - int(seat.defended[asset, district])


@kernel
def take_tile(rules: Rules, public: Public, owner: int, asset: int, district: int) -> None:
    """Lift one tile off the board, an undefended one first. A defence ends with the ownership."""
    if undefended(public.seats[owner], asset, district) == 0:
        add_defences(public.seats[owner], asset, district, -1)
    add_tiles(rules, public, owner, asset, district, -1)


@kernel
def place_from_supply(rules: Rules, public: Public, owner: int, asset: int, district: int) -> None:
    public.supply[asset] -= 1
    add_tiles(rules, public, owner, asset, district, 1)


@kernel
def return_to_supply(rules: Rules, public: Public, owner: int, asset: int, district: int) -> None:
    take_tile(rules, public, owner, asset, district)
    public.supply[asset] += 1


@kernel
def add_community_asset(public: Public, asset: int, district: int, seized_in: int, seizers: int) -> None:
    held = public.community[public.community_count]
    held.asset = asset
    held.district = district
    held.seized_in = seized_in
    held.seizers = seizers
    public.community_count += 1


@kernel
def recount_community(rules: Rules, public: Public) -> None:
    """Each seat's shares in Community assets, and the Legacy that they would award now."""
    for number in range(public.setup.players):
        seat = public.seats[number]
        seat.shares = 0
        seat.community_legacy = 0
        for index in range(public.community_count):
            held = public.community[index]
            if has_bit(held.seizers, number):
                mature = public.rounds_done - held.seized_in >= rules.collective_full_rounds
                full = abs(rules.assets[held.asset].legacy)
                seat.shares += 1
                seat.community_legacy += full if mature else rules.collective_early_legacy


@kernel
def has_bit(bits: int, index: int) -> bool:
    return (int(bits) >> int(index)) & 1 == 1


@kernel
def charge(seat: Seat, amount: int) -> int:
    """A forced payment takes what the seat has. Returns what was paid."""
    paid = min(amount, seat.capital)
    seat.capital -= paid
    return paid


@kernel
def tally(seat: Seat, conduct: int, count: int) -> None:
    seat.conduct[conduct] = min(127, int(seat.conduct[conduct]) + int(count))


@kernel
def legacy_so_far(seat: Seat) -> int:
    """Without the Agenda's and the Baron's points, which are secret."""
    return seat.asset_legacy + seat.community_legacy + seat.awards


@kernel
def is_unmasked(public: Public, number: int) -> bool:
    """Whether this seat is a Baron whose game the `unmasking` variant has ended."""
    seat = public.seats[number]
    return public.setup.unmasking and seat.revealed and seat.known_role == BARON
