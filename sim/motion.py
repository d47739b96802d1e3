"""One step of one body: a person on foot, or the robot on its wheels."""

import math

from passerby.sim.contacts import contact_reach, ease, find_contacts, free_share, slide
from passerby.sim.courtesy import make_way
from passerby.sim.errands import arrive_if_there
from passerby.sim.geometry import capped, clamp, cross, direction, dot, length, unit
from passerby.sim.navigation import Site
from passerby.sim.state import NOBODY, ROBOT, Body, Crowd, Rules
from passerby.sim.steering import ELBOW_ROOM, avoid, follow_way, jostle
from passerby.tracks.compiled import inline, part

PERSONAL_SPACE = 1.2  # m between centres (Hall 1968)
_RELAXATION = 0.2  # s in which a person takes up the velocity that they want
_AGILITY = 3.5  # m/s², at most
_GENTLE = 0.4  # the share of its braking that the robot plans on near people, so that it does not herd them
_HEADWAY, _CIRCLING = 0.8, 3.0  # who takes these seconds too long over these metres is held up
_STILL = 0.03  # m/s


@part
def move_bodies(crowd: Crowd, site: Site, rules: Rules) -> None:
    """Move each body that is not at rest."""
    now = crowd.clock[0].now
    for i in range(len(crowd.bodies)):
        me = crowd.bodies[i]
        if not me.moving:
            continue
        on_its_way = (me.walking or me.displaced) and now >= me.paused_until and now >= me.yields_until
        if on_its_way:
            me.aim, speed = follow_way(crowd, site, me)
            if i == ROBOT and crowd.legs[me.leg].stopping:
                speed *= _caution(crowd, me)
                me.rank = me.rank if speed > 0 else -now  # having stopped for them, it makes way too
            wanted = avoid(crowd, site, rules, i, me.aim * speed, speed)
        else:
            wanted = make_way(crowd, site, rules, me) if now < me.yields_until else 0j
            speed = length(wanted)
            me.aim = unit(wanted) if speed > 0 else me.aim
        count = find_contacts(crowd, site, i, _reach(me, rules, i))
        if on_its_way and i != ROBOT:
            wanted = jostle(crowd, rules, me, count, wanted)
        wanted = ease(crowd.contacts, count, wanted)
        settled = _drive(crowd, rules, count, wanted) if i == ROBOT else _walk(crowd, rules, me, count, wanted)

        me.pace = length(me.velocity)
        if not on_its_way or dot(me.at - me.mark, me.at - me.mark) > _HEADWAY**2:
            me.mark, me.marked = me.at, now
        circling = (now - me.marked - _CIRCLING) * speed > 2 * _HEADWAY
        held_up = speed > 0 and (circling or dot(me.velocity, me.aim) < 0.25 * speed)
        me.stalled = me.stalled + rules.dt if held_up else max(me.stalled - 2 * rules.dt, 0.0)
        if on_its_way:
            arrive_if_there(crowd, site, i)
        elif settled and not (me.walking or me.displaced):
            me.moving, me.velocity = False, 0j


@inline
def _reach(me: Body, rules: Rules, i: int) -> float:
    braking = (me.speed + rules.acceleration * rules.dt) ** 2 / (2 * rules.acceleration) if i == ROBOT else 0.0
    return max(ELBOW_ROOM, contact_reach(me.speed), braking / _GENTLE + me.speed * rules.dt)


@inline
def _walk(crowd: Crowd, rules: Rules, me: Body, count: int, wanted: complex) -> bool:
    """Take a step towards the wanted velocity, and say whether the person has come to rest."""
    velocity = me.velocity + capped((wanted - me.velocity) * (1 / _RELAXATION), _AGILITY) * rules.dt
    if wanted == 0 and dot(velocity, velocity) < _STILL**2:
        me.velocity = 0j
        return True
    step = slide(crowd.contacts, count, velocity * rules.dt)
    me.at += step
    me.velocity = step * (1.0 / rules.dt)
    return False


@part
def _drive(crowd: Crowd, rules: Rules, count: int, wanted: complex) -> bool:
    """Turn and roll within the robot's limits, and say whether it has come to rest.

    The contacts are its safety sensor: it never goes faster than lets it stop short of the nearest.
    """
    me, base, dt = crowd.bodies[ROBOT], crowd.base[0], rules.dt
    facing = wanted if wanted != 0 or me.walking else crowd.legs[me.leg].facing
    error = math.atan2(cross(base.forward, facing), dot(base.forward, facing)) if facing != 0 else 0.0
    most = min(rules.turn_rate, math.sqrt(rules.turn_acceleration * abs(error)))
    turn = clamp(4.0 * error, -most, most) if abs(error) > 0.002 else 0.0
    base.turn_rate += clamp(turn - base.turn_rate, -rules.turn_acceleration * dt, rules.turn_acceleration * dt)
    base.heading = (base.heading + base.turn_rate * dt + math.pi) % math.tau - math.pi
    base.forward = direction(base.heading)

    creep = rules.acceleration * dt  # the change of speed in one step, so also a speed it can stop from
    speed = length(wanted) * max(dot(base.forward, unit(wanted)), 0.0) ** 3
    for n in range(count):
        room = crowd.contacts[n].gap * (1.0 if crowd.contacts[n].body == NOBODY else _GENTLE)
        speed = min(speed, max(math.sqrt(2 * rules.acceleration * room) - creep, creep))
    base.speed += clamp(speed - base.speed, -creep, creep)
    base.speed *= free_share(crowd.contacts, count, base.forward * (base.speed * dt))
    me.velocity = base.forward * base.speed
    me.at += me.velocity * dt
    me.guard = (base.speed + creep) ** 2 / (2 * rules.acceleration)
    return bool(base.speed == 0 and base.turn_rate == 0)


@part
def _caution(crowd: Crowd, me: Body) -> float:
    """The share of its speed that a `stopping` robot keeps: none by the edge of a walker's personal space."""
    share = 1.0
    for n in range(me.near):
        other = crowd.bodies[crowd.neighbours[ROBOT, n]]
        offset = other.at - me.at
        if other.present and other.walking and crowd.clock[0].now >= other.paused_until:
            distance = length(offset)
            if distance < PERSONAL_SPACE or dot(offset, other.velocity - me.velocity) < 0:
                share = min(share, clamp((distance - PERSONAL_SPACE - 0.3) / 1.2, 0.0, 1.0))
    return share
