"""From who is visible to the partial, noisy tracks that a real people tracker reports."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from passerby.core.arrays import Points
from passerby.core.geometry import direction, dot, length
from passerby.core.jit import Record, Records, inline, part
from passerby.core.rng import Stream, normal_pair, uniform, wander
from passerby.scenarios.schema import Tracker
from passerby.sim.sensing.sensor import Eyes, in_view
from passerby.sim.state import NEVER, NOBODY, ROBOT

GHOSTS = 4  # false tracks at one time
_GHOST_LIFE = 3.0  # s on average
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
    haunts_until: int  # the step at which a false track ends


class Belief(Record):
    """The tracker's own state."""

    tracks: int
    robot_at: complex
    drift: complex  # of the position, in standard deviations
    heading_drift: complex  # the same; only the real part is used
    twist: complex  # that, as a rotation


class Faults(NamedTuple):
    """The scenario's `tracker` settings, counted in steps, and the tracker's arrays."""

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
    ghost_life: float
    corners: NDArray[np.complex128]
    stream: Stream
    belief: Records  # one Belief
    targets: Records


def in_steps(seconds: float, dt: float) -> float:
    """A duration in steps, without the error of the division. An endless one still fits in an integer."""
    return round(min(seconds / dt, NEVER), 9)


def build_tracker(tracker: Tracker, corners: Points, dt: float, bodies: int, seed: np.random.SeedSequence) -> Faults:
    """The tracker before its first detection. False tracks appear on the `corners` of furniture."""
    targets, belief, rng = Target.array(bodies + GHOSTS), Belief.array(1), np.random.default_rng(seed)
    targets["track"] = NOBODY
    belief["drift"], belief["heading_drift"] = rng.normal(size=4).view(np.complex128)
    belief["robot_at"] = 1e12
    return Faults(
        noise=tracker.noise,
        noise_kept=math.exp(-dt / tracker.noise_time) if tracker.noise_time else 0.0,
        drift=tracker.drift,
        heading_drift=tracker.heading_drift,
        misses=tracker.misses,
        confirmation=math.ceil(in_steps(tracker.confirmation, dt)),
        timeout=math.floor(in_steps(tracker.timeout, dt)),
        breaks=tracker.breaks,
        switches=tracker.switches * dt,
        false_tracks=tracker.false_tracks * len(corners) * dt / 3600,
        ghost_life=_GHOST_LIFE / dt,
        corners=corners,
        stream=rng.integers(2**63, size=1, dtype=np.uint64),
        belief=belief,
        targets=targets,
    )


@part
def track(faults: Faults, eyes: Eyes, bodies: Records, forward: complex, step: int) -> None:
    """Update every target, and set `reported` and `estimate` on those that give a pose."""
    belief, stream, robot = faults.belief[0], faults.stream, bodies[ROBOT].at
    if robot != belief.robot_at:
        kept = math.exp(-length(robot - belief.robot_at) / _DRIFT_LENGTH)
        belief.robot_at, belief.drift = robot, wander(stream, belief.drift, kept)
        belief.heading_drift = wander(stream, belief.heading_drift, kept)
        belief.twist = direction(belief.heading_drift.real * faults.heading_drift)
    if uniform(stream) < faults.false_tracks:
        _haunt(faults, len(bodies), step)
    for i in range(1, len(faults.targets)):
        target = faults.targets[i]
        target.reported = False
        if i < len(bodies):
            seen, at = eyes.visible[i], bodies[i].at
        else:
            seen, at = step < target.haunts_until and in_view(eyes, robot, forward, target.at), target.at
        if seen and uniform(stream) >= faults.misses:
            _detect(faults, target, at, step)
            error = belief.drift * faults.drift + target.noise * faults.noise
            target.estimate = at + (at - robot) * (belief.twist - 1) + error
    if faults.switches:
        _switch_identities(faults, eyes)


@inline
def _detect(faults: Faults, target: Target, at: complex, step: int) -> None:
    lost = step - target.last_detected > faults.timeout + 1 or not target.detections
    if lost or (target.track != NOBODY and uniform(faults.stream) < faults.breaks * length(at - target.at)):
        target.track, target.detections, target.noise = NOBODY, 0, normal_pair(faults.stream)
    else:
        target.noise = wander(faults.stream, target.noise, faults.noise_kept)
    target.at, target.last_detected = at, step
    target.detections += 1
    if target.track == NOBODY and target.detections > faults.confirmation:
        target.track, target.born = faults.belief[0].tracks, step
        faults.belief[0].tracks += 1
    target.reported = target.track != NOBODY


@inline
def _haunt(faults: Faults, first_ghost: int, step: int) -> None:
    """Put a false target on some corner. It is reported only while that corner is in view."""
    corner = faults.corners[int(uniform(faults.stream) * len(faults.corners))]
    for i in range(first_ghost, len(faults.targets)):
        ghost = faults.targets[i]
        if step >= ghost.haunts_until:
            life = -math.log(1 - uniform(faults.stream)) * faults.ghost_life
            ghost.at, ghost.detections, ghost.haunts_until = corner, 0, step + int(life)
            return


@inline
def _switch_identities(faults: Faults, eyes: Eyes) -> None:
    for n in range(eyes.surroundings[0].in_view):
        a = faults.targets[eyes.in_view[n]]
        for m in range(n if a.reported else 0):
            b = faults.targets[eyes.in_view[m]]
            close = b.reported and dot(a.at - b.at, a.at - b.at) < _SWITCH_WITHIN**2
            if close and uniform(faults.stream) < faults.switches:
                a.track, b.track, a.born, b.born = b.track, a.track, b.born, a.born
