"""ROS's tree of coordinate frames (TF), interpolated in time."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import networkx as nx
import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from passerby.core.arrays import Floats
from passerby.core.errors import InputError

Sample = tuple[float, ...]  # t, the translation x y z, and the quaternion x y z w
_SLACK = 1e-6  # s; above the rounding of a Unix time in float64


def as_poses(t: Floats, at: Floats, ahead: Floats) -> Floats:
    """Rows of t, x, y and heading, from the points where a body is and points straight ahead of it."""
    return np.column_stack([t, at[:, :2], np.arctan2(ahead[:, 1] - at[:, 1], ahead[:, 0] - at[:, 0])])


class Link:
    """The pose of a child frame in its parent. One that never changes holds at all times."""

    def __init__(self, parent: str, child: str, samples: list[Sample]) -> None:
        rows = np.array(samples)
        rows = rows[np.isfinite(rows).all(axis=1) & rows[:, 4:].any(axis=1)]
        if not len(rows):
            raise InputError(f"no transform from {parent} to {child} has a valid position and rotation")
        rows = rows[np.unique(rows[:, 0], return_index=True)[1]]
        self.t, self._poses = rows[:, 0], rows[:, 1:]

    def at(self, t: Floats) -> tuple[Rotation, Floats]:
        """The rotations and translations. As in tf2 nothing is extrapolated: beyond the samples, they are NaN."""
        if (self._poses == self._poses[0]).all():
            return Rotation.from_quat(self._poses[0, 3:]), self._poses[0, :3]
        within = t.clip(self.t[0], self.t[-1])
        shift = np.column_stack([np.interp(within, self.t, axis) for axis in self._poses.T[:3]])
        shift[np.abs(within - t) > _SLACK] = np.nan
        return Slerp(self.t, Rotation.from_quat(self._poses[:, 3:]))(within), shift


class TransformTree:
    """Transforms as they arrive, and then the pose of any frame in any other."""

    def __init__(self) -> None:
        self._samples: dict[tuple[str, str], list[Sample]] = defaultdict(list)
        self._tree = nx.Graph()

    def __contains__(self, frame: str) -> bool:
        return frame in self._tree

    def add(self, parent: str, child: str, sample: Sample) -> None:
        """Record a transform."""
        samples = self._samples[parent, child]
        if not samples:
            self._tree.add_edge(parent, child)
        samples.append(sample)

    def joins(self, source: str, target: str) -> bool:
        """Whether transforms lead from one frame to the other."""
        return source == target or (source in self and target in self and nx.has_path(self._tree, source, target))

    def times(self, source: str, target: str) -> Floats:
        """The times of the most frequent transform between two frames."""
        return max((link.t for link, _ in self._links(source, target)), key=len, default=np.empty(0))

    def transform(self, points: Floats, t: Floats, source: str, target: str) -> Floats:
        """Points (x, y, z) of the frame `source`, each at its time, in the frame `target`."""
        if not self.joins(source, target):
            raise InputError(
                f"no transform leads from the frame {source!r} to {target!r}; record /tf and /tf_static, "
                f"or choose another --frame, such as {source}"
            )
        for link, upwards in self._links(source, target):
            turn, shift = link.at(t)
            points = turn.apply(points) + shift if upwards else turn.apply(points - shift, inverse=True)
        return points

    def poses(self, t: Floats, source: str, target: str) -> Floats:
        """Rows of t, x, y and heading: where the frame `source` is in `target`."""
        at, ahead = (self.transform(np.tile([x, 0.0, 0.0], (len(t), 1)), t, source, target) for x in (0.0, 1.0))
        return as_poses(t, at, ahead)

    def _links(self, source: str, target: str) -> Iterator[tuple[Link, bool]]:
        for near, far in pairwise([] if source == target else nx.shortest_path(self._tree, source, target)):
            pair = (far, near) if (far, near) in self._samples else (near, far)
            yield Link(*pair, self._samples[pair]), pair[0] == far
