"""Calculi of upright boxes: the Region Connection Calculus and the Rectangle Algebra. Labels are QSRlib's.

Edges within the tolerance of each other count as being in one place.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from passerby.core.arrays import Floats
from passerby.qsr.calculi.base import ROUNDING, Calculus, Codes, Frames

_RCC8 = ("dc", "ec", "po", "eq", "tpp", "ntpp", "tppi", "ntppi")
_ALLEN = ("<", "m", "o", "fi", "di", "s", "=", "si", "d", "f", "oi", "mi", ">")  # in the order of `allen.ORDER`


def _axes(frames: Frames) -> Iterator[tuple[Floats, Floats, Floats]]:
    """For x and then y: a's centre less b's, the sum of their half sizes, and b's half size less a's."""
    offset = frames.a - frames.b
    both, spare = np.add(frames.b_size, frames.a_size) * 0.5, np.subtract(frames.b_size, frames.a_size) * 0.5
    yield offset.real, both.real, spare.real
    yield offset.imag, both.imag, spare.imag


def _connection(frames: Frames) -> Codes:
    slack = frames.tolerance + ROUNDING
    (dx, x_both, x_spare), (dy, y_both, y_spare) = ((np.abs(d), both, spare) for d, both, spare in _axes(frames))
    gap = np.maximum(dx - x_both, dy - y_both)
    a_inside = np.minimum(x_spare - dx, y_spare - dy)  # the least margin between a and the edges of b around it
    b_inside = -np.maximum(x_spare + dx, y_spare + dy)
    first_that_holds = {
        "dc": gap > slack,
        "eq": np.minimum(a_inside, b_inside) >= -slack,
        "ntpp": a_inside > slack,
        "tpp": a_inside >= -slack,
        "ntppi": b_inside > slack,
        "tppi": b_inside >= -slack,
        "ec": gap >= -slack,
    }
    codes = [np.int8(_RCC8.index(label)) for label in first_that_holds]
    return np.select(list(first_that_holds.values()), codes, _RCC8.index("po"))


def _coarser(name: str, merged: str) -> Calculus:
    """RCC8 with its relations, in their order, renamed to the words of `merged`."""
    labels = tuple(dict.fromkeys(merged.split()))
    return Calculus(name, labels, _Renamed(tuple(map(labels.index, merged.split()))), of_boxes=True)


@dataclass(frozen=True)
class _Renamed:
    codes: tuple[int, ...]  # for each relation of RCC8

    def __call__(self, frames: Frames) -> Codes:
        return np.array(self.codes, dtype=np.int8).take(_connection(frames))


def _rectangles(frames: Frames) -> Codes:
    slack = frames.tolerance + ROUNDING

    def sign(length: Floats) -> Codes:
        signs: Codes = (length > slack).view(np.int8) - (length < -slack).view(np.int8)
        return signs

    def allen(offset: Floats, both: Floats, spare: Floats) -> Codes:
        """Counted from `=`, so that the converse is the negative."""
        overlapping, gap = 3 * sign(offset + spare) + sign(offset - spare), sign(np.abs(offset) - both)
        return np.where((gap < 0) | (overlapping == 0), overlapping, (5 + gap) * np.sign(offset).astype(np.int8))

    x, y = (allen(*axis).astype(np.int16) + _ALLEN.index("=") for axis in _axes(frames))
    return x * len(_ALLEN) + y


RCC8 = Calculus("rcc8", _RCC8, _connection, of_boxes=True)
RCC5 = _coarser("rcc5", "dr dr po eq pp pp ppi ppi")
RCC4 = _coarser("rcc4", "dc po po pp pp pp ppi ppi")
RCC3 = _coarser("rcc3", "dc po po o o o o o")
RCC2 = _coarser("rcc2", "dc c c c c c c c")
RA = Calculus("ra", tuple(map(",".join, product(_ALLEN, repeat=2))), _rectangles, of_boxes=True)
