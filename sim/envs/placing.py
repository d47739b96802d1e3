"""Put everyone where their plan has them at some moment of a day, without simulating up to it."""

from passerby.core.arrays import Points
from passerby.core.cells import CELL
from passerby.core.geometry import clamp, dot, length, to_segment
from passerby.core.jit import jitable, on_demand
from passerby.core.rng import Stream, uniform
from passerby.sim.envs.state import WARM_UP, Timetable
from passerby.sim.people.itinerary import come_in, set_out
from passerby.sim.robot.motion import driving_time
from passerby.sim.state import NEVER, ROBOT, Body, Crowd, StepSettings
from passerby.sim.world.navigation import Site, clearance_at, downhill, trace

_CLEAR_VIEW = 1.2  # m to either side
_GAP, _WALL_GAP = 0.15, 0.02  # m that someone who is put down leaves to other bodies, and to walls
_FROM_ROBOT = 1.0  # m between centres
_OFF_LINE = 0.3  # m, at most, by which people who are timed to meet the robot start beside their best way


@jitable
def place_people(
    crowd: Crowd, site: Site, timetable: Timetable, day: int, path: Points, focus: int, view: complex
) -> None:
    """At the clock's time, around the robot. Those who stay somewhere come first, as they have less choice.

    Of the walkers, the body `focus` comes first, and the others keep out of the line of sight `view`, unless it is 0.
    """
    people = len(crowd.bodies) - 1
    for walkers in range(2):
        for turn in range(people):
            i = 1 + (max(focus, 1) - 1 + turn) % people
            me, now = crowd.bodies[i], crowd.clock[0].now
            leg = timetable.bodies[day, i].leg
            begun, cycle = timetable.starts[leg], timetable.cycles[day, i]
            if now < begun or me.present:
                continue
            planned = begun + (now - begun) % cycle if cycle > 0 else now
            before = leg
            while crowd.legs[leg].next > leg and timetable.starts[crowd.legs[leg].next] <= planned:
                before, leg = leg, crowd.legs[leg].next
            if (planned < timetable.ends[leg] and not me.antipodal) != walkers:
                continue
            me.leg = leg
            if walkers:
                goal = crowd.legs[leg].goal
                count = trace(site, site.ways[goal], site.goals[crowd.legs[before].goal].at, site.goals[goal].at, path)
                gone = int((planned - timetable.starts[leg]) * me.speed / CELL)
                if _walk_from(crowd, site, i, path[min(gone, count - 1) : count], view * (i != focus)):
                    continue
            following = crowd.legs[leg].next
            leaves = timetable.starts[following] if following > leg else begun + cycle if cycle > 0 else NEVER
            away = crowd.legs[leg].outside and before != leg
            if not away:
                come_in(crowd, site, me)
            me.wake = leaves + (now - planned) if away or me.present else now


@on_demand
def place_meetings(
    crowd: Crowd, site: Site, settings: StepSettings, route: Points, path: Points, stream: Stream
) -> None:
    """Place those whom the scenario times to meet a robot that drives along `route` at full speed."""
    robot, now = crowd.bodies[ROBOT], crowd.clock[0].now
    begins = now + round(WARM_UP / settings.dt) * settings.dt
    late, aside, beside = 0.0, 0.0, 0.0
    for i in range(ROBOT + 1, len(crowd.bodies)):
        me = crowd.bodies[i]
        if me.wake == NEVER or not (me.antipodal or me.meets):
            continue
        first, walk = me.leg, crowd.legs[crowd.legs[me.leg].next]
        if me.antipodal:  # all set out from rest as the episode begins
            come_in(crowd, site, me)
            me.wake = begins - 0.5 * settings.dt
            continue
        if beside > 0:  # the one before walks with this one
            aside -= beside
        else:
            late, aside = (
                (2 * uniform(stream) - 1) * me.meeting_within,
                (2 * uniform(stream) - 1) * _OFF_LINE + walk.beside,
            )
        beside = walk.beside
        origin, goal = site.goals[crowd.legs[first].goal].at, site.goals[walk.goal].at
        way = path[: trace(site, site.ways[walk.goal], origin, goal, path)]
        meets = begins + driving_time(_nearest(route, me.meeting) * CELL, robot.speed, settings.acceleration)
        sets_out = meets + late - _nearest(way, me.meeting) * CELL / me.speed
        if sets_out < now:
            way = way[min(int((now - sets_out) * me.speed / CELL), len(way) - 1) :]
            for n in range(len(way)):
                room = max(clearance_at(site, way[n]) - me.radius - 2 * _WALL_GAP, 0.0)
                way[n] += downhill(site, walk.goal, way[n]) * 1j * clamp(aside, -room, room)
            me.leg = crowd.legs[first].next
        if sets_out >= now or not _walk_from(crowd, site, i, way, 0j):
            me.leg = first
            come_in(crowd, site, me)
            me.wake = sets_out


@jitable
def _nearest(points: Points, at: complex) -> int:
    nearest = 0
    for n in range(len(points)):
        nearest = n if length(points[n] - at) < length(points[nearest] - at) else nearest
    return nearest


@jitable
def _walk_from(crowd: Crowd, site: Site, i: int, points: Points, view: complex) -> bool:
    """Set someone walking from the first of these points that is free, if one is."""
    me = crowd.bodies[i]
    for at in points:
        in_view = view != 0 and length(to_segment(at, crowd.bodies[ROBOT].at, view)) < _CLEAR_VIEW
        if not in_view and _is_free(crowd, site, me, at):
            me.present, me.at, me.last_at = True, at, at
            set_out(crowd, site, i, me.leg)
            me.aim, me.mark, me.pace = downhill(site, me.goal, at), at, me.speed
            me.velocity = me.aim * me.speed
            return True
    return False


@jitable
def _is_free(crowd: Crowd, site: Site, me: Body, at: complex) -> bool:
    for other in crowd.bodies:
        if other.present and dot(other.at - at, other.at - at) < (me.radius + other.radius + _GAP) ** 2:
            return False
    return clearance_at(site, at) > me.radius + _WALL_GAP and length(at - crowd.bodies[ROBOT].at) > _FROM_ROBOT
