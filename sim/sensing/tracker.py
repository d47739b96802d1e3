"""From who is visible to the partial, noisy tracks that a real people tracker reports."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from passerby.core.arrays import Points
from passerby.core.geometry import direction, dot, length
from passerby.core.intrinsics import clear
from passerby.core.jit import Record, Records, inline, jitable
from passerby.core.references import by_reference
from passerby.core.rng import Stream, normal_pair, uniform, wander
from passerby.scenarios.schema import Tracker
from passerby.sim.sensing.sensor import SensorState, in_view
from passerby.sim.state import NEVER, NOBODY, NOWHERE, ROBOT

FALSE_TRACKS = 4  # false tracks at one time
_FALSE_TRACK_LIFE = 3.0  # s on average
_SWITCH_WITHIN = 0.8  # m
_DRIFT_LENGTH = 5.0  # m driven, over which the localisation error stays correlated


class Target(Record):
    """What the tracker holds for a body or, after the bodies, for a false track."""

    track: int  # or NOBODY
    born: int  # the step at which that track began
    reported: bool  # it has a pose in this step
    estimate: complex
    at: complex  # the truth
    noise: complex  # in standard deviations
    detections: int
    last_detected: int
    false_until: int  # the step at which a false track ends


class TrackerStatus(Record):
    """The tracker's own state."""

    tracks: int
    robot_at: complex
    drift: complex  # of the position, in standard deviations
    heading_drift: complex  # the same; only the real part is used
    twist: complex  # that, as a rotation


@by_reference
class TrackerState(NamedTuple):
    """The scenario's `tracker` settings, counted in steps, and the tracker's arrays."""

    faultless: bool  # then it needs no random numbers
    noise: float
    noise_kept: float
    drift: float
    heading_drift: float
    misses: float
    confirmation: int
    timeout: int
    breaks: float
    switches: float
    false_tracks: float  # the chance in a step that some corner is tried
    false_track_life: float
    corners: NDArray[np.complex128]
    stream: Stream
    status: Records  # one TrackerStatus
    targets: Records


def in_steps(seconds: float, dt: float) -> float:
    """A duration in steps, without the error of the division. An endless one still fits in an integer."""
    return round(min(seconds / dt, NEVER), 9)


def build_tracker(
    config: Tracker, corners: Points, dt: float, bodies: int, seed: np.random.SeedSequence
) -> TrackerState:
    """The tracker before its first detection. False tracks appear on the `corners` of furniture."""
    rng = np.random.default_rng(seed)
    drifts = rng.normal(size=4).view(np.complex128)
    faults = config.noise, config.drift, config.heading_drift, config.misses, config.breaks, config.switches
    tracker = TrackerState(
        faultless=not (any(faults) or config.false_tracks * len(corners)),
        noise=config.noise,
        noise_kept=math.exp(-dt / config.noise_time) if config.noise_time else 0.0,
        drift=config.drift,
        heading_drift=config.heading_drift,
        misses=config.misses,
        confirmation=math.ceil(in_steps(config.confirmation, dt)),
        timeout=math.floor(in_steps(config.timeout, dt)),
        breaks=config.breaks,
        switches=config.switches * dt,
        false_tracks=config.false_tracks * len(corners) * dt / 3600,
        false_track_life=_FALSE_TRACK_LIFE / dt,
        corners=corners,
        stream=rng.integers(2**63, size=1, dtype=np.uint64),
        status=TrackerStatus.array(1),
        targets=Target.array(bodies + FALSE_TRACKS * (config.false_tracks * len(corners) > 0)),
    )
    restart_tracker(tracker, *drifts)
    return tracker


@jitable
def restart_tracker(tracker: TrackerState, drift: complex, heading_drift: complex) -> None:
    """Forget every track, and begin with these errors of localisation, in standard deviations."""
    clear(tracker.targets)
    clear(tracker.status)
    for target in tracker.targets:
        target["track"] = NOBODY
    status = tracker.status[0]
    status["drift"], status["heading_drift"], status["robot_at"] = drift, heading_drift, NOWHERE
    status["twist"] = 1.0


@jitable
def track(tracker: TrackerState, sensor: SensorState, bodies: Records, forward: complex, step: int) -> None:
    """Update every target, and set `reported` and `estimate` on those that give a pose."""
    status, stream, robot = tracker.status[0], tracker.stream, bodies[ROBOT].at
    if robot != status.robot_at and not tracker.faultless:
        kept = math.exp(-length(robot - status.robot_at) / _DRIFT_LENGTH)
        status.robot_at, status.drift = robot, wander(stream, status.drift, kept)
        status.heading_drift = wander(stream, status.heading_drift, kept)
        status.twist = direction(status.heading_drift.real * tracker.heading_drift)
    if uniform(stream) < tracker.false_tracks:
        _spawn_false_track(tracker, len(bodies), step)
    for i in range(1, len(tracker.targets)):
        target = tracker.targets[i]
        target.reported = False
        if i < len(bodies):
            seen, at = sensor.visible[i], bodies[i].at
        else:
            seen, at = step < target.false_until and in_view(sensor, robot, forward, target.at), target.at
        if seen and uniform(stream) >= tracker.misses:
            _detect(tracker, target, at, step)
            error = status.drift * tracker.drift + target.noise * tracker.noise
            target.estimate = at + (at - robot) * (status.twist - 1) + error
    if tracker.switches:
        _switch_identities(tracker, sensor)


@inline
def believed_pose(tracker: TrackerState, at: complex, forward: complex) -> tuple[complex, complex]:
    """Where the robot takes itself to be, and the way it takes itself to face. It maps all that it sees from there."""
    status = tracker.status[0]
    return at + status.drift * tracker.drift, forward * status.twist


@inline
def _detect(tracker: TrackerState, target: Target, at: complex, step: int) -> None:
    lost = step - target.last_detected > tracker.timeout + 1 or not target.detections
    if lost or (target.track != NOBODY and uniform(tracker.stream) < tracker.breaks * length(at - target.at)):
        target.track, target.detections, target.noise = NOBODY, 0, normal_pair(tracker.stream)
    elif not tracker.faultless:
        target.noise = wander(tracker.stream, target.noise, tracker.noise_kept)
    target.at, target.last_detected = at, step
    target.detections += 1
    if target.track == NOBODY and target.detections > tracker.confirmation:
        target.track, target.born = tracker.status[0].tracks, step
        tracker.status[0].tracks += 1
    target.reported = target.track != NOBODY


@inline
def _spawn_false_track(tracker: TrackerState, first_false: int, step: int) -> None:
    """Put a false target on some corner. It is reported only while that corner is in view."""
    corner = tracker.corners[int(uniform(tracker.stream) * len(tracker.corners))]
    for i in range(first_false, len(tracker.targets)):
        target = tracker.targets[i]
        if step >= target.false_until:
            life = -math.log(1 - uniform(tracker.stream)) * tracker.false_track_life
            target.at, target.detections, target.false_until = corner, 0, step + int(life)
            return


@inline
def _switch_identities(tracker: TrackerState, sensor: SensorState) -> None:
    for n in range(sensor.surroundings[0].in_view):
        a = tracker.targets[sensor.in_view[n]]
        for m in range(n if a.reported else 0):
            b = tracker.targets[sensor.in_view[m]]
            close = b.reported and dot(a.at - b.at, a.at - b.at) < _SWITCH_WITHIN**2
            if close and uniform(tracker.stream) < tracker.switches:
                a.track, b.track, a.born, b.born = b.track, a.track, b.born, a.born
