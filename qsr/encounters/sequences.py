"""Encounters as sequences of QTC_C states, as the second paper makes them."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from passerby.core.arrays import Ints, offsets_of, owners, ranges
from passerby.core.errors import InputError
from passerby.qsr.calculi.base import UNDEFINED, Frames
from passerby.qsr.calculi.neighbourhood import legal_transitions
from passerby.qsr.graphlets.episodes import episodes
from passerby.qsr.qtc import QTC_C
from passerby.tracks.paths import Encounters


@dataclass(frozen=True, kw_only=True)
class Smoothing:
    """How the positions of an encounter become QTC_C states.

    Attributes:
        window: seconds that are averaged into a frame. The default is 0.1.
        step: seconds between frames. By default it equals the window, so that windows do not overlap.
        threshold: metres per step below which a movement counts as none. The default is 0.01.
    """

    window: float = 0.1
    step: float | None = None
    threshold: float = 0.01

    def __post_init__(self) -> None:
        if not (self.window >= 0.01 and (self.step is None or self.step >= 0.01) and self.threshold >= 0):
            raise InputError(f"times must be 0.01 s or more, and the threshold 0 or more, in {self}")


def state_sequences(encounters: Encounters, smoothing: Smoothing) -> list[Ints]:
    """Each encounter's states, with the human as k and with equal neighbours collapsed."""
    step = smoothing.step or smoothing.window
    frames = encounters.resample(step, smoothing.window)
    counts = np.maximum(frames.lengths - 1, 0)
    now = ranges(frames.first + 1, counts)
    human, robot = frames.xy.view(np.complex128).T
    tolerance = smoothing.threshold * (frames.t[now] - frames.t[now - 1]) / step  # a step across a gap is longer
    states = QTC_C.relate(Frames(human[now], robot[now], human[now - 1], robot[now - 1], tolerance))
    defined = states != UNDEFINED
    found = episodes(states[defined], offsets_of(np.bincount(owners(counts)[defined], minlength=len(counts))))
    bounds = found.sequence.searchsorted(np.arange(len(encounters) + 1))
    return [found.state[first:end] for first, end in pairwise(bounds)]


def illegal_transitions(sequences: list[Ints]) -> int:
    """How many transitions the conceptual neighbourhood does not allow."""
    legal = legal_transitions(QTC_C)
    return sum(int((~legal[states[:-1], states[1:]]).sum()) for states in sequences)
