"""Random numbers for compiled code, whose whole state is one integer that can live in an array."""

import math

import numpy as np
from numpy.typing import NDArray

from passerby.core.jit import jitable

Stream = NDArray[np.uint64]  # of length one


@jitable
def uniform(stream: Stream) -> float:
    """A number from 0 up to 1, by SplitMix64."""
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = stream[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@jitable
def pick(stream: Stream, count: int) -> int:
    """One of the numbers from 0 to `count - 1`, evenly."""
    return int(uniform(stream) * count)


@jitable
def normal_pair(stream: Stream) -> complex:
    """Two independent standard normal numbers, by Marsaglia's polar method."""
    while True:
        x, y = 2 * uniform(stream) - 1, 2 * uniform(stream) - 1
        square = x * x + y * y
        if square > 0 and square < 1:
            return complex(x, y) * math.sqrt(-2 * math.log(square) / square)


@jitable
def wander(stream: Stream, value: complex, kept: float) -> complex:
    """The next value of correlated noise with unit variance, of which this share is kept."""
    return value * kept + normal_pair(stream) * math.sqrt(1 - kept * kept)
