"""Random streams that live inside a game's state (SplitMix64), and the seeds that start them."""

import operator
import secrets

import numpy as np

from commonground.envs.core.errors import InputError
from commonground.envs.core.kernel import kernel
from commonground.envs.core.records import Array

MAX_SEED = 2**64 - 1
_STEP = np.uint64(0x9E3779B97F4A7C15)


@kernel
def scramble(value: np.uint64) -> np.uint64:
    # The ufuncs wrap silently, where the operators would warn without the JIT.
    value = np.multiply(value ^ (value >> np.uint64(30)), np.uint64(0xBF58476D1CE4E5B9))
    value = np.multiply(value ^ (value >> np.uint64(27)), np.uint64(0x94D049BB133111EB))
    return value ^ (value >> np.uint64(31))


@kernel
def seed_streams(streams: Array, seed: np.uint64) -> None:
    """Start each stream at its own place, so that drawing from one never moves another."""
    start = scramble(np.uint64(seed))
    for stream in range(len(streams)):
        start = np.add(start, _STEP)
        streams[stream] = scramble(start)


@kernel
def uniform(streams: Array, stream: int) -> float:
    """The stream's next number in [0, 1)."""
    streams[stream] = np.add(streams[stream], _STEP)
    return float(scramble(streams[stream]) >> np.uint64(11)) * 2.0**-53


@kernel
def below(streams: Array, stream: int, bound: int) -> int:
    """The stream's next whole number in [0, bound)."""
    return int(uniform(streams, stream) * bound)


def scrambled(seeds: Array, purpose: str) -> Array:
    """For each uint64 seed, another that is unrelated to it and to those of other purposes."""
    result = seeds ^ np.uint64(derived_seed(0, purpose))
    _scramble_each(result.reshape(-1))
    return result


@kernel
def _scramble_each(values: Array) -> None:
    for index in range(len(values)):
        values[index] = scramble(values[index])


def checked_seed(seed: int | None) -> int:
    """The seed as a Python int, or a fresh one for None."""
    if seed is None:
        return secrets.randbits(32)
    if not isinstance(seed, int | np.integer) or not 0 <= seed <= MAX_SEED:
        raise InputError(f"A seed is a whole number from 0 to 2**64 - 1, not {seed!r}.")
    return operator.index(seed)


def derived_seed(seed: int, *purpose: int | str) -> int:
    """An unrelated seed for one purpose. It has 52 bits, so JSON readers in any language keep it exact."""
    words = [int.from_bytes(part.encode()) if isinstance(part, str) else part for part in purpose]
    sequence = np.random.SeedSequence(checked_seed(seed), spawn_key=words)
    return int(sequence.generate_state(1, np.uint64)[0]) >> 12


def bots_seed(seed: int | None) -> int | None:
    """For bots that sit at games dealt from `seed`, which they must not be handed."""
    return None if seed is None else derived_seed(seed, "bots")


def game_seeds(seed: int, count: int, first: int = 0) -> Array:
    """Seeds of games `first`, `first + 1`, ... of a series; all differ. `env.reset` takes any of them."""
    return np.arange(first, first + count, dtype=np.uint64) + np.uint64(derived_seed(seed, "games"))
