"""The velocity that a body wants: along its way, and around those it would otherwise run into."""

import math

from passerby.core.geometry import capped, clamp, cross, dot, length, unit
from passerby.core.jit import inline
from passerby.sim.state import NOBODY, ROBOT, Body, Crowd, StepSettings
from passerby.sim.world.navigation import Site, cell_at, downhill

ELBOW_ROOM = 0.33  # m between bodies
_QUEUE_WITHIN = 0.95  # m between centres
HURRY = 1.15  # times their own speed, at which someone catches up with their partner
_JOSTLE = 2.9  # m/s away from someone who is touching
_CROWD = 10  # neighbours, among whom people keep to their side in the open too
_LANE = 0.28  # rad of drift towards the preferred side of a corridor
_CORRIDOR = 3.7  # m; a wider space has no lanes
_SIDE_BIAS = 0.2  # m by which an oncoming pair would rather cross over than pass on the wrong side
_SWAY_RATE = 0.9  # rad/s


@inline
def choose_line(crowd: Crowd, site: Site, settings: StepSettings, me: Body) -> None:
    """At each glance: how far to veer from the best way, by swaying and by keeping to one side."""
    swing = math.sin(crowd.legs[me.leg].phase + _SWAY_RATE * crowd.clock[0].now)
    in_lane = 1.0 if cell_at(site, me.at).width < _CORRIDOR else min(me.near / _CROWD, 1.0)
    me.veer = me.sway * swing - _LANE * settings.side * in_lane


@inline
def follow_way(crowd: Crowd, site: Site, me: Body) -> tuple[complex, float]:
    """The direction and speed towards the body's spot, if nobody were near."""
    plan = crowd.legs[me.leg]
    if me.in_sight:
        ahead = site.spots[me.spot] - me.at
        easing = 0.15 + 1.5 * length(ahead) if plan.stay > 0 and not plan.outside else me.speed
        return unit(ahead), min(me.speed, easing)
    room = clamp((cell_at(site, me.at).clearance - me.radius) * (1 / 0.3), 0.0, 1.0)
    aim, speed = unit(downhill(site, me.goal, me.at) * complex(1.0, me.veer * room)), me.speed
    partner = crowd.bodies[plan.partner]
    if plan.partner != NOBODY and partner.leg == plan.partner_leg and partner.walking:
        lead = dot(aim, me.at - partner.at)
        speed = min(speed, partner.speed) * clamp(1.0 - 0.4 * lead, 0.5, HURRY)
    return aim, speed


@inline
def avoid(crowd: Crowd, site: Site, settings: StepSettings, i: int, wanted: complex, speed: float) -> complex:
    """Bend `wanted` just enough to pass each neighbour with a margin by the time that they would meet.

    Behind several slow people, queue instead: pressing on would pack a crowd until it jams for good.
    """
    me = crowd.bodies[i]
    dodge, crowding, conflicts = 0j, 0.0, 0
    for n in range(me.near):
        j = crowd.neighbours[i, n]
        other = crowd.bodies[j]
        offset, closing = other.at - me.at, wanted - other.velocity
        comfort, horizon = _comfort(settings, me, other, j)
        approach, rate, sweep = dot(offset, closing), dot(closing, closing), cross(closing, offset)
        crowding += _crowding(me, other, offset)
        crowd.picked[conflicts] = j
        conflicts += (approach > 0) & (approach < horizon * rate) & (sweep * sweep < comfort * comfort * rate)
    for n in range(conflicts):
        other = crowd.bodies[crowd.picked[n]]
        offset, closing = other.at - me.at, wanted - other.velocity
        comfort, horizon = _comfort(settings, me, other, crowd.picked[n])
        if me.in_sight and not other.moving and length(offset) > length(site.spots[me.spot] - me.at):
            continue  # stops short of them
        slowness = 1.0 / length(closing)
        until, right = dot(offset, closing) * slowness * slowness, closing * -1j * slowness
        miss = cross(closing, offset) * slowness  # positive if they would pass on my left
        oncoming = dot(wanted, other.velocity) < 0
        side = 1.0 if miss + (_SIDE_BIAS * settings.side if oncoming else 0.0) >= 0 else -1.0
        if not other.moving:
            beside = right * (side * (me.radius + other.radius + 0.05))
            if cell_at(site, other.at + beside).clearance < min(me.radius, cell_at(site, other.at - beside).clearance):
                side = -side
        urgency = (1.0 - (until / horizon) ** 2) * (_deference(me, other) if other.moving else 1.4)
        dodge += right * (side * (comfort - side * miss) / max(until, 0.4) * urgency)
    return capped(wanted + capped(dodge * 0.85, 0.8 * speed), speed) * clamp(2.6 - 1.9 * crowding, 0.0, 1.0)


@inline
def _crowding(me: Body, other: Body, offset: complex) -> float:
    """How much a neighbour is a reason to queue: if close, ahead, slow, and on their way for longer."""
    closeness = max(1 - dot(offset, offset) / _QUEUE_WITHIN**2, 0.0) * (dot(offset, me.aim) > 0)
    return closeness * max(1.0 - other.pace, 0.0) * (0.3 + 0.7 * (other.rank > me.rank))


@inline
def _comfort(settings: StepSettings, me: Body, other: Body, j: int) -> tuple[float, float]:
    """The distance between centres at which to pass, and how early to start making room."""
    margin, horizon = (me.robot_margin, me.robot_horizon) if j == ROBOT else (settings.margin, settings.horizon)
    return me.radius + other.radius + margin, horizon


@inline
def jostle(crowd: Crowd, settings: StepSettings, me: Body, count: int, wanted: complex) -> complex:
    """Keep elbow room from the contacts, which leaves a crowd loose enough to flow.

    Who ranks lower gives more ground, and those who block each other turn to the same side.
    """
    push = 0j
    for n in range(count):
        contact = crowd.contacts[n]
        if contact.body != NOBODY:
            other = crowd.bodies[contact.body]
            blocking = max(dot(contact.normal, me.aim), 0.0) * 0.5 * (1 - dot(me.aim, other.aim))
            response = complex(_deference(me, other), 0.85 * blocking * settings.side)
            push -= contact.normal * response * (_JOSTLE * max(1 - contact.gap / ELBOW_ROOM, 0.0) ** 2)
    return capped(wanted + push, me.speed * HURRY)


@inline
def _deference(me: Body, other: Body) -> float:
    return 0.6 + 0.8 * (other.rank > me.rank)
