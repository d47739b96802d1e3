"""Plane geometry for compiled code. A point or a vector is a complex number, and 1j turns it left."""

import math

from passerby.core.jit import jitable


@jitable
def dot(a: complex, b: complex) -> float:
    """The scalar product."""
    return a.real * b.real + a.imag * b.imag


@jitable
def cross(a: complex, b: complex) -> float:
    """Positive when `b` points to the left of `a`."""
    return a.real * b.imag - a.imag * b.real


@jitable
def length(a: complex) -> float:
    """Like `abs`, without its slow care for overflow."""
    return math.sqrt(dot(a, a))


@jitable
def unit(a: complex) -> complex:
    """The direction of `a`, or zero."""
    return a * (1.0 / (length(a) + 1e-30))


@jitable
def capped(a: complex, most: float) -> complex:
    """`a`, shortened to `most` if it is longer."""
    return a if dot(a, a) <= most * most else unit(a) * most


@jitable
def clamp(value: float, low: float, high: float) -> float:
    """The nearest value from `low` to `high`."""
    return low if value < low else high if value > high else value


@jitable
def direction(angle: float) -> complex:
    """The unit vector at this angle."""
    return complex(math.cos(angle), math.sin(angle))


@jitable
def to_segment(point: complex, start: complex, span: complex) -> complex:
    """From `point` to the nearest point of the segment from `start` to `start + span`."""
    return start - point + span * clamp(dot(point - start, span) / dot(span, span), 0.0, 1.0)


@jitable
def crosses(sight: complex, start: complex, span: complex) -> bool:
    """Whether the line from the origin to `sight` meets the segment from `start` to `start + span`."""
    if cross(sight, start) * cross(sight, start + span) > 0:
        return False
    return cross(span, start) * cross(span, start - sight) < 0
