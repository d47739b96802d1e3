"""People who follow recorded tracks instead of walking. Each track is a leg, and a body takes its legs in turn."""

from passerby.core.geometry import dot, length, unit
from passerby.core.jit import inline, jitable, on_demand
from passerby.sim.people.itinerary import ROBOT_RANK
from passerby.sim.robot.motion import STOPPED
from passerby.sim.state import ROBOT, Body, Crowd
from passerby.tracks.paths import MAX_GAP

# Neither depends on the robot's brakes or speed, so that a policy gains nothing by those.
APPEAR_BEYOND = 1.5  # m from a policy's robot
_NOTICE = 1.5  # s of walking towards it that are added; the default robot needs about so long to see someone and stop
_SLACK = 1e-6  # s


@on_demand
def play_back(crowd: Crowd) -> None:
    """Put each person where their track is now. They are absent between tracks and in long gaps.

    Nobody appears next to a policy's robot, which could not have seen them coming. They appear once they are clear.
    """
    clock, t, at = crowd.clock[0], crowd.recorded_t, crowd.recorded_at
    for i in range(1, len(crowd.bodies)):
        me = crowd.bodies[i]
        if me.walking and clock.now > t[crowd.legs[me.leg].last_pose] + _SLACK:
            me.walking = me.present = False
            continue
        while not me.walking and clock.now >= crowd.legs[crowd.legs[me.leg].next].earliest - _SLACK:
            me.leg = crowd.legs[me.leg].next
            me.pose, me.walking = crowd.legs[me.leg].first_pose, clock.now <= t[crowd.legs[me.leg].last_pose] + _SLACK
            if me.walking:
                me.walk, clock.walks = clock.walks, clock.walks + 1
        if me.walking:
            last = crowd.legs[me.leg].last_pose
            while me.pose + 1 < last and t[me.pose + 1] <= clock.now:
                me.pose += 1
            later = min(me.pose + 1, last)
            gap, was_present = t[later] - t[me.pose], me.present
            me.present = 0 < gap <= MAX_GAP
            if me.present:
                me.velocity = (at[later] - at[me.pose]) * (1 / gap)
                me.at, me.pace = at[me.pose] + me.velocity * (clock.now - t[me.pose]), length(me.velocity)
            if me.present and not was_present:
                me.last_at = me.at
                me.present = not crowd.base[0].commanded or _is_clear(me, crowd.bodies[ROBOT].at - me.at)


@inline
def _is_clear(me: Body, to_robot: complex) -> bool:
    return length(to_robot) > APPEAR_BEYOND + _NOTICE * max(dot(me.velocity, unit(to_robot)), 0.0)


@jitable
def play_robot(robot: Body, to: complex, dt: float) -> None:
    """Move the robot to its next recorded position. People see it like a policy's robot, but nothing stops it."""
    robot.velocity = (to - robot.at) * (1 / dt)
    robot.at, robot.pace, robot.rank = to, length(robot.velocity), ROBOT_RANK
    robot.moving = robot.pace > 2 * STOPPED
    robot.aim = unit(robot.velocity) if robot.moving else robot.aim
