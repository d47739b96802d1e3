"""One particle: a person who goes on as an analogue did, at their own pace, and then as another walk did."""

import math

from passerby.core.arrays import Points
from passerby.core.geometry import clamp, dot, length, unit
from passerby.core.jit import inline, jitable
from passerby.core.rng import Stream, normal_pair, uniform, wander
from passerby.dynamics.forecasts.analogues import Library
from passerby.dynamics.forecasts.obstacles import Obstacles, blocker, slide
from passerby.dynamics.forecasts.settings import ForecasterSettings
from passerby.dynamics.forecasts.walks import LATEST, STEP, TREND, VELOCITY

_PACES = (0.4, 2.0)  # how much slower or faster than a walk a particle may go
_STANDING_DRIFT = 0.3  # the share of the unguided drift that someone who stands has
_WALKING = 1.0  # m/s, from which they have all of it


@jitable
def follow(
    library: Library,
    obstacles: Obstacles,
    settings: ForecasterSettings,
    motion: Points,
    row: int,
    choices: Stream,
    noise: Stream,
    drift: float,
    path: Points,
) -> float:
    """Fill `path` on from its first position, and return the share of its weight that the particle keeps.

    It starts on the moment `row`, or with -1 goes straight on. `drift` is 0 for a particle without noise.
    """
    at, trend, velocity = path[0], motion[TREND], _start_velocity(settings, motion)
    speed, kept = _speed(settings, motion), 1.0
    gain = settings.pace_gain / (1 + (length(motion[VELOCITY] - trend) / settings.pace_doubt) ** 2)
    pace, own, clock, end = 1.0, velocity, float(row), 0
    if row >= 0:
        pace, end = _pace(settings, speed, gain, library.motion[row]), library.last[library.walk[row]]
        own = velocity - _start_velocity(settings, library.motion[row]) * pace
    own_kept, pace_kept = math.exp(-STEP / settings.inertia), math.exp(-STEP / settings.pace_seconds)
    drift_kept, stray = math.exp(-STEP / settings.drift_seconds), normal_pair(noise) if drift else 0j
    strayed, linked = 0j, False
    for step in range(1, len(path)):
        if row >= 0 and clock + 0.5 * pace > end:
            row = _link(library, settings, library.walk[end], at - strayed, velocity, trend, choices)
            if row < 0:
                own, kept = velocity, 0.0
            else:
                linked = True
                kept *= math.pow(library.progress[library.walk[end]], settings.progress_power)
                pace, end = _pace(settings, speed, gain, library.motion[row]), library.last[library.walk[row]]
                own, clock = (velocity - library.motion[row, VELOCITY] * pace) * settings.link_inertia, float(row)
        if row < 0:
            move, guide = own * STEP, at
            spread = settings.unguided_drift * clamp(length(own) / _WALKING, _STANDING_DRIFT, 1.0)
        else:
            here, guide = _along(library, clock, end), _along(library, clock + pace, end)
            clock, pace, own = clock + pace, 1 + (pace - 1) * pace_kept, own * own_kept
            side = unit(guide - here) * 1j
            merge = side * (dot(here - at + strayed, side) * STEP / settings.merge_seconds)
            move, spread = guide - here + own * STEP + merge, drift + settings.link_drift * linked
        velocity += (move * (1 / STEP) - velocity) * 0.5  # over about a second
        trend += (move * (1 / STEP) - trend) * (STEP / settings.memory)
        speed += (length(velocity) - speed) * (STEP / settings.memory)
        if drift:
            stray = wander(noise, stray, drift_kept)
            move, strayed = move + stray * (spread * STEP), strayed + stray * (spread * STEP)
        if blocker(obstacles, at, at + move) < 0:
            at += move
        else:  # towards the walk itself, which found the door
            at, strayed = slide(obstacles, at, at + (unit(guide - at) * length(move) if row >= 0 else move)), 0j
        path[step] = at
    return max(kept, settings.leaving_weight)


@inline
def _start_velocity(settings: ForecasterSettings, motion: Points) -> complex:
    return complex(motion[VELOCITY] + (motion[LATEST] - motion[VELOCITY]) * settings.latest_share)


@inline
def _speed(settings: ForecasterSettings, motion: Points) -> float:
    return length(motion[VELOCITY]) * (1 - settings.trend_share) + length(motion[TREND]) * settings.trend_share


@inline
def _pace(settings: ForecasterSettings, speed: float, gain: float, motion: Points) -> float:
    ratio = (speed + settings.pace_offset) / (_speed(settings, motion) + settings.pace_offset)
    return clamp(math.pow(ratio, gain), _PACES[0], _PACES[1])


@inline
def _along(library: Library, clock: float, end: int) -> complex:
    """The position between two moments. Past the walk's end, its last step goes on."""
    row = min(int(clock), end - 1)
    return complex(library.at[row] + (library.at[row + 1] - library.at[row]) * (clock - row))


@jitable
def _link(
    library: Library,
    settings: ForecasterSettings,
    walk: int,
    at: complex,
    velocity: complex,
    trend: complex,
    choices: Stream,
) -> int:
    """Draw the moment that continues a walk, by how like the particle it is; or -1, if the particle leaves."""
    chosen, total = -1, 0.0
    if uniform(choices) < math.exp(-((library.progress[walk] / settings.least_progress) ** 2)):
        return chosen
    for row in library.links[walk]:
        if row < 0:
            break
        gap = (library.at[row] - at) * (1 / settings.link_distance)
        turn = (library.motion[row, VELOCITY] - velocity) * (1 / settings.link_velocity)
        bend = (library.motion[row, TREND] - trend) * (1 / settings.link_trend)
        near = 1 / (1 + 0.125 * (dot(gap, gap) + dot(turn, turn) + dot(bend, bend)))
        weight = near**8 * library.weight[library.walk[row]]  # close to a Gaussian, and far cheaper
        total += weight
        if uniform(choices) * total < weight:
            chosen = row
    return chosen
