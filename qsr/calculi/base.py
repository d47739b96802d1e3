"""What a calculus is: a list of relations, and a function that says which one holds in each frame."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from passerby.core.arrays import Floats, Points, points
from passerby.core.errors import InputError

Codes = NDArray[np.signedinteger[Any]]

UNDEFINED = -1  # the code where no relation holds, such as the direction between coincident points
ROUNDING = 1e-7  # m; a smaller difference is arithmetic, not motion. At 10,000 km, float64 has steps of 2e-9 m


class Frames(NamedTuple):
    """Objects in many frames, and one frame earlier. The arrays broadcast against each other."""

    a: Points
    b: Points
    a_before: Points
    b_before: Points
    tolerance: float | Floats = 0.0  # m; a smaller step, or a smaller gap, counts as none
    a_size: complex | Points = 0j  # a box's extent along x + i times that along y; the position is its centre
    b_size: complex | Points = 0j
    c: complex | Points = 0j  # the third object, for a calculus of three


@dataclass(frozen=True)
class Calculus:
    """`relate` gives, for each frame, a position in `labels` or `UNDEFINED`."""

    name: str
    labels: tuple[str, ...]
    relate: Callable[[Frames], Codes]
    of_motion: bool = False  # needs the frame before, so the first frame has no relation
    of_boxes: bool = False  # needs the sizes
    objects: Literal[1, 2, 3] = 2  # a alone; a and b; or a, b and c

    @property
    def all_labels(self) -> tuple[str, ...]:
        """The labels, and then the one that `UNDEFINED` indexes."""
        return (*self.labels, "undefined")

    def codes(self, frames: Frames) -> Codes:
        """What `relate` gives, checked, since a code out of range would silently become another relation."""
        codes: Codes = np.asarray(self.relate(frames))
        if codes.dtype.kind in "bu":
            codes = codes.astype(np.int64)
        if codes.dtype.kind != "i" or (codes.size and not UNDEFINED <= codes.min() <= codes.max() < len(self.labels)):
            raise InputError(f"the calculus {self.name} must give whole numbers from -1 to {len(self.labels) - 1}")
        return codes

    def between(self, a: Any, b: Any = None, c: Any = None, *, tolerance: float = 0.0) -> list[str]:
        """The relation in each frame between as many paths as the calculus relates.

        A path has rows of (x, y) or of (x, y, width, length). One row alone is a fixed object.
        """
        rows = [np.atleast_2d(np.asarray(path, dtype=np.float64)) for path in (a, b, c) if path is not None]
        if len(rows) != self.objects or any(one.shape[1:] not in ((2,), (4,)) for one in rows):
            raise InputError(f"{self.name} relates {self.objects} paths, of rows x, y or x, y, width, length")
        if not all(np.isfinite(one).all() for one in rows):
            raise InputError("a position is missing or infinite, so it has no relation")
        at = np.array(np.broadcast_arrays(*(points(one[:, :2]) for one in rows)))
        sizes = np.array([np.broadcast_to(points(one[:, 2:]) if one.shape[1] > 2 else 0j, at.shape[1]) for one in rows])
        now = np.arange(self.of_motion, at.shape[1])
        frames = frames_of(list(at[:, now]), list(at[:, now - self.of_motion]), list(sizes[:, now]), tolerance)
        return [self.all_labels[code] for code in self.codes(frames)]


def frames_of(now: list[Points], before: list[Points], sizes: list[Any], tolerance: float) -> Frames:
    """From a list entry for each of one to three objects. An object alone is also its own `b`."""
    b = min(1, len(now) - 1)
    return Frames(now[0], now[b], before[0], before[b], tolerance, sizes[0], sizes[b], now[-1])
