"""Check a simulated dataset's physics from its tables alone, with shapely and none of the simulator's code."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from passerby.core.arrays import Floats, changes, owners, ranges
from passerby.tracks import Dataset

STUCK_WITHIN = 1.0  # m; a walker who gets no further than this is stuck
_STUCK_LIMIT = 30.0  # s; longer than any ordinary wait for someone to pass
_ROBOT = -1
Positions = NDArray[np.complex128]


@dataclass(frozen=True)
class Audit:
    """What should be zero, or small, in any simulated dataset."""

    wall_contacts: int  # stretches of path on which a body overlaps a wall or furniture
    least_gap: float  # m between the surfaces of two bodies; negative if they overlap
    longest_stuck: float  # s; a talk in passing counts too
    robot_longest_stuck: float
    seen_through_walls: int  # poses

    @property
    def passed(self) -> bool:
        """Whether nobody overlapped anything, was stuck for 30 s, or was seen through a wall."""
        stuck = max(self.longest_stuck, self.robot_longest_stuck) >= _STUCK_LIMIT
        return not (self.wall_contacts or self.seen_through_walls or stuck) and self.least_gap >= 0


class _Body:
    def __init__(self, poses: pd.DataFrame, radius: float) -> None:
        self.radius = radius
        self.t, self.path = poses["t"].to_numpy(), (poses["x"] + 1j * poses["y"]).to_numpy()
        self.leaves = poses["leaves"].to_numpy()

    def at(self, t: Floats) -> Positions:
        """NaN while the body is absent."""
        row = np.searchsorted(self.t, t, "right") - 1
        absent = (row < 0) | (self.leaves[row] & (t > self.t[row]))
        return np.where(absent, np.nan, np.interp(t, self.t, self.path))


def audit(dataset: Dataset) -> Audit:
    """Check that bodies did not overlap, get stuck, or get seen through walls.

    Args:
        dataset: a simulated dataset, with its truth.

    Returns:
        The counts and the extremes that were found.
    """
    scenario, world = dataset.manifest["scenario"], dataset.world
    walls, solids = (shapely.MultiLineString(world.walls), shapely.GeometryCollection([*world.walls, *world.furniture]))
    shapely.prepare([walls, solids])
    robot = dataset.robot
    robot = robot.assign(leaves=np.append(changes((robot["t"] // 86400).to_numpy())[1:], True))
    bodies = {_ROBOT: _Body(robot, scenario["robot"]["radius"])}
    bodies |= {person: _Body(own, scenario["walking"]["radius"]) for person, own in dataset.truth.groupby("person")}
    stuck = [_longest_stuck(bodies[person], own) for person, own in dataset.table("walks").groupby("person")]
    return Audit(
        wall_contacts=sum(int(shapely.dwithin(solids, _stretches(b), b.radius).sum()) for b in bodies.values()),
        least_gap=min(_gaps(list(bodies.values())), default=np.inf),
        longest_stuck=max(stuck, default=0.0),
        robot_longest_stuck=_longest_stuck(bodies[_ROBOT], dataset.table("patrol")),
        seen_through_walls=sum(int(shapely.intersects(walls, lines).sum()) for lines in _sight_lines(dataset, bodies)),
    )


def _stretches(body: _Body) -> NDArray[np.object_]:
    """The path as lines of up to 25 steps, none of which spans an absence."""
    begins = (np.arange(len(body.t)) % 25 == 0) | np.append(True, body.leaves[:-1])
    first = np.flatnonzero(begins)
    last = np.append(first[1:], len(body.t)) - 1
    lengths = last - first + 2
    rows = np.minimum(ranges(first, lengths), np.repeat(last + ~body.leaves[last], lengths))
    return np.asarray(shapely.linestrings(body.path[rows].real, body.path[rows].imag, indices=owners(lengths)))


def _gaps(bodies: list[_Body]) -> Iterator[float]:
    """Two bodies can first overlap only in a step that one of them has a row for."""
    for body in bodies:
        for other in bodies:
            rows = slice(body.t.searchsorted(other.t[0]), body.t.searchsorted(other.t[-1], "right"))
            if other is not body:
                apart = np.abs(other.at(body.t[rows]) - body.path[rows])
                yield float(np.fmin.reduce(apart, initial=np.inf)) - body.radius - other.radius


def _longest_stuck(body: _Body, walks: pd.DataFrame) -> float:
    """Looks each second at how long the body then takes to get away, or to arrive."""
    seconds = np.ceil(walks["end"] - walks["start"]).to_numpy(np.int64)
    since = ranges(np.zeros_like(seconds), seconds)
    path = body.at(np.repeat(walks["start"].to_numpy(), seconds) + since)
    left, near, lag = np.repeat(seconds, seconds) - since, np.arange(len(path)), 0
    while len(near):
        lag += 1
        near = near[left[near] > lag]
        near = near[np.abs(path[near + lag] - path[near]) < STUCK_WITHIN]
    return float(lag)


def _sight_lines(dataset: Dataset, bodies: dict[int, _Body]) -> Iterator[NDArray[np.object_]]:
    """From the robot to where the person really was, for each pose of each track."""
    spans = dataset.table("spans", ["track", "start", "person"]).sort_values("start")
    poses = pd.merge_asof(dataset.table("tracks", ["track", "t"]), spans, left_on="t", right_on="start", by="track")
    for person, own in poses.groupby("person"):
        ends = np.stack([bodies[who].at(own["t"].to_numpy()) for who in (_ROBOT, person)], axis=1)
        yield shapely.linestrings(np.stack([ends.real, ends.imag], axis=2))
