"""The observation: the robot's own state, its goal, and what its tracker and range sensors report. Never the truth."""

import math

import numpy as np

from passerby.core.cells import CELL
from passerby.core.geometry import capped, clamp, dot, unit
from passerby.core.jit import inline
from passerby.sim.envs.state import EnvState, Mission, ObservationBuffers, Singles
from passerby.sim.envs.tasks.base import way_to_goal
from passerby.sim.sensing.lidar import Scanner
from passerby.sim.sensing.sensor import scan_with
from passerby.sim.sensing.tracker import TrackerState, believed_pose
from passerby.sim.state import NOBODY, ROBOT

FASTEST = 5.0  # m/s; the bound on a tracked person's velocity
_MEMORY = 0.6  # s of detections that a velocity rests on


@inline
def smooth(buffers: ObservationBuffers, tracker: TrackerState, mission: Mission, step: int, dt: float) -> None:
    """Fold this step's detections into the estimates, by an alpha-beta filter that starts as a least-squares line.

    Without noise there is nothing to smooth, so the line goes through the last two detections.
    """
    memory = max(_MEMORY / dt, 2.0) if tracker.noise else 2.0
    for i in range(ROBOT + 1, len(tracker.targets)):
        target, estimate = tracker.targets[i], buffers.estimates[i]
        if target.last_detected != step or not target.detections:
            continue
        if target.detections == 1:
            estimate.at, estimate.velocity = target.estimate, 0j
        else:
            n, seconds = min(target.detections, memory), (step - estimate.step) * dt
            surprise = (target.estimate - estimate.at - estimate.velocity * seconds) * (1 / (n * (n + 1)))
            estimate.at += estimate.velocity * seconds + surprise * (4 * n - 2)
            estimate.velocity = capped(estimate.velocity + surprise * (6 / seconds), FASTEST)
        estimate.step = step
        if i == mission.target and target.reported:
            mission.goal = estimate.at


@inline
def is_tracked(tracker: TrackerState, i: int, step: int) -> bool:
    """Whether a target has a confirmed track that has not timed out."""
    return bool(tracker.targets[i].track != NOBODY and step - tracker.targets[i].last_detected <= tracker.timeout)


@inline
def observe(env: EnvState) -> None:
    """Write the observation. Offsets and velocities are in the robot's frame: x ahead, and y to the left.

    The robot has only its own estimate of its pose. So that, and the goal, carry the error of localisation.
    What it senses around itself does not.
    """
    buffers, site, tracker, mission, dt = env.buffers, env.site, env.tracker, env.mission[0], env.settings.dt
    me, base, clock = env.crowd.bodies[ROBOT], env.crowd.base[0], env.crowd.clock[0]
    at, forward = believed_pose(tracker, me.at, base.forward)
    to_robot, robot, goal, step = forward.conjugate(), buffers.robot, buffers.goal, clock.step - 1
    x = clamp(at.real, site.origin.real + CELL, site.origin.real + (site.cells.shape[1] - 1) * CELL)
    y = clamp(at.imag, site.origin.imag + CELL, site.origin.imag + (site.cells.shape[0] - 1) * CELL)
    # Rounded before the corner is added, so that a policy is given the same numbers wherever the map lies.
    robot[0], robot[1] = np.float32(x) + buffers.corner.real, np.float32(y) + buffers.corner.imag
    robot[2] = np.float32(math.atan2(forward.imag, forward.real))
    robot[3], robot[4] = np.float32(base.velocity.real), np.float32(base.turn_rate)
    robot[5] = np.float32((clock.step - env.episode[0].first_step + clock.done) * dt)
    if len(buffers.velocity):
        buffers.velocity[0], buffers.velocity[1] = base.velocity.real, base.velocity.imag
    offset = capped(mission.goal - at, buffers.reach) * to_robot
    way = way_to_goal(site, env.route, mission, at) * to_robot if mission.target == NOBODY else 0j
    way = unit(offset if way == 0 else way)
    goal[0], goal[1], goal[2], goal[3] = offset.real, offset.imag, way.real, way.imag

    listed = _list_nearest(buffers, tracker, at, mission.target, step)
    for n in range(len(buffers.tracks)):
        row, i = buffers.people[n], buffers.order[n]
        if n < listed:
            estimate = buffers.estimates[i]
            there = estimate.at + estimate.velocity * ((step - estimate.step + clock.done) * dt)
            offset, velocity = capped(there - at, buffers.reach) * to_robot, estimate.velocity * to_robot
            row[0], row[1], row[2], row[3] = offset.real, offset.imag, velocity.real, velocity.imag
            row[4], row[5], buffers.tracks[n] = 1.0, i == mission.target, tracker.targets[i].track
        elif buffers.tracks[n] != NOBODY:
            row[0] = row[1] = row[2] = row[3] = row[4] = row[5] = 0.0
            buffers.tracks[n] = NOBODY
    scan_with(buffers.scanner, env.sensor, env.crowd.bodies, base.forward)
    _read_ranges(buffers.proximity, buffers.scanner)
    _read_ranges(buffers.lidar, env.sensor.scanner)


@inline
def _read_ranges(ranges: Singles, scanner: Scanner) -> None:
    for beam in range(len(ranges)):
        ranges[beam] = min(1.0 / scanner.nearness[beam], scanner.range)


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
