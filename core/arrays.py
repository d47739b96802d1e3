"""Array types, and the few idioms for ragged arrays: flat rows, cut by `offsets`."""

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.complex128]  # x + iy, in metres
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


def offsets_of(lengths: Ints) -> Ints:
    """Where each run starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, dtype=np.int64)
    lengths.cumsum(out=offsets[1:])
    return offsets


def owners(lengths: Ints) -> Ints:
    """For each row, the number of its run."""
    return np.arange(len(lengths)).repeat(lengths)


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`arange(start, start + length)` for each pair, joined."""
    offsets = offsets_of(lengths)
    rows: Ints = np.arange(offsets[-1]) + (starts - offsets[:-1]).repeat(lengths)
    return rows


def changes(*columns: NDArray[np.generic]) -> Bools:
    """True at the first row, and wherever a column differs from the row before."""
    changed = np.zeros(len(columns[0]), dtype=bool)
    changed[:1] = True
    for column in columns:
        changed[1:] |= column[1:] != column[:-1]
    return changed


def norm(vectors: Floats) -> Floats:
    """The lengths of the (x, y) vectors along the last axis."""
    lengths: Floats = np.sqrt(vectors[..., 0] ** 2 + vectors[..., 1] ** 2)
    return lengths


def points(xy: Floats) -> Points:
    """Rows of x, y as complex numbers, so that lengths and rotations are single operations."""
    return np.ascontiguousarray(xy, dtype=np.float64).view(np.complex128)[..., 0]
