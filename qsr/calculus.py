"""What a calculus is: a list of relations, and a function that says which one holds in each frame."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from passerby.tracks.arrays import Floats
from passerby.tracks.errors import InputError

Points = NDArray[np.complex128]  # x + iy, in metres
Codes = NDArray[np.signedinteger[Any]]

UNDEFINED = -1  # the code where no relation holds, such as the direction between coincident points
ROUNDING = 1e-9  # m; a smaller difference is arithmetic, not motion


def points(xy: Floats) -> Points:
    """Rows of x, y as complex numbers, so that lengths and rotations are single operations."""
    return np.ascontiguousarray(xy, dtype=np.float64).view(np.complex128)[..., 0]


class Frames(NamedTuple):
    """Two objects in many frames, and one frame earlier. The arrays broadcast against each other."""

    a: Points
    b: Points
    a_before: Points
    b_before: Points
    tolerance: float | Floats = 0.0  # m per step; a smaller movement counts as none


@dataclass(frozen=True)
class Calculus:
    """`relate` gives, for each frame, a position in `labels` or `UNDEFINED`."""

    name: str
    labels: tuple[str, ...]
    relate: Callable[[Frames], Codes]
    of_motion: bool = False  # needs the frame before, so the first frame has no relation

    @property
    def all_labels(self) -> tuple[str, ...]:
        """The labels, and then the one that `UNDEFINED` indexes."""
        return (*self.labels, "undefined")

    def between(self, a: Any, b: Any, *, tolerance: float = 0.0) -> list[str]:
        """The relation in each frame between two paths of (x, y) rows. Either may be one fixed point."""
        k, l = np.broadcast_arrays(points(np.atleast_2d(a)), points(np.atleast_2d(b)))  # noqa: E741
        if not (np.isfinite(k).all() and np.isfinite(l).all()):
            raise InputError("a position is missing or infinite, so it has no relation")
        frames = Frames(k[1:], l[1:], k[:-1], l[:-1], tolerance) if self.of_motion else Frames(k, l, k, l)
        return [self.all_labels[code] for code in self.relate(frames)]
