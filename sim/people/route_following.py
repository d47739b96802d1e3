"""The velocity that a body would like if nobody were near: along the best way, on its side, and with its partner.

The constants were tuned by hand, until people looked natural and no audit found a jam.
"""

import math

from passerby.core.geometry import clamp, cross, dot, length, unit
from passerby.core.jit import inline
from passerby.sim.state import NOBODY, Body, Crowd, StepSettings
from passerby.sim.world.navigation import Site, cell_at, downhill

HURRY = 1.15  # times their own speed, at which someone catches up with their partner
CORRIDOR_WIDTH = 3.7  # m; a wider space has no lanes
_CROWD = 10  # neighbours, among whom people keep to their side in the open too
_LANE = 0.28  # rad of drift towards the preferred side of a corridor
_SWAY_RATE = 0.9  # rad/s
_ROOM_TO_VEER = 0.3  # m from a wall, within which people keep ever closer to the best way
_ARRIVAL_SPEED, _ARRIVAL_RATE = 0.15, 1.5  # m/s at a spot where they will stay, and how that grows per metre from it
_WAIT_RATE, _SLOWEST = 0.4, 0.5  # the share of speed given up per metre ahead of a partner, and the least share left
_FORMATION_RATE, _FORMATION_TURN = 0.6, 0.35  # rad turned per metre from one's place beside a partner, and the most


@inline
def choose_line(crowd: Crowd, site: Site, settings: StepSettings, me: Body) -> None:
    """At each glance: how far to veer from the best way, by swaying and by keeping to one side."""
    swing = math.sin(crowd.legs[me.leg].phase + _SWAY_RATE * crowd.clock[0].now) if me.sway else 0.0
    in_lane = 1.0 if not settings.side or cell_at(site, me.at).width < CORRIDOR_WIDTH else min(me.near / _CROWD, 1.0)
    me.veer = me.sway * swing - _LANE * settings.side * in_lane


@inline
def look_up_ways(crowd: Crowd, site: Site) -> None:
    """Fill in `crowd.ways` before anyone moves. In this short loop, the processor overlaps the reads of the map."""
    for i in range(len(crowd.bodies)):
        me = crowd.bodies[i]
        if me.moving and not me.in_sight:
            crowd.ways[i] = unit(downhill(site, me.goal, me.at) * complex(1.0, me.veer * _room(site, me)))


@inline
def follow_way(crowd: Crowd, site: Site, i: int) -> tuple[complex, float]:
    """The direction and speed towards the body's spot, if nobody were near."""
    me = crowd.bodies[i]
    plan = crowd.legs[me.leg]
    if me.in_sight:
        ahead = me.spot_at - me.at
        easing = _ARRIVAL_SPEED + _ARRIVAL_RATE * length(ahead) if plan.stay > 0 and not plan.outside else me.speed
        return unit(ahead), min(me.speed, easing)
    aim, speed, partner = crowd.ways[i], me.speed, crowd.bodies[plan.partner]
    if plan.partner != NOBODY and partner.leg == plan.partner_leg and partner.walking:
        lead = dot(aim, me.at - partner.at)
        speed = min(speed, partner.speed) * clamp(1.0 - _WAIT_RATE * lead, _SLOWEST, HURRY)
        if plan.beside != 0:
            turn = _FORMATION_RATE * (plan.beside - cross(aim, me.at - partner.at))
            aim = unit(aim * complex(1.0, clamp(turn, -_FORMATION_TURN, _FORMATION_TURN) * _room(site, me)))
    return aim, speed


@inline
def _room(site: Site, me: Body) -> float:
    """From 0 at a wall to 1 where there is room to veer."""
    return clamp((cell_at(site, me.at).clearance - me.radius) * (1 / _ROOM_TO_VEER), 0.0, 1.0)
