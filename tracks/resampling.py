"""Paths at a steady rate, each pose the mean over a window. See `Paths.resample`."""

import numpy as np

from passerby.core.arrays import Floats, Ints
from passerby.core.jit import jitable, kernel
from passerby.tracks.paths import MAX_GAP

_SLACK = 1e-6  # s; above the rounding of a Unix time in float64


def resample(offsets: Ints, t: Floats, xy: Floats, step: float, window: float) -> tuple[Ints, Floats, Floats]:
    """The new offsets, times and coordinates."""
    t, xy = np.ascontiguousarray(t, np.float64), np.ascontiguousarray(xy, np.float64)
    found, arguments = np.zeros_like(offsets), (offsets, t, xy, float(step), float(window))
    _frames(*arguments, found, np.empty(0), np.empty((0, 0)))
    times, means = np.empty(found[-1]), np.empty((found[-1], xy.shape[1]))
    _frames(*arguments, found, times, means)
    return found, times, means


@kernel
def _frames(
    offsets: Ints, t: Floats, xy: Floats, step: float, window: float, found: Ints, times: Floats, means: Floats
) -> None:
    """Count each path's frames into `found`; and compute them, if `times` and `means` have room."""
    frame = 0
    for path in range(len(offsets) - 1):
        first = offsets[path]
        for last in range(offsets[path], offsets[path + 1]):
            if last + 1 < offsets[path + 1] and t[last + 1] - t[last] <= MAX_GAP:
                continue
            count = max(int(np.floor((t[last] - t[first] - window + _SLACK) / step)) + 1, 0)
            row = first
            for n in range(count if len(times) else 0):
                while row + 1 < last and t[row + 1] - t[first] <= n * step:
                    row += 1
                times[frame + n] = t[first] + (n * step + window / 2)
                _mean(t, xy, row, last, n * step - (t[row] - t[first]), window, means[frame + n])
            frame, first = frame + count, last + 1
        found[path + 1] = frame


@jitable
def _mean(t: Floats, xy: Floats, row: int, last: int, opens: float, window: float, mean: Floats) -> None:
    """Average the line through the poses, over a window that `opens` so long after the pose `row`."""
    for axis in range(len(mean)):
        mean[axis] = xy[row, axis]
    for piece in range(row, last):
        start, end = t[piece] - t[row], t[piece + 1] - t[row]
        low, high = max(start, opens), min(end, opens + window)
        if high <= low:
            break
        along, share = (0.5 * (low + high) - start) / (end - start), (high - low) / window
        for axis in range(len(mean)):
            middle = xy[piece, axis] - xy[row, axis] + along * (xy[piece + 1, axis] - xy[piece, axis])
            mean[axis] += share * middle
