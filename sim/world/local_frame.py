"""The simulator's own frame, whose origin is the lower left corner of the world.

Rounding decides ties, such as the cell of a point on a cell's edge, and a crowd magnifies every difference. So the
step never sees the map's coordinates, and a world gives the same results wherever it lies, at UTM coordinates too.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import shapely

from passerby.core.arrays import Points
from passerby.scenarios.schema import Scenario
from passerby.tracks.world import World

_DECIMALS = 6  # of a metre; a thousand times coarser than the error in a UTM coordinate


class LocalFrame(NamedTuple):
    """Converts between the map and the simulator."""

    corner: complex = 0j  # on the map

    @classmethod
    def of(cls, scenario: Scenario) -> "LocalFrame":
        """The frame in which this scenario runs. Its corner is that of the walls, or else of all that there is."""
        walls = [point for wall in scenario.world.walls for point in wall]
        points = walls or [point for own in named_points(scenario).values() for point in own]
        return cls(complex(*np.min(points, axis=0))) if points else cls()

    def local(self, points: Any) -> Any:
        """Complex points of the map, in this frame."""
        return np.round(points - self.corner, _DECIMALS) if self.corner else points

    def obstacles(self, world: World) -> World:
        """The world with its walls and furniture in this frame."""

        def moved(shape: Any) -> Any:
            return shapely.transform(shape, lambda xy: self.local(xy.view(np.complex128)).view(np.float64))

        return replace(world, walls=tuple(map(moved, world.walls)), furniture=tuple(map(moved, world.furniture)))


def named_points(scenario: Scenario) -> dict[str, list[tuple[float, float]]]:
    """The points that the floor must cover, by their keys in the scenario."""
    world, robot = scenario.world, scenario.robot
    return {
        **{f"world.walls.{i}": wall for i, wall in enumerate(world.walls)},
        **{f"world.furniture.{i}": piece for i, piece in enumerate(world.furniture)},
        **{f"world.landmarks.{name}": [landmark.at] for name, landmark in world.landmarks.items()},
        **{f"robot.patrol.{i}": [waypoint.at] for i, waypoint in enumerate(robot.patrol)},
        **({"robot.charger": [robot.charger.at]} if robot.charger else {}),
    }


def furniture_corners(scenario: Scenario) -> Points:
    """Each corner once, in the scenario's frame."""
    corners = np.array([complex(*point) for piece in scenario.world.furniture for point in piece], np.complex128)
    return np.unique(LocalFrame.of(scenario).local(corners))
