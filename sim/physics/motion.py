"""One step of each body that follows a plan."""

from passerby.core.geometry import capped, dot, length, unit
from passerby.core.jit import inline, jitable
from passerby.sim.people.detours import DETOUR_PACE, follow_detour
from passerby.sim.people.itinerary import arrive_if_there
from passerby.sim.people.registry import steer
from passerby.sim.people.right_of_way import make_way
from passerby.sim.people.route_following import follow_way, look_up_ways
from passerby.sim.physics.contacts import ELBOW_ROOM, contact_reach, ease, find_contacts, slide
from passerby.sim.robot.scripted import GENTLE, caution_among, drive
from passerby.sim.state import ROBOT, Body, Crowd, StepSettings
from passerby.sim.world.navigation import Site

_HEADWAY, _CIRCLING = 0.8, 3.0  # whoever takes these seconds too long over these metres is held up
_HELD_UP = 0.25  # and so is whoever advances at less than this share of the speed that they want
_RECOVERY = 2.0  # s of being held up that each second of progress makes up for
# ORCA and social forces jam for good in doors. So whoever is held up this long queues by the first model for a while.
_JAMMED, _UNJAM = 1.5, 8.0  # s
_STILL = 0.03  # m/s


@jitable
def move_bodies(crowd: Crowd, site: Site, settings: StepSettings) -> None:
    """Move each body that is not at rest."""
    now = crowd.clock[0].now
    look_up_ways(crowd, site)
    for i in range(int(crowd.base[0].commanded), len(crowd.bodies)):
        me = crowd.bodies[i]
        if not me.moving:
            continue
        on_its_way = (me.walking or me.displaced) and now >= me.paused_until and now >= me.yields_until
        count = find_contacts(crowd, site, i, _reach(me, settings, i), settings.solid or i == ROBOT)
        if not on_its_way:
            wanted = make_way(crowd, site, settings, me) if now < me.yields_until else 0j
            speed = length(wanted)
            me.aim = unit(wanted) if speed > 0 else me.aim
        elif me.detour != 0:
            me.aim, speed = follow_detour(crowd, me), me.speed * DETOUR_PACE
            wanted = me.aim * speed
        else:
            me.aim, speed = follow_way(crowd, site, i)
            if i == ROBOT and crowd.legs[me.leg].stopping:
                speed *= caution_among(crowd, me)
                me.rank = me.rank if speed > 0 else -now  # having stopped for them, it makes way too
            me.jammed_until = now + _UNJAM if me.stalled > _JAMMED else me.jammed_until
            model = 0 if i == ROBOT or now < me.jammed_until else settings.walking_model
            wanted = steer(model, crowd, site, settings, i, speed, count)
        wanted = ease(crowd.contacts, count, wanted)
        settled = drive(crowd, settings, count, wanted) if i == ROBOT else _walk(crowd, settings, me, count, wanted)

        me.pace = length(me.velocity)
        if not on_its_way or dot(me.at - me.mark, me.at - me.mark) > _HEADWAY**2:
            me.mark, me.marked = me.at, now
        circling = (now - me.marked - _CIRCLING) * speed > 2 * _HEADWAY
        held_up = speed > 0 and (circling or dot(me.velocity, me.aim) < _HELD_UP * speed)
        me.stalled = me.stalled + settings.dt if held_up else max(me.stalled - _RECOVERY * settings.dt, 0.0)
        if on_its_way:
            arrive_if_there(crowd, site, i)
        elif settled and not (me.walking or me.displaced):
            me.moving, me.velocity = False, 0j


@inline
def _reach(me: Body, settings: StepSettings, i: int) -> float:
    """The gap within which a wall or a body can matter in this step."""
    braking = (me.speed + settings.acceleration * settings.dt) ** 2 / (2 * settings.acceleration) if i == ROBOT else 0.0
    return max(ELBOW_ROOM, contact_reach(me.speed), braking / GENTLE + me.speed * settings.dt)


@inline
def _walk(crowd: Crowd, settings: StepSettings, me: Body, count: int, wanted: complex) -> bool:
    """Take a step towards the wanted velocity, and say whether the person has come to rest."""
    acceleration = capped((wanted - me.velocity) * (1 / max(settings.relaxation, settings.dt)), settings.agility)
    velocity = me.velocity + acceleration * settings.dt
    if wanted == 0 and dot(velocity, velocity) < _STILL**2:
        me.velocity = 0j
        return True
    step = slide(crowd.contacts, count, velocity * settings.dt)
    me.at += step
    me.velocity = step * (1.0 / settings.dt)
    return False
