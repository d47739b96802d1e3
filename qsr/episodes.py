"""Episodes: stretches of frames in which the same relations hold."""

from typing import NamedTuple

import numpy as np

from passerby.qsr.calculus import Codes
from passerby.tracks.arrays import Ints, changes


class Episodes(NamedTuple):
    """One row for each episode, in order of sequence and then of time."""

    sequence: Ints
    state: Ints
    first: Ints  # frames, counted from the start of the sequence
    last: Ints


def episodes(states: Codes, offsets: Ints, *, min_frames: int = 1) -> Episodes:
    """Compress sequences of states, where sequence `i` is `states[offsets[i]:offsets[i + 1]]`.

    An episode of under `min_frames` merges into the one before it, if there is one.
    """
    opens = np.zeros(len(states) + 1, dtype=bool)
    opens[offsets] = True
    starts = np.flatnonzero(changes(states) | opens[:-1])
    if min_frames > 1:
        starts = starts[(np.diff(starts, append=len(states)) >= min_frames) | opens[starts]]
        starts = starts[changes(states[starts]) | opens[starts]]
    sequence = np.flatnonzero(np.diff(offsets))[np.cumsum(opens[starts]) - 1]
    ends = np.append(starts[1:], len(states))[: len(starts)]
    origin = offsets[sequence]
    return Episodes(sequence, states[starts].astype(np.int64), starts - origin, ends - 1 - origin)
