"""The built-in calculi, by name."""

from passerby.qsr.calculus import Calculus
from passerby.qsr.qdc import QDC
from passerby.qsr.qtc import QTC_B, QTC_B_FIXED, QTC_C, QTC_C_FULL
from passerby.tracks.errors import lookup

CALCULI = {calculus.name: calculus for calculus in (QDC, QTC_B, QTC_B_FIXED, QTC_C, QTC_C_FULL)}


def as_calculus(calculus: Calculus | str) -> Calculus:
    """The calculus itself, or the built-in one of that name."""
    return lookup("calculus", calculus, CALCULI) if isinstance(calculus, str) else calculus
