"""The repulsion of the social force model (Helbing and Molnar, 1995), for people and for robots."""

import math

from passerby.core.geometry import dot, length, unit
from passerby.core.jit import inline

_THINNEST = 0.05  # m; the force has no limit as the ellipse becomes a line, on an exact collision course


@inline
def repulsion(offset: complex, motion: complex, radius: float, decay: float) -> complex:
    """The push from one neighbour, by the second elliptical specification of Johansson, Helbing and Shukla (2007).

    Args:
        offset: From the neighbour to the one who is pushed (m).
        motion: How far the neighbour moves, relative to them, in the time that they look ahead (m).
        radius: The distance between centres at which the push has size 1 (m).
        decay: The distance over which it falls by a factor of e (m).

    Returns:
        The push, to be multiplied by the model's strength.
    """
    major = length(offset) + length(offset - motion)
    minor = max(0.5 * math.sqrt(max(major * major - dot(motion, motion), 0.0)), _THINNEST)
    return (unit(offset) + unit(offset - motion)) * (math.exp((radius - minor) / decay) * major / (4 * minor))


@inline
def attention(offset: complex, heading: complex, behind: float) -> float:
    """The weight of a neighbour at `-offset`: 1 straight along the unit `heading`, falling to `behind` at the back."""
    return behind + (1 - behind) * 0.5 * (1 - dot(heading, unit(offset)))
