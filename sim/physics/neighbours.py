"""Whom each body attends to, found through a coarse grid so that the cost does not grow with its square."""

from passerby.core.geometry import clamp, dot
from passerby.core.jit import inline, jitable
from passerby.sim.state import NOBODY, ROBOT, Body, Crowd, StepSettings
from passerby.sim.world.navigation import Site

BUCKET = 1.5  # m
NEAR_ROBOT = 7.0  # m; the robot is noticed, and brakes, from further off
_ATTENDED = 10  # a walker attends to a circle, which in a crowd shrinks until it holds about this many
_SHRINK, _GROW = 0.9, 1.1  # of its radius, at each glance
_AHEAD = 0.8  # how far the circle lies ahead, as a share of what would just keep those within reach behind
_FEW = 8  # bodies, among which trying all is quicker than the grid


@jitable
def find_neighbours(crowd: Crowd, site: Site, settings: StepSettings) -> None:
    """List the neighbours of each moving body. They include all that it could touch before the next glance."""
    bodies, buckets, robot = crowd.bodies, crowd.buckets, crowd.bodies[ROBOT]
    robot.near, listed = 0, len(bodies) if len(bodies) > _FEW else 0
    for i in range(1, listed):
        if bodies[i].present:
            bucket = _bucket(crowd, bodies[i].at - site.origin)
            crowd.next_in_bucket[i], buckets[bucket] = buckets[bucket], i
    for i in range(1, len(bodies)):
        me = bodies[i]
        me.near = 0
        if me.present and dot(me.at - robot.at, me.at - robot.at) < NEAR_ROBOT**2:
            crowd.neighbours[i, 0], me.near = ROBOT, not me.ignores_robot
            crowd.neighbours[ROBOT, robot.near] = i
            robot.near += not (me.ignores_robot and crowd.base[0].commanded)  # the scripted robot still avoids them
        if me.moving:
            _attend(crowd, site, settings, me, i)
    for i in range(1, listed):
        if bodies[i].present:
            buckets[_bucket(crowd, bodies[i].at - site.origin)] = NOBODY


@inline
def _attend(crowd: Crowd, site: Site, settings: StepSettings, me: Body, i: int) -> None:
    radius = max(me.attention, settings.in_reach)
    centre = me.at + me.aim * (_AHEAD * (radius - settings.in_reach))
    near = me.near
    if len(crowd.bodies) <= _FEW:
        for j in range(1, len(crowd.bodies)):
            offset = crowd.bodies[j].at - centre
            crowd.neighbours[i, near] = j
            near += (j != i) & crowd.bodies[j].present & (dot(offset, offset) < radius * radius)
    else:
        bottom, left = _bucket(crowd, centre - site.origin - complex(radius, radius))
        top, right = _bucket(crowd, centre - site.origin + complex(radius, radius))
        for row in range(bottom, top + 1):
            for column in range(left, right + 1):
                j = crowd.buckets[row, column]
                while j != NOBODY:
                    offset = crowd.bodies[j].at - centre
                    crowd.neighbours[i, near] = j
                    near += (j != i) & (dot(offset, offset) < radius * radius)
                    j = crowd.next_in_bucket[j]
    me.near, me.attention = near, min(radius * (_SHRINK if near > _ATTENDED else _GROW), settings.attention)


@inline
def _bucket(crowd: Crowd, offset: complex) -> tuple[int, int]:
    rows, columns = crowd.buckets.shape
    return int(clamp(offset.imag / BUCKET, 0.0, rows - 1.0)), int(clamp(offset.real / BUCKET, 0.0, columns - 1.0))
