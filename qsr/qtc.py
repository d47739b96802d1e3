"""Calculi of motion: the Qualitative Trajectory Calculus, with `a` as k and `b` as l (Dondrup et al. 2014), and MOS.

Each object's step is measured against the line to the other object at the earlier frame.
"""

from collections.abc import Callable
from functools import cached_property, partial
from itertools import product

import numpy as np

from passerby.core.arrays import Floats, Points
from passerby.qsr.calculi.base import ROUNDING, UNDEFINED, Calculus, Codes, Frames

SYMBOLS = "-0+"
HEADING_ANGLE = np.radians(50)  # from the line, within which a step heads along it; see benchmarks/tuning/behaviours.py


class _Symbols:
    """The six symbols of each frame, as positions in `SYMBOLS`; only those asked for are computed."""

    def __init__(self, frames: Frames) -> None:
        self.frames = frames
        self.line = np.conj(frames.b_before - frames.a_before)
        self.distance = np.abs(self.line)
        # Steps stay multiplied by the distance, which spares a division that may be by zero.
        self.tolerance = (frames.tolerance + ROUNDING) * self.distance

    @cached_property
    def k(self) -> Points:
        """k's step, whose real part is towards l and whose imaginary part is to k's left."""
        return (self.frames.a - self.frames.a_before) * self.line

    @cached_property
    def l(self) -> Points:  # noqa: E743
        """The same for l."""
        return (self.frames.b_before - self.frames.b) * self.line

    def q1(self) -> Codes:
        """k moves towards l (-) or away (+)."""
        return self._minus_if_positive(self.k.real)

    def heading(self) -> Codes:
        """k heads for l (-) or straight away (+). It is `q1`, but 0 for a step that mostly goes past l."""
        return self._minus_if_positive(self.k.real * (np.abs(self.k.real) > np.cos(HEADING_ANGLE) * np.abs(self.k)))

    def q2(self) -> Codes:
        """l moves towards k (-) or away (+)."""
        return self._minus_if_positive(self.l.real)

    def q3(self) -> Codes:
        """k is slower than l (-) or faster (+)."""
        return self._minus_if_positive(np.abs(self.l) - np.abs(self.k))

    def q4(self) -> Codes:
        """k moves to the left of the line to l (-) or to its right (+)."""
        return self._minus_if_positive(self.k.imag)

    def q5(self) -> Codes:
        """l moves to the left of the line to k (-) or to its right (+)."""
        return self._minus_if_positive(self.l.imag)

    def q6(self) -> Codes:
        """k's angle to its line is the smaller (-) or the larger (+); 0 if either stands still.

        The difference is measured as an arc of the shorter step, so that the tolerance applies.
        """
        shorter = np.minimum(np.abs(self.k), np.abs(self.l))
        arc = (np.abs(np.angle(self.l)) - np.abs(np.angle(self.k))) * shorter
        return self._minus_if_positive(arc * (shorter > self.tolerance))

    def _minus_if_positive(self, value: Floats) -> Codes:
        symbol: Codes = (value < -self.tolerance).view(np.int8) + (value <= self.tolerance).view(np.int8)
        return symbol


def _state(parts: tuple[Callable[[_Symbols], Codes], ...], frames: Frames) -> Codes:
    symbols = _Symbols(frames)
    state: Codes = parts[0](symbols).astype(np.int16)
    for part in parts[1:]:
        state = state * 3 + part(symbols)
    return np.where(symbols.distance > ROUNDING, state, UNDEFINED)


def _qtc(name: str, *parts: Callable[[_Symbols], Codes]) -> Calculus:
    labels = tuple("".join(state) for state in product(SYMBOLS, repeat=len(parts)))
    return Calculus(name, labels, partial(_state, parts), of_motion=True)


_S = _Symbols
QTC_B = _qtc("qtc_b", _S.q1, _S.q2)  # QTC_B11
QTC_B_FIXED = _qtc("qtc_b_fixed", _S.q1)  # against a fixed object, whose own symbol is always 0
QTC_B_HEADING = _qtc("qtc_b_heading", _S.heading)
QTC_C = _qtc("qtc_c", _S.q1, _S.q2, _S.q4, _S.q5)
QTC_C_FULL = _qtc("qtc_c_full", _S.q1, _S.q2, _S.q3, _S.q4, _S.q5, _S.q6)


def qtc_bc(distance: float = 1.22) -> Calculus:
    """Make the calculus that is QTC_C where two objects are close, and QTC_B where they are further apart.

    Args:
        distance: the metres within which they are close. The default is QSRlib's 1.22.

    Returns:
        The calculus.
    """
    return Calculus("qtc_bc", QTC_B.labels + QTC_C.labels, partial(_b_or_c, distance), of_motion=True)


def _b_or_c(distance: float, frames: Frames) -> Codes:
    state = QTC_C.relate(frames)
    close = (np.abs(frames.a - frames.b) <= distance + ROUNDING) & (state != UNDEFINED)
    return np.where(close, state + len(QTC_B.labels), state // len(QTC_B.labels))  # -1 // 9 is still -1


def _moving(frames: Frames) -> Codes:
    return (np.abs(frames.a - frames.a_before) > frames.tolerance + ROUNDING).view(np.int8)


QTC_BC = qtc_bc()
MOS = Calculus("mos", ("s", "m"), _moving, of_motion=True, objects=1)  # stationary, or moving
