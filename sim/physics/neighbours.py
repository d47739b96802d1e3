"""Whom each body attends to, found through a coarse grid so that the cost does not grow with its square."""

import numpy as np

from passerby.core.arrays import Ints
from passerby.core.cells import CELL
from passerby.core.geometry import clamp, dot
from passerby.core.intrinsics import clear
from passerby.core.jit import Records, inline, jitable
from passerby.sim.state import ROBOT, Body, Crowd, Place, StepSettings
from passerby.sim.world.navigation import Site

_SQUARE = 1.5  # m; the side of the grid's squares
NEAR_ROBOT = 7.0  # m; the robot is noticed, and brakes, from further off
_ATTENDED = 10  # a walker attends to a circle, which in a crowd shrinks until it holds about this many
_SHRINK, _GROW = 0.9, 1.1  # of its radius, at each glance
_AHEAD = 0.8  # how far the circle lies ahead, as a share of what would just keep those within reach behind
_FEW = 8  # bodies, among which trying all is quicker than the grid
_ROW = 1 << 32  # in `Place.order`: more than a row's squares times the number of bodies


@jitable
def find_neighbours(crowd: Crowd, site: Site, settings: StepSettings) -> None:
    """List the neighbours of each moving body. They include all that it could touch before the next glance."""
    bodies, robot = crowd.bodies, crowd.bodies[ROBOT]
    robot.near = 0
    _sort_by_place(crowd, site)
    for i in range(1, len(bodies)):
        me = bodies[i]
        me.near = 0
        if me.present and dot(me.at - robot.at, me.at - robot.at) < NEAR_ROBOT**2:
            crowd.neighbours[i, 0], me.near = ROBOT, not me.ignores_robot
            crowd.neighbours[ROBOT, robot.near] = i
            robot.near += not (me.ignores_robot and crowd.base[0].commanded)  # the scripted robot still avoids them
        if me.moving:
            _attend(crowd, site, settings, me, i)


@inline
def _sort_by_place(crowd: Crowd, site: Site) -> None:
    """Sort `crowd.places` by square, row after row, and note where each row begins. Those who are absent come last.

    The order has hardly changed since the last glance, so an insertion sort takes one pass.
    """
    places, rows = crowd.places, len(crowd.row_starts) - 1
    for n in range(len(places)):
        body = places[n].body
        at, row, order = crowd.bodies[body].at, 0, body
        if rows > 1:
            row, order = _row(crowd, at - site.origin), (int((at - site.origin).real / _SQUARE) << 16) - body
        order += (row if crowd.bodies[body].present else rows) * _ROW + _ROW // 2
        while n > 0 and places[n - 1].order > order:
            places[n].body, places[n].order, places[n].at = places[n - 1].body, places[n - 1].order, places[n - 1].at
            n -= 1
        places[n].body, places[n].order, places[n].at = body, order, at
    clear(crowd.row_starts)
    for place in places:
        crowd.row_starts[min(place.order // _ROW + 1, rows)] += place.order < rows * _ROW
    for row in range(rows):
        crowd.row_starts[row + 1] += crowd.row_starts[row]


@inline
def _attend(crowd: Crowd, site: Site, settings: StepSettings, me: Body, i: int) -> None:
    radius = max(me.attention, settings.in_reach)
    centre = me.at + me.aim * (_AHEAD * (radius - settings.in_reach))
    first = crowd.row_starts[_row(crowd, centre - site.origin - radius * 1j)]
    end = crowd.row_starts[_row(crowd, centre - site.origin + radius * 1j) + 1]
    near, neighbours = np.uint64(me.near), crowd.neighbours[i]
    for place in crowd.places[first:end]:
        offset, neighbours[near] = place.at - centre, place.body
        near += np.uint64((place.body != i) & (dot(offset, offset) < radius * radius))
    me.near, me.attention = near, min(radius * (_SHRINK if near > _ATTENDED else _GROW), settings.attention)  # type: ignore[assignment]


@inline
def _row(crowd: Crowd, offset: complex) -> int:
    return int(clamp(offset.imag / _SQUARE, 0.0, len(crowd.row_starts) - 2.0))


def build_grid(site: Site, bodies: int) -> tuple[Records, Ints]:
    """`Crowd.places` and `Crowd.row_starts`."""
    places, rows = Place.array(bodies - 1), int(len(site.cells) * CELL / _SQUARE) + 1 if bodies > _FEW else 1
    places["body"] = np.arange(1, bodies)
    return places, np.zeros(rows + 1, np.int64)
