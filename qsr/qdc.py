"""The Qualitative Distance Calculus."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from passerby.qsr.calculi.base import ROUNDING, Calculus, Codes, Frames

# The upper edge of each band in metres, which belongs to the band (Duckworth et al. 2016, section 3.1).
BANDS = {"touch": 1.0, "near": 2.0, "medium": 4.0, "far": 8.0, "ignore": math.inf}


def qdc(bands: Mapping[str, float], name: str = "qdc") -> Calculus:
    """Make a distance calculus with other bands.

    Args:
        bands: each band's name, with its upper edge in metres. The widest band has no end.
        name: the name of the calculus. The default is "qdc".

    Returns:
        The calculus.
    """
    labels = sorted(bands, key=bands.__getitem__)
    return Calculus(name, tuple(labels), _Bands(tuple(bands[label] for label in labels[:-1])))


@dataclass(frozen=True)
class _Bands:
    edges: tuple[float, ...]

    def __call__(self, frames: Frames) -> Codes:
        distance = np.abs(frames.a - frames.b)
        band = np.zeros(distance.shape, dtype=np.int8)
        for edge in self.edges:
            band += distance > edge + ROUNDING
        return band


QDC = qdc(BANDS)
