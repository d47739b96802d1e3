"""Where a robot goes when it is held up, and where it can wait without being in anybody's way."""

import math

from passerby.core.arrays import Floats
from passerby.core.cells import CELL, Cell
from passerby.core.eikonal import FAR
from passerby.core.geometry import dot, length, unit
from passerby.core.jit import inline, kernel
from passerby.experiments.policies.planning.costmap import DistanceField, query_field
from passerby.experiments.policies.planning.drive import RobotLimits
from passerby.experiments.policies.planning.floor_map import FloorMap
from passerby.experiments.policies.planning.people import People

# These numbers were chosen by hand on maps of real buildings.
GIVES_WAY_FOR = 7.0  # s
_WALL_GAP = 0.06  # m from the robot's edge to a wall where it waits
_PASSING_GAP = 0.15  # m that a person needs to get by, beyond the width of their body
_BACK_SLANT = 3.0  # m along a wall for each m off it, when the robot retreats
_ENOUGH = 1.8  # m from the nearest person, beyond which a place is no better
_PER_METRE = 0.2  # m of that distance that a metre of driving must gain


@inline
def may_wait(cell: Cell, limits: RobotLimits) -> bool:
    """Whether the robot fits in this cell, and a person can still get by. So it never waits in a door."""
    beside = cell.width - cell.clearance - limits.radius
    return cell.clearance > limits.radius + _WALL_GAP and beside > 2 * (limits.touching - limits.radius) + _PASSING_GAP


@kernel
def way_off_the_wall(floor: FloorMap, field: DistanceField, limits: RobotLimits, at: complex, back: bool) -> complex:
    """The direction off a wall that the robot may be caught on, along its way or `back`; or 0 if none is so near."""
    _, way, to_wall = query_field(floor, field, at)
    along = unit(to_wall) * 1j
    along *= math.copysign(_BACK_SLANT, -dot(along, way)) if back else dot(along, way)
    return along - unit(to_wall) if length(to_wall) < limits.radius + _WALL_GAP else 0j


@kernel
def place_to_give_way(
    floor: FloorMap, field: DistanceField, limits: RobotLimits, people: People, cell_costs: Floats
) -> complex:
    """A place to wait that is far from people, cheap and quick to reach. `field` leads to the robot."""
    best, place = -math.inf, field.goal
    for row in range(field.metres.shape[0]):
        for column in range(field.metres.shape[1]):
            cell = floor.cells[field.bottom + row, field.left + column]
            if field.metres[row, column] < 0.5 * FAR and may_wait(cell, limits):
                here, room = floor.origin + complex(field.left + column + 0.5, field.bottom + row + 0.5) * CELL, _ENOUGH
                for person in people.slots:
                    if person.present:
                        room = min(room, length(person.at - here))
                busy = GIVES_WAY_FOR * limits.speed * cell_costs[field.bottom + row, field.left + column]
                merit = room - _PER_METRE * (field.metres[row, column] + busy)
                if merit > best:
                    best, place = merit, here
    return place
