"""Calculi of direction: by the compass, and from one point through another (TPCC). Labels are QSRlib's."""

import numpy as np

from passerby.qsr.calculi.base import ROUNDING, UNDEFINED, Calculus, Codes, Frames

_COMPASS = ("e", "ne", "n", "nw", "w", "sw", "s", "se")  # anticlockwise from +x
_SECTORS = ("lb", "bl", "fl", "lf", "rf", "fr", "br", "rb")  # anticlockwise from straight on, which is "back"
_STRAIGHT = ("sb", "sl", "sf", "sr")
_TPCC = tuple(reach + way for reach in "cd" for way in _SECTORS + _STRAIGHT)
_EIGHTH = np.pi / 4


def _cardinal(frames: Frames) -> Codes:
    """Where a lies, seen from b."""
    offset = frames.a - frames.b
    sector = np.rint(np.angle(offset) / _EIGHTH).astype(np.int8) & 7
    return np.where(np.abs(offset) > frames.tolerance + ROUNDING, sector, len(_COMPASS))


def _ternary(frames: Frames) -> Codes:
    """Where the referent c lies, from the relatum b, for someone who looks at b from the origin a."""
    sight, onwards, slack = frames.b - frames.a, frames.c - frames.b, frames.tolerance + ROUNDING
    base, reach = np.abs(sight), np.abs(onwards)
    turn = onwards * sight.conj()
    eighths = np.angle(turn) / _EIGHTH
    doubt = ROUNDING / np.minimum(base, reach).clip(ROUNDING)
    sector = np.floor(eighths + doubt).astype(np.int8) & 7  # a diagonal belongs to the sector that it begins
    straight = np.minimum(np.abs(turn.real), np.abs(turn.imag)) <= slack * base
    way = np.where(straight, len(_SECTORS) + ((sector + 1) >> 1 & 3), sector)
    code = way + (reach > base + slack).view(np.int8) * (len(_TPCC) // 2)
    return np.where(reach <= slack, len(_TPCC), np.where(base > slack, code, UNDEFINED))


CARDIR = Calculus("cardir", (*_COMPASS, "eq"), _cardinal)
TPCC = Calculus("tpcc", (*_TPCC, "sam"), _ternary, objects=3)
