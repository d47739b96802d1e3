"""The observation: the robot's own state, its goal, and what its tracker and lidar report. Never the truth."""

import numpy as np

from passerby.core.geometry import capped, dot, unit
from passerby.core.jit import inline
from passerby.sim.envs.state import Episode, ObservationBuffers
from passerby.sim.envs.tasks import APPROACH
from passerby.sim.sensing.lidar import Scanner
from passerby.sim.sensing.tracker import TrackerState
from passerby.sim.state import NOBODY, ROBOT, Crowd
from passerby.sim.world.navigation import Site, downhill

FASTEST = 5.0  # m/s; the bound on a tracked person's velocity
_MEMORY = 0.6  # s of detections that a velocity rests on


@inline
def smooth(buffers: ObservationBuffers, tracker: TrackerState, episode: Episode, step: int, dt: float) -> None:
    """Fold this step's detections into the estimates, by an alpha-beta filter that starts as a least-squares line."""
    for i in range(ROBOT + 1, len(tracker.targets)):
        target, estimate = tracker.targets[i], buffers.estimates[i]
        if target.last_detected != step or not target.detections:
            continue
        if target.detections == 1:
            estimate.at, estimate.velocity = target.estimate, 0j
        else:
            n, seconds = min(target.detections, _MEMORY / dt), (step - estimate.step) * dt
            surprise = (target.estimate - estimate.at - estimate.velocity * seconds) * (1 / (n * (n + 1)))
            estimate.at += estimate.velocity * seconds + surprise * (4 * n - 2)
            estimate.velocity = capped(estimate.velocity + surprise * (6 / seconds), FASTEST)
        estimate.step = step
        if i == episode.target and target.reported:
            episode.goal = estimate.at


@inline
def is_tracked(tracker: TrackerState, i: int, step: int) -> bool:
    """Whether a target has a confirmed track that has not timed out."""
    return bool(tracker.targets[i].track != NOBODY and step - tracker.targets[i].last_detected <= tracker.timeout)


@inline
def observe(
    buffers: ObservationBuffers, crowd: Crowd, site: Site, tracker: TrackerState, episode: Episode, dt: float
) -> None:
    """Write all but the lidar. Offsets and velocities are in the robot's frame: x ahead, and y to the left."""
    me, base, step = crowd.bodies[ROBOT], crowd.base[0], crowd.clock[0].step - 1
    to_robot, robot, goal = base.forward.conjugate(), buffers.robot, buffers.goal
    done = crowd.clock[0].done
    # Rounded before the corner is added, so that a policy is given the same numbers wherever the map lies.
    robot[0], robot[1] = np.float32(me.at.real) + buffers.corner.real, np.float32(me.at.imag) + buffers.corner.imag
    robot[2], robot[3], robot[4] = np.float32(base.heading), np.float32(base.speed), np.float32(base.turn_rate)
    robot[5] = np.float32((step + 1 - episode.first_step + done) * dt)
    offset = capped(episode.goal - me.at, buffers.reach) * to_robot
    way = unit(offset if episode.task == APPROACH else downhill(site, me.goal, me.at) * to_robot)
    goal[0], goal[1], goal[2], goal[3] = offset.real, offset.imag, way.real, way.imag

    listed = _list_nearest(buffers, tracker, me.at, episode.target, step)
    for n in range(len(buffers.tracks)):
        row, i = buffers.people[n], buffers.order[n]
        if n < listed:
            estimate = buffers.estimates[i]
            at = estimate.at + estimate.velocity * ((step - estimate.step + done) * dt)
            offset, velocity = capped(at - me.at, buffers.reach) * to_robot, estimate.velocity * to_robot
            row[0], row[1], row[2], row[3] = offset.real, offset.imag, velocity.real, velocity.imag
            row[4], row[5], buffers.tracks[n] = 1.0, i == episode.target, tracker.targets[i].track
        elif buffers.tracks[n] != NOBODY:
            row[0] = row[1] = row[2] = row[3] = row[4] = row[5] = 0.0
            buffers.tracks[n] = NOBODY


@inline
def read_lidar(buffers: ObservationBuffers, scanner: Scanner) -> None:
    """Write the ranges of the latest scan."""
    for beam in range(len(buffers.lidar)):
        buffers.lidar[beam] = min(1.0 / scanner.nearness[beam], scanner.range)


@inline
def _list_nearest(buffers: ObservationBuffers, tracker: TrackerState, at: complex, target: int, step: int) -> int:
    """Sort the nearest tracked targets into `order`, with the one to approach first, and count them."""
    listed, order, estimates = 0, buffers.order, buffers.estimates
    for i in range(ROBOT + 1, len(tracker.targets)):
        if is_tracked(tracker, i, step):
            estimates[i].distance = -1.0 if i == target else dot(estimates[i].at - at, estimates[i].at - at)
            n = listed
            while n > 0 and estimates[order[n - 1]].distance > estimates[i].distance:
                order[n], n = order[n - 1], n - 1
            order[n], listed = i, min(listed + 1, len(buffers.tracks))
    return listed
