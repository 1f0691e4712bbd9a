"""Fits the table in envs/common_ground/view/guesses.py to the champion's games, and prints it."""

import numpy as np
from scipy.optimize import nnls

from commonground.agents import Lineup, play_games
from commonground.envs.common_ground.constants import CONDUCT
from commonground.envs.registry import find_game

GAME = find_game("common-ground")

seen = []
for options in ({}, {"players": 4}, {"players": 6}, {"unmasking": True}):
    play_games(
        GAME.table(**options),
        Lineup(GAME),
        60,
        101,
        watch=lambda _, turns, __: seen.append(turns.observations[::3].copy()),
    )
observed = GAME.layout.named(np.concatenate(seen))
seats, seated = observed["seats"], observed["seats"]["seated"] > 0
missed = seats["shares"].max(axis=1, keepdims=True) - seats["shares"]
rounds = (9 - observed["rounds_left"].argmax(axis=1))[:, None]
hints = np.stack(np.broadcast_arrays(seats["dirty"], seats["clean"], seats["shares"], missed, rounds), axis=-1)
for name, tallies in zip(CONDUCT, seats["conduct"][seated].T, strict=True):
    tenths = np.round(10 * nnls(hints[seated].astype(float), tallies.astype(float))[0]).astype(int)
    if tenths.any():
        print(f'"{name}": {tuple(tenths.tolist())},')
