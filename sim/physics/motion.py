"""One step of each body that follows a plan."""

from passerby.core.geometry import capped, dot, length, unit
from passerby.core.jit import inline, jitable
from passerby.sim.people.anticipatory import ELBOW_ROOM, avoid, follow_way, jostle
from passerby.sim.people.itinerary import arrive_if_there
from passerby.sim.people.right_of_way import make_way
from passerby.sim.physics.contacts import contact_reach, ease, find_contacts, slide
from passerby.sim.robot.kinematics import GENTLE, caution_among, drive
from passerby.sim.state import ROBOT, Body, Crowd, StepSettings
from passerby.sim.world.navigation import Site

_RELAXATION = 0.2  # s in which a person takes up the velocity that they want
_AGILITY = 3.5  # m/s², at most
_HEADWAY, _CIRCLING = 0.8, 3.0  # who takes these seconds too long over these metres is held up
_STILL = 0.03  # m/s


@jitable
def move_bodies(crowd: Crowd, site: Site, settings: StepSettings) -> None:
    """Move each body that is not at rest."""
    now = crowd.clock[0].now
    for i in range(int(crowd.base[0].commanded), len(crowd.bodies)):
        me = crowd.bodies[i]
        if not me.moving:
            continue
        on_its_way = (me.walking or me.displaced) and now >= me.paused_until and now >= me.yields_until
        if on_its_way:
            me.aim, speed = follow_way(crowd, site, me)
            if i == ROBOT and crowd.legs[me.leg].stopping:
                speed *= caution_among(crowd, me)
                me.rank = me.rank if speed > 0 else -now  # having stopped for them, it makes way too
            wanted = avoid(crowd, site, settings, i, me.aim * speed, speed)
        else:
            wanted = make_way(crowd, site, settings, me) if now < me.yields_until else 0j
            speed = length(wanted)
            me.aim = unit(wanted) if speed > 0 else me.aim
        count = find_contacts(crowd, site, i, _reach(me, settings, i))
        if on_its_way and i != ROBOT:
            wanted = jostle(crowd, settings, me, count, wanted)
        wanted = ease(crowd.contacts, count, wanted)
        settled = drive(crowd, settings, count, wanted) if i == ROBOT else _walk(crowd, settings, me, count, wanted)

        me.pace = length(me.velocity)
        if not on_its_way or dot(me.at - me.mark, me.at - me.mark) > _HEADWAY**2:
            me.mark, me.marked = me.at, now
        circling = (now - me.marked - _CIRCLING) * speed > 2 * _HEADWAY
        held_up = speed > 0 and (circling or dot(me.velocity, me.aim) < 0.25 * speed)
        me.stalled = me.stalled + settings.dt if held_up else max(me.stalled - 2 * settings.dt, 0.0)
        if on_its_way:
            arrive_if_there(crowd, site, i)
        elif settled and not (me.walking or me.displaced):
            me.moving, me.velocity = False, 0j


@inline
def _reach(me: Body, settings: StepSettings, i: int) -> float:
    braking = (me.speed + settings.acceleration * settings.dt) ** 2 / (2 * settings.acceleration) if i == ROBOT else 0.0
    return max(ELBOW_ROOM, contact_reach(me.speed), braking / GENTLE + me.speed * settings.dt)


@inline
def _walk(crowd: Crowd, settings: StepSettings, me: Body, count: int, wanted: complex) -> bool:
    """Take a step towards the wanted velocity, and say whether the person has come to rest."""
    velocity = me.velocity + capped((wanted - me.velocity) * (1 / _RELAXATION), _AGILITY) * settings.dt
    if wanted == 0 and dot(velocity, velocity) < _STILL**2:
        me.velocity = 0j
        return True
    step = slide(crowd.contacts, count, velocity * settings.dt)
    me.at += step
    me.velocity = step * (1.0 / settings.dt)
    return False
