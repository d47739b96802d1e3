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
    """Objects in many frames, and one frame earlier. The arrays broadcast against each other.

    Attributes:
        a: the first object's positions as x + iy, in metres.
        b: the second object's.
        a_before: the first object's, one frame earlier.
        b_before: the second object's, one frame earlier.
        tolerance: metres below which a step or a gap counts as none. The default is 0.
        a_size: the extent of a's box along x, plus i times that along y, in metres. The position is its centre. The
            default is a point.
        b_size: the same for b.
        c: the third object's positions, for a calculus of three objects.
    """

    a: Points
    b: Points
    a_before: Points
    b_before: Points
    tolerance: float | Floats = 0.0
    a_size: complex | Points = 0j
    b_size: complex | Points = 0j
    c: complex | Points = 0j


@dataclass(frozen=True)
class Calculus:
    """A set of qualitative relations, and the function that says which one holds.

    Attributes:
        name: what tables and messages call it.
        labels: the names of the relations.
        relate: gives, for each frame, a position in `labels` or `UNDEFINED`.
        of_motion: whether it needs the frame before, so that the first frame has no relation. The default is False.
        of_boxes: whether it needs the objects' sizes. The default is False.
        objects: how many objects it relates: 1, 2 (the default) or 3.
    """

    name: str
    labels: tuple[str, ...]
    relate: Callable[[Frames], Codes]
    of_motion: bool = False
    of_boxes: bool = False
    objects: Literal[1, 2, 3] = 2

    @property
    def all_labels(self) -> tuple[str, ...]:
        """The labels, and then the one that `UNDEFINED` indexes."""
        return (*self.labels, "undefined")

    def codes(self, frames: Frames) -> Codes:
        """Call `relate` and check the result, since a code out of range would become another relation.

        Args:
            frames: the objects.

        Returns:
            For each frame, a position in `labels` or `UNDEFINED`.
        """
        codes: Codes = np.asarray(self.relate(frames))
        if codes.dtype.kind in "bu":
            codes = codes.astype(np.int64)
        if codes.dtype.kind != "i" or (codes.size and not UNDEFINED <= codes.min() <= codes.max() < len(self.labels)):
            raise InputError(f"the calculus {self.name} must give whole numbers from -1 to {len(self.labels) - 1}")
        return codes

    def between(self, a: Any, b: Any = None, c: Any = None, *, tolerance: float = 0.0) -> list[str]:
        """The relation in each frame between as many paths as the calculus relates.

        A path has rows of (x, y) or of (x, y, width, length). One row alone is a fixed object.

        Args:
            a: the first path, in metres.
            b: the second, for a calculus of two or three objects.
            c: the third, for a calculus of three.
            tolerance: metres below which a step or a gap counts as none. The default is 0.

        Returns:
            A label for each frame. A calculus of motion has none for the first frame.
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
