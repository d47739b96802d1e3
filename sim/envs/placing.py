"""Put everyone where their plan has them at some moment of a day, without simulating up to it."""

from passerby.core.arrays import Points
from passerby.core.cells import CELL
from passerby.core.geometry import dot, length, to_segment
from passerby.core.jit import jitable
from passerby.sim.envs.state import Timetable
from passerby.sim.people.itinerary import come_in, set_out
from passerby.sim.state import NEVER, ROBOT, Body, Crowd
from passerby.sim.world.navigation import Site, clearance_at, downhill, trace

_CLEAR_VIEW = 1.2  # m to either side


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
            if now < begun:
                continue
            planned = begun + (now - begun) % cycle if cycle > 0 else now
            before = leg
            while crowd.legs[leg].next > leg and timetable.starts[crowd.legs[leg].next] <= planned:
                before, leg = leg, crowd.legs[leg].next
            if (planned < timetable.ends[leg]) != walkers:
                continue
            me.leg = leg
            if walkers:
                count = trace(site, crowd.legs[leg].goal, site.goals[crowd.legs[before].goal].at, path)
                gone = int((planned - timetable.starts[leg]) * me.speed / CELL)
                if _walk_from(crowd, site, i, path[min(gone, count - 1) : count], view * (i != focus)):
                    continue
            following = crowd.legs[leg].next
            leaves = timetable.starts[following] if following > leg else begun + cycle if cycle > 0 else NEVER
            away = crowd.legs[leg].outside and before != leg
            if not away:
                come_in(crowd, site, me)
            me.wake = leaves + (now - planned) if away or me.present else now


@jitable
def _walk_from(crowd: Crowd, site: Site, i: int, points: Points, view: complex) -> bool:
    """Set someone walking from the first of these points that is free, if one is."""
    me = crowd.bodies[i]
    for at in points:
        in_view = view != 0 and length(to_segment(at, crowd.bodies[ROBOT].at, view)) < _CLEAR_VIEW
        if not in_view and _is_free(crowd, site, me, at):
            me.present, me.at = True, at
            set_out(crowd, site, i, me.leg)
            me.aim, me.mark, me.pace = downhill(site, me.goal, at), at, me.speed
            me.velocity = me.aim * me.speed
            return True
    return False


@jitable
def _is_free(crowd: Crowd, site: Site, me: Body, at: complex) -> bool:
    for other in crowd.bodies:
        if other.present and dot(other.at - at, other.at - at) < (me.radius + other.radius + 0.15) ** 2:
            return False
    return clearance_at(site, at) > me.radius + 0.02 and length(at - crowd.bodies[ROBOT].at) > 1.0
