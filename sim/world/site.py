"""Prepare a scenario's world for the step."""

from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import ndimage

from passerby.core.arrays import Floats, Ints, Points
from passerby.core.cells import CELL, CELL_SLACK, clear_line
from passerby.core.eikonal import FAR, march, point_the_way
from passerby.core.errors import InputError
from passerby.scenarios.schema import Scenario
from passerby.sim.world.local_frame import LocalFrame, named_points
from passerby.sim.world.navigation import Goal, Site
from passerby.tracks.floor_grid import FENCE, FloorGrid, grid_size, slowness_of, walkable

MAX_GOAL_CELLS = 400_000_000  # each goal has a grid of its own
SNAP = 1.0  # m; a goal on furniture or against a wall moves at most this far, to free floor
_WALL_BLOCK = 5  # cells to the side of a block that shares one list of nearby walls
_SEAT, _SEAT_COST = 0.5, 6.0  # m from its centre to a robot's edge, and the slowness within that


class GoalSpec(NamedTuple):
    """A goal as the scenario gives it."""

    key: str
    at: complex
    spread: float
    body_radius: float


def places(scenario: Scenario) -> list[GoalSpec]:
    """The goals in the order of their numbers: landmarks, then the patrol, then the charger."""
    robot, person = scenario.robot, scenario.walking.radius
    landmarks = scenario.world.landmarks.items()
    found = [GoalSpec(f"world.landmarks.{name}", complex(*m.at), m.radius, person) for name, m in landmarks]
    found += [GoalSpec(f"robot.patrol.{i}", complex(*w.at), 0, robot.radius) for i, w in enumerate(robot.patrol)]
    if robot.charger:
        found.append(GoalSpec("robot.charger", complex(*robot.charger.at), 0, robot.radius))
    return found


def _check_extent(scenario: Scenario) -> None:
    """Refuse a world that is too large, and name the part that lies furthest out."""
    named = named_points(scenario)
    xy = np.concatenate(list(named.values()))
    try:
        grid_size(xy.min(axis=0) - FENCE, xy.max(axis=0) + FENCE)
    except InputError as error:
        middle = np.quantile(xy, 0.5, axis=0, method="lower")
        furthest = max(named, key=lambda key: np.abs(named[key] - middle).max())
        raise InputError(f"{furthest}: {error}") from None


def build_site(scenario: Scenario, frame: LocalFrame, *, round_seats: bool = False) -> tuple[Site, list[str]]:
    """The site in this frame, and a message for each goal that cannot be reached. With any, it must not be run.

    With `round_seats`, the robot's ways pay the `seat_cost`, for a robot that has no safety sensor.
    """
    if not scenario.robot.patrol:
        raise InputError("robot.patrol: the robot needs at least one waypoint")
    _check_extent(scenario)
    world = frame.obstacles(scenario.world.geometry())
    goals = [goal._replace(at=complex(frame.local(goal.at))) for goal in places(scenario)]
    grid = FloorGrid(world, [goal.at for goal in goals])
    if len(goals) * grid.cells.size > MAX_GOAL_CELLS:
        most = MAX_GOAL_CELLS // grid.cells.size
        raise InputError(f"{len(goals)} landmarks and waypoints are past the limit of {most} for a world so large")
    _mark_doors(grid, scenario.walking.radius)
    anchors, problems = _anchors(grid, goals, shapely.STRtree(world.walls), frame)

    ways = np.zeros((len(goals), *grid.cells.shape, 2), dtype=np.int8)
    distances = np.zeros((len(goals), len(goals)))
    slowness = {radius: slowness_of(grid.cells, radius).ravel() for radius in {goal.body_radius for goal in goals}}
    queue = np.zeros((2, grid.cells.size), dtype=np.int64)
    seats = grid.centres.ravel()[anchors[: len(scenario.world.landmarks)]]
    seat_costs = seat_cost(grid.origin, grid.cells.shape, seats, scenario.robot.radius).ravel() if round_seats else 0.0
    for number, goal in enumerate([] if problems else goals):
        own = slowness[goal.body_radius] + (seat_costs if number >= len(seats) else 0.0)
        cost = np.full(grid.cells.shape, FAR, dtype=np.float32)
        march(cost.ravel(), own, cost.shape[1], anchors[number], queue)
        point_the_way(ways[number], cost)
        distances[number] = cost.ravel()[anchors]

    centres = grid.centres.ravel()[anchors]
    exact = np.array([goal.at for goal in goals])
    roomy = grid.cells["clearance"].ravel()[anchors] >= [goal.body_radius + 2 * CELL_SLACK for goal in goals]
    centres = np.where(roomy & (abs(centres - exact) < CELL_SLACK), exact, centres)
    landmarks = centres[: len(scenario.world.landmarks)]
    spots = [_spots(grid, goal, centre, landmarks) for goal, centre in zip(goals, centres, strict=True)]
    table = Goal.array(len(goals))
    table["at"], table["radius"] = centres, [goal.spread for goal in goals]
    table["spots"] = [len(own) for own in spots]
    table["first_spot"] = np.cumsum(table["spots"]) - table["spots"]
    cell_walls = _index_walls(grid, _wall_reach(scenario))
    return Site(
        grid.origin, grid.cells, ways, distances, table, np.concatenate(spots), grid.segments, cell_walls
    ), problems


