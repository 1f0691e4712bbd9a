"""Reads a view into the records for an exported graph: `view_reading.py` without its checks.

A field that has one name in the view and in the record needs no line here.
"""

import numpy as np

from commonground.agents.export.inputs import copy_namesakes, counts
from commonground.agents.export.places import place_of
from commonground.agents.export.position import Reader, TracedPosition
from commonground.agents.export.scalars import least, where
from commonground.envs.core.records import MAX_SEATS
from commonground.envs.tragedy import constants as c
from commonground.envs.tragedy.dealing import lay_the_table


def _read(position: TracedPosition) -> None:
    view, public = position.view, position.public
    piles = np.zeros((MAX_SEATS, len(c.PILES), c.NUMBERS), object)
    for number, seat in enumerate(view.seats):
        for pile, name in enumerate(c.PILES):
            cards = list(getattr(seat, name))
            cards += getattr(view.dummy, name) if number == c.DUMMY and pile != c.PRIVATE else []
            for card, count in enumerate(counts(cards, c.NUMBERS)):
                piles[number, pile, card] = least(count, public.setup.deck[card])
    position.run(lay_the_table, (position.rules,), (public,), place_of(piles))

    copy_namesakes(view, public)
    copy_namesakes(view, position.private)
    public.round_number = view.round(1)
    kept = sum(public.seats[number].cows[c.COMMON] for number in range(MAX_SEATS))
    public.common_cows = where(public.setup.round_limit, 0, kept)
    for number, seat in enumerate(view.seats):
        copy_namesakes(seat, public.seats[number], but=["score"])
        for index, name in enumerate(c.CONDUCT):
            public.seats[number].conduct[index] = getattr(seat.conduct, name)(0)


READER = Reader(_read)
