"""Episodes: stretches of frames in which the same relations hold."""

from typing import NamedTuple

import numpy as np

from passerby.core.arrays import Ints
from passerby.core.jit import kernel
from passerby.qsr.calculi.base import Codes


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
    found = np.empty((len(Episodes._fields), len(states)), dtype=np.int64)
    count = _compress(states.astype(np.int32, copy=False), offsets, min_frames, found)
    return Episodes(*found[:, :count])


@kernel
def _compress(states: Codes, offsets: Ints, min_frames: int, found: Ints) -> int:
    sequences, kinds, firsts, lasts = found[0], found[1], found[2], found[3]
    count = 0
    for sequence in range(len(offsets) - 1):
        own = states[offsets[sequence] : offsets[sequence + 1]]
        first = 0
        for frame in range(len(own)):
            if frame + 1 < len(own) and own[frame + 1] == own[frame]:
                continue
            if first == 0 or (frame + 1 - first >= min_frames and own[frame] != kinds[count - 1]):
                sequences[count], kinds[count], firsts[count] = sequence, own[frame], first
                count += 1
            lasts[count - 1], first = frame, frame + 1
    return count
