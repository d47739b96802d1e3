"""Walking round a policy's robot that stands in the way. Unlike the scripted robot, it cannot be asked to move."""

from passerby.core.geometry import clamp, direction, dot, length, unit
from passerby.core.jit import inline, jitable, on_demand
from passerby.sim.physics.contacts import SKIN
from passerby.sim.state import ROBOT, Body, Crowd
from passerby.sim.world.navigation import Site, clearance_at, downhill

_AFTER = 0.8  # s held up
_NEAR = 1.0  # m between surfaces, within which the robot may be the cause
_GAP = 0.04  # m that is left to the robot on the way round
_ARC, _ARCS = 0.2, 28  # rad between the points at which the way round is tested, and their number: nearly a circle
_CLEAR = 0.1  # the cosine between the way on and the direction from the robot, beyond which the robot is behind
_HOLD_RATE = 4.0  # per metre; how sharply they steer back onto the circle
DETOUR_PACE = 0.6  # of their speed


@on_demand
def plan_detour(site: Site, me: Body, robot: Body) -> None:
    """At each glance: begin a detour by the shorter side that has room, or end one that has done its job."""
    outwards = unit(me.at - robot.at)
    if length(me.at - robot.at) > me.radius + robot.radius + _NEAR or _is_past(site, me, me.at, outwards):
        me.detour = 0.0
    elif me.stalled > _AFTER:
        left, right = _arcs_to_pass(site, me, robot, 1.0), _arcs_to_pass(site, me, robot, -1.0)
        me.detour = 0.0 if min(left, right) == _ARCS else 1.0 if left < right else -1.0


@inline
def follow_detour(crowd: Crowd, me: Body) -> complex:
    """The direction along the circle round the robot."""
    robot = crowd.bodies[ROBOT]
    outside = length(me.at - robot.at) - (me.radius + robot.radius + SKIN + _GAP)
    return unit(unit(me.at - robot.at) * complex(clamp(-_HOLD_RATE * outside, -1.0, 1.0), me.detour))


@jitable
def _arcs_to_pass(site: Site, me: Body, robot: Body, side: float) -> int:
    """How far round it is on this side, or `_ARCS` if a wall closes it."""
    outwards, turn = unit(me.at - robot.at), direction(side * _ARC)
    for arcs in range(_ARCS):
        outwards *= turn
        point = robot.at + outwards * (me.radius + robot.radius + SKIN)
        if clearance_at(site, point) < me.radius + SKIN:
            break
        if _is_past(site, me, point, outwards):
            return arcs
    return _ARCS


@jitable
def _is_past(site: Site, me: Body, point: complex, outwards: complex) -> bool:
    return dot(unit(me.spot_at - point) if me.in_sight else downhill(site, me.goal, point), outwards) > _CLEAR
