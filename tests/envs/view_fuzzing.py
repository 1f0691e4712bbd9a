"""Damages views at random. Each is refused with a field named, or is a position that the engine can play on.

For a longer run, with and without NUMBA_DISABLE_JIT=1: python -m tests.envs.view_fuzzing GAME COUNT [SEED]
"""

import json
import random
import re
import sys

import numpy as np
from pydantic_core import from_json

from commonground.agents.bot import Turns
from commonground.agents.loading import load_bot
from commonground.agents.rollout import Rollout
from commonground.envs.core.errors import InputError
from commonground.envs.core.records import MAX_SEATS, NOBODY
from commonground.envs.core.states import Games
from commonground.envs.registry import find_game
from tests.agents.serving.positions import sparse

ODDITIES = [
    None,
    True,
    -1,
    0,
    1,
    2,
    5,
    6,
    7,
    13,
    127,
    128,
    2**15,
    2**31,
    2**70,
    0.5,
    float("nan"),
    "",
    "bank",
    [],
    {},
]
SPLINTERS = [
    *(bytes([byte]) for byte in b'[]{}:,"\\-01 \n\0\xff'),
    *(b"", b".0", b"e1", b"null", b"true", b"9" * 30, b'"seat": 0, ', b"0, " * 2000, b"[" * 99),
]
_MOVES_ON = 12


def _places(value, path=()):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key, (*path, key)
            yield from _places(value[key], (*path, key))


def _kind(path):
    return tuple(step for step in path if isinstance(step, str))


def damaged(views, luck):
    """Mostly with what the same field holds in another view, which only the consistency checks can catch."""
    view, donor = (json.loads(json.dumps(luck.choice(views))) for _ in range(2))
    if luck.random() < 0.7:
        view = sparse(view)
        del view["legal"]
    spares = {}
    for holder, key, path in _places(donor):
        spares.setdefault((_kind(path), len(path)), []).append(holder[key])
    for _ in range(luck.choice([1, 1, 2, 3])):
        places = list(_places(view))
        holder, key, path = luck.choices(
            places, [0.03 if "rules" in at else 3 / len(at) ** 2 for *_, at in places]
        )[0]
        how = luck.random()
        if how < 0.45:
            holder[key] = json.loads(json.dumps(luck.choice(spares.get((_kind(path), len(path)), ODDITIES))))
        elif how < 0.65 and type(holder[key]) is int:
            holder[key] += luck.choice([-2, -1, 1, 2])
        elif how < 0.75 and isinstance(holder[key], list):
            holder[key] = holder[key] * luck.choice([2, 30])
        elif how < 0.85:
            del holder[key]
        else:
            holder[key] = json.loads(json.dumps(luck.choice(ODDITIES)))
    return view


def play_on(position, bots, seed):
    table, seats, seeds = position.table, np.array([position.seat]), np.array([seed], np.uint64)
    turns = Turns.at(position, seeds)
    again = table.game.read_view(turns.view(0))
    assert np.array_equal(Turns.at(again, seeds).observations, turns.observations)
    assert turns.masks.any() == (position.public["to_act"][0] == position.seat)
    if not turns.masks.any():
        return
    games = Games.imagined(table, position.public, position.private, seats, np.array([NOBODY]), seeds)
    rollout = Rollout(games, bots, np.arange(MAX_SEATS)[None] % len(bots), seeds)
    for _ in range(_MOVES_ON):
        rollout.step()
    rollout.raise_any_failure()


def fuzz(name, views, count, seed=0):
    """Returns how many were accepted."""
    game, luck, accepted = find_game(name), random.Random(seed), 0
    bots = [load_bot(game, "random"), load_bot(game, "counter" if name == "tragedy" else "cooperator")]
    for number in range(count):
        view = damaged(views, luck)
        try:
            position = game.read_view(view)
        except InputError as error:
            field = re.match(r"view: (\w+)", str(error))
            if not field or field[1] not in views[0]:
                raise AssertionError(f"no field is named in: {error}") from None
            continue
        play_on(position, bots, number)
        accepted += 1
    return accepted


def fuzz_text(name, views, count, seed=0):
    """Damages the JSON itself. What the kernels accept, the libraries must accept too. Returns how many."""
    game, luck, accepted = find_game(name), random.Random(seed), 0
    for _ in range(count):
        text = json.dumps(luck.choice(views)).encode()
        start = text.index(b'"seat"') * (luck.random() < 0.95)  # A damaged ruleset is slow to refuse.
        marks = re.compile(rb'[][{}:,"0-9]').finditer(text, start)
        at = luck.choice([found.start() for found in marks]) + luck.choice([0, 1])
        text = text[:at] + luck.choice(SPLINTERS) + text[at + luck.choice([0, 0, 1, 2, len(text)]) :]
        if (position := game.read_json(text)) is not None:
            view = game.require("view_model").model_validate(parsed := from_json(text))
            again = game.read_view(parsed)
            assert (position.public.tobytes(), position.seat) == (again.public.tobytes(), view.seat), text
            accepted += 1
    return accepted


if __name__ == "__main__":
    from tests.agents.serving.positions import sample_views

    name, *numbers = sys.argv[1:]
    print(fuzz(name, sample_views(name), *map(int, numbers)))
