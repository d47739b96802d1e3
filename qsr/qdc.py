"""The Qualitative Distance Calculus."""

import math
from collections.abc import Mapping

import numpy as np

from passerby.qsr.calculus import ROUNDING, Calculus, Codes, Frames

# The upper edge of each band in metres, which belongs to the band (Duckworth et al. 2016, section 3.1).
BANDS = {"touch": 1.0, "near": 2.0, "medium": 4.0, "far": 8.0, "ignore": math.inf}


def qdc(bands: Mapping[str, float], name: str = "qdc") -> Calculus:
    """The calculus with these bands, each named with its upper edge. The widest has no end."""
    labels = sorted(bands, key=bands.__getitem__)

    def relate(frames: Frames) -> Codes:
        distance = np.abs(frames.a - frames.b)
        band = np.zeros(distance.shape, dtype=np.int8)
        for label in labels[:-1]:
            band += distance > bands[label] + ROUNDING
        return band

    return Calculus(name, tuple(labels), relate)


QDC = qdc(BANDS)
