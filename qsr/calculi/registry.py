"""The built-in calculi, by name."""

from passerby.core.errors import lookup
from passerby.qsr.calculi.base import Calculus
from passerby.qsr.calculi.directions import CARDIR, TPCC
from passerby.qsr.calculi.rcc import RA, RCC2, RCC3, RCC4, RCC5, RCC8
from passerby.qsr.qdc import QDC
from passerby.qsr.qtc import MOS, QTC_B, QTC_B_FIXED, QTC_B_HEADING, QTC_BC, QTC_C, QTC_C_FULL

_OF_QTC = (QTC_B, QTC_B_FIXED, QTC_B_HEADING, QTC_C, QTC_C_FULL, QTC_BC)
_BUILT_IN = (QDC, *_OF_QTC, MOS, CARDIR, RCC8, RCC5, RCC4, RCC3, RCC2, RA, TPCC)
CALCULI = {calculus.name: calculus for calculus in _BUILT_IN}


def as_calculus(calculus: Calculus | str) -> Calculus:
    """The calculus itself, or the built-in one of that name."""
    return lookup("calculus", calculus, CALCULI) if isinstance(calculus, str) else calculus
