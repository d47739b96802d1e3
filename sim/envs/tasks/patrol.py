"""What the tasks share that start on the patrol, or drive to a goal."""

from passerby.core.cells import CELL
from passerby.core.geometry import dot
from passerby.core.jit import inline, jitable
from passerby.sim.envs.state import EnvState, Mission, Timetable
from passerby.sim.envs.tasks.base import put_robot, time_allowed, way_to_goal
from passerby.sim.state import ROBOT, Crowd
from passerby.sim.world.navigation import Site

REACHED = 0.4  # m from a waypoint
LOOK_AHEAD = 3  # points of its way, towards which the robot faces at the start


@jitable
def stretch_of(timetable: Timetable, point: int) -> int:
    """The number of the last waypoint at or before this point of the patrol."""
    stretch = 0
    while timetable.waypoints[stretch + 1] <= point:
        stretch += 1
    return stretch


@jitable
def start_route(crowd: Crowd, site: Site, timetable: Timetable, mission: Mission, point: int, metres: float) -> None:
    """From a point of the patrol to the next waypoint, and through more until the route has this length."""
    patrol, waypoints = timetable.patrol, timetable.waypoints
    count, first = len(waypoints) - 1, stretch_of(timetable, point)
    put_robot(crowd, patrol[point], patrol[(point + LOOK_AHEAD) % len(patrol)] - patrol[point])
    make_for(site, timetable, mission, (first + 1) % count)
    mission.shortest, mission.waypoints_left = (waypoints[first + 1] - point) * CELL, 1
    while mission.shortest < metres and mission.waypoints_left < count:
        stretch = (first + mission.waypoints_left) % count
        mission.shortest += (waypoints[stretch + 1] - waypoints[stretch]) * CELL
        mission.waypoints_left += 1
    mission.shortest -= REACHED * (2 * mission.waypoints_left - 1)
    mission.goal_radius, mission.time_limit = REACHED, time_allowed(mission.shortest / crowd.bodies[ROBOT].speed)


@inline
def make_for(site: Site, timetable: Timetable, mission: Mission, waypoint: int) -> None:
    """Make this waypoint of the patrol the goal."""
    mission.waypoint, mission.field = waypoint, timetable.first_goal + waypoint
    mission.goal = site.goals[mission.field].at


@inline
def follow_route(env: EnvState, dt: float) -> float:
    """See `Task.follow`. It ticks off each goal that is reached."""
    me, mission = env.crowd.bodies[ROBOT], env.mission[0]
    progress = dot(me.velocity, way_to_goal(env.site, env.route, mission, me.at))
    if dot(mission.goal - me.at, mission.goal - me.at) < mission.goal_radius**2:
        mission.waypoints_left -= 1
        mission.done = mission.waypoints_left == 0
        if not mission.done:
            make_for(env.site, env.timetable, mission, (mission.waypoint + 1) % (len(env.timetable.waypoints) - 1))
    return progress