def _mark_doors(grid: FloorGrid, radius: float) -> None:
    """A door is any passage where two people cannot pass in comfort."""
    narrow = (grid.cells["width"] < 4 * radius + 0.35) & (grid.cells["clearance"] >= radius - CELL_SLACK)
    grid.cells["door"] = ndimage.label(narrow)[0]
    grid.cells["near_door"] = ndimage.maximum_filter(narrow, size=round(3.2 / CELL) + 1)


def seat_cost(origin: complex, shape: tuple[int, ...], landmarks: Points, radius: float) -> Floats:
    """What a metre costs a robot beside each landmark, where somebody whom it cannot see may be sitting."""
    free, cells = np.ones(shape, dtype=bool), (landmarks - origin) / CELL
    free[cells.imag.astype(int), cells.real.astype(int)] = False
    beside = ndimage.distance_transform_edt(free) * CELL < radius + _SEAT
    return np.asarray(_SEAT_COST * beside * (len(landmarks) > 0))


def _anchors(
    grid: FloorGrid, goals: list[GoalSpec], walls: shapely.STRtree, frame: LocalFrame
) -> tuple[list[int], list[str]]:
    """Each goal's cell, in the part of the floor that most goals of its kind can reach."""
    numbers = np.arange(grid.cells.size).reshape(grid.cells.shape)
    parts = {r: ndimage.label(walkable(grid.cells, r))[0].ravel() for r in {goal.body_radius for goal in goals}}
    options = []
    for goal in goals:
        near = numbers[grid.window(goal.at, SNAP)].ravel()
        near = near[parts[goal.body_radius][near] > 0]
        ends = grid.centres.ravel()[near]
        order = np.argsort(abs(ends - goal.at), kind="stable")[: np.sum(abs(ends - goal.at) <= SNAP)]
        # The lines start a little out, so that a landmark drawn on a wall still has its two sides.
        starts = goal.at + 0.1 * np.sign(ends[order] - goal.at)
        lines = shapely.linestrings(np.stack([starts, ends[order]], axis=1).view(np.float64).reshape(-1, 2, 2))
        options.append(np.delete(near[order], walls.query(lines, "intersects")[0]))

    anchors, problems = [], []
    for goal, cells in zip(goals, options, strict=True):
        part = parts[goal.body_radius]
        alike = [own for other, own in zip(goals, options, strict=True) if other.body_radius == goal.body_radius]
        votes = np.bincount(np.concatenate([np.unique(part[own]) for own in alike]), minlength=1)
        reachable = cells[part[cells] == votes.argmax()]
        anchors.append(int(reachable[0]) if len(reachable) else int(numbers[grid.window(goal.at, 0)].min()))
        if not len(reachable):
            cause = "is cut off from the rest" if len(cells) else f"has no free floor within {SNAP:g} m"
            where = "({0.real:.10g}, {0.imag:.10g})".format(goal.at + frame.corner)
            problems.append(f"{goal.key}: {where} {cause}, for a body {2 * goal.body_radius:g} m wide")
    return anchors, problems


def _spots(grid: FloorGrid, goal: GoalSpec, centre: complex, landmarks: NDArray[np.complex128]) -> list[complex]:
    """Where to stand: the centre, and points around it that block neither a door nor another landmark."""
    window = grid.window(centre, goal.spread)
    cells, apart = grid.cells[window], 2 * goal.body_radius + 0.25
    free = grid.centres[window][(cells["clearance"] >= goal.body_radius + 0.1) & (cells["door"] == 0)]
    free = free[(abs(free - centre) <= goal.spread) & (abs(free[:, None] - landmarks) >= apart).all(axis=1)]
    free = free[np.argsort(abs(free - centre), kind="stable")]
    spots = [centre]
    while len(free):
        spot, free = free[0], free[1:]
        if clear_line(grid.cells, centre - grid.origin, spot - grid.origin, goal.body_radius + CELL_SLACK):
            spots.append(spot)
            free = free[abs(free - spot) >= apart]
    return spots


def _wall_reach(scenario: Scenario) -> float:
    """How far off a wall can matter: to a person easing away from it, or to the robot braking."""
    robot = scenario.robot
    braking = robot.max_speed**2 / (2 * robot.max_acceleration) + 2 * robot.max_speed * scenario.clock.step
    return max(scenario.walking.radius + 0.5, robot.radius + max(braking, 0.5))


def _index_walls(grid: FloorGrid, reach: float) -> Ints:
    """List the segments within `reach` of each block of cells, and point the cells at their lists."""
    starts = grid.segments["start"]
    ends = np.stack([starts, starts + grid.segments["span"]], axis=1).view(np.float64).reshape(-1, 2, 2)
    corners = grid.centres[::_WALL_BLOCK, ::_WALL_BLOCK] - CELL * (0.5 + 0.5j)
    x, y, side = corners.real.ravel(), corners.imag.ravel(), _WALL_BLOCK * CELL
    blocks = shapely.box(x, y, x + side, y + side)
    block, segment = shapely.STRtree(shapely.linestrings(ends)).query(blocks, "dwithin", distance=reach)
    rows, columns = np.indices(grid.cells.shape) // _WALL_BLOCK
    own = rows * corners.shape[1] + columns
    grid.cells["walls_from"] = np.searchsorted(block, own)
    grid.cells["walls_to"] = np.searchsorted(block, own, "right")
    return np.ascontiguousarray(segment, dtype=np.int64)
