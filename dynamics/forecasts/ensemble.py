"""A person's particles together: their weights, the single best path among them, and samples."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from passerby.core.arrays import Floats, Ints, Points
from passerby.core.geometry import cross, dot, length
from passerby.core.jit import jitable, kernel
from passerby.core.rng import uniform
from passerby.dynamics.forecasts.analogues import PARTICLES, Library
from passerby.dynamics.forecasts.obstacles import Obstacles, blocker, slide
from passerby.dynamics.forecasts.particles import follow
from passerby.dynamics.forecasts.settings import ForecasterSettings
from passerby.dynamics.forecasts.walks import LATEST, STEP, TREND

_NEAR_RANK = 15  # the analogue whose distance sets the kernel's width
_USUAL_HORIZON = 6.0  # s, at which the kernel has the width that the settings give
_WIDEST = 0.4  # of the reach, so that a few good analogues outweigh many poor ones
_NEGLIGIBLE = 0.02  # of the mean weight; a lighter particle is dropped, to save time
_MEDIAN_ROUNDS = 3  # of Weiszfeld's algorithm at each step, which starts from the step before
_MEDIAN_SOFTNESS = 0.1  # m added to each distance, so that the median does not cling to one particle


class Walkers(NamedTuple):
    """A row for each person: the last position and motion, and what `Analogues.nearest` found for them."""

    at: Points
    motion: Points
    distances: Floats
    rows: Ints


class Workspace(NamedTuple):
    """Arrays for one person at a time, since compiled code allocates nothing."""

    particles: Points  # [particle, step]; the last one goes straight on
    weights: Floats
    rows: Ints
    order: Ints  # the particles that count
    keys: Floats  # by which those are sorted
    path: Points
    streams: NDArray[np.uint64]

    @classmethod
    def lasting(cls, seconds: float) -> "Workspace":
        """For forecasts that look so far ahead."""
        count, steps = PARTICLES + 1, int(seconds / STEP + 1 - 1e-9) + 1
        particles, path = np.empty((count, max(steps, 2)), np.complex128), np.empty(max(steps, 2), np.complex128)
        (weights, keys), (rows, order) = np.empty((2, count)), np.empty((2, count), np.int64)
        return cls(particles, weights, rows, order, keys, path, np.empty(2, np.uint64))


@kernel
def forecast(
    library: Library,
    obstacles: Obstacles,
    settings: ForecasterSettings,
    people: Walkers,
    times: Floats,
    seed: int,
    work: Workspace,
    paths: Points,
) -> None:
    """Fill `paths[person, path, time]` with each person's best path and samples."""
    choices, noise, samples = work.streams[:1], work.streams[1:], paths.shape[1] - 1
    for person in range(len(people.at)):
        at, motion, distances = people.at[person], people.motion[person], people.distances[person]
        count = _weigh(library, obstacles, settings, at, distances, people.rows[person], work)
        for particle in range(count):
            choices[0], work.particles[particle, 0] = particle, at
            row, path = work.rows[particle], work.particles[particle]
            work.weights[particle] *= follow(library, obstacles, settings, motion, row, choices, noise, 0.0, path)
        order = work.order[: _normalise(work.weights[:count], work.order)]
        _median_path(obstacles, work.particles, order, work.weights, work.path)
        _read_off(obstacles, work.path, times, paths[person, 0])

        # The noise is seeded by the person's own motion, so neither their name nor their row has any effect.
        noise[0] = (seed << 31) + int(abs(motion[TREND].real * 7919.31 + motion[TREND].imag * 104729.17) + 0.371)
        _stratify(work, order, int(math.sqrt(samples)))
        drift = settings.drift + settings.drift_by_change * length(motion[LATEST] - motion[TREND])
        start, rank, reached = uniform(noise), 0, work.weights[order[0]]
        for sample in range(samples):  # systematic resampling
            while reached < (start + sample) / samples and rank < len(order) - 1:
                rank += 1
                reached += work.weights[order[rank]]
            choices[0], work.path[0], row = order[rank], at, work.rows[order[rank]]
            follow(library, obstacles, settings, motion, row, choices, noise, drift, work.path)
            other = 1 + int(uniform(noise) * (sample + 1))  # shuffled, so that the first few are a fair draw too
            for time in range(len(times)):
                paths[person, 1 + sample, time] = paths[person, other, time]
            _read_off(obstacles, work.path, times, paths[person, other])


@jitable
def _normalise(weights: Floats, order: Ints) -> int:
    """Count the particles that are not negligible, list them in `order`, and scale their weights to a sum of 1."""
    least, count, total = _NEGLIGIBLE * weights.sum() / len(weights), 0, 0.0
    for particle in range(len(weights)):
        if weights[particle] >= least:
            order[count], count, total = particle, count + 1, total + weights[particle]
    for particle in range(len(weights)):
        weights[particle] /= total
    return count


@jitable
def _stratify(work: Workspace, order: Ints, sectors: int) -> None:
    """Sort the particles into sectors of equal weight, and by distance within each, so that few samples cover all."""
    if sectors < 2:
        return
    at, step = work.path[0], 2 * len(work.path) // 3  # late enough to tell the ways apart
    ahead, reached = work.path[step] - at, 0.0
    for particle in order:
        way = work.particles[particle, step] - at
        work.keys[particle] = math.atan2(cross(ahead, way), dot(ahead, way))
    _sort(order, work.keys)
    for particle in order:
        sector, reached = int(reached * sectors), reached + work.weights[particle]
        far = 1 / (2 + length(work.particles[particle, step] - at))
        work.keys[particle] = sector + (far if sector % 2 else 0.5 - far)  # out and back in turn
    _sort(order, work.keys)


@jitable
def _sort(order: Ints, keys: Floats) -> None:
    """Insertion sort, which allocates nothing."""
    for end in range(1, len(order)):
        particle, place = order[end], end
        while place and keys[order[place - 1]] > keys[particle]:
            order[place], place = order[place - 1], place - 1
        order[place] = particle


@jitable
def _weigh(
    library: Library,
    obstacles: Obstacles,
    settings: ForecasterSettings,
    at: complex,
    distances: Floats,
    rows: Ints,
    work: Workspace,
) -> int:
    """Give a particle to each analogue that is near and not behind a wall, and one to going straight on. Count them."""
    near = min(distances[_NEAR_RANK], settings.reach)
    widening = ((len(work.path) - 1) * STEP / _USUAL_HORIZON) ** settings.width_power
    width, count = min((settings.kernel_width * near + settings.least_width) * widening, _WIDEST * settings.reach), 0
    for rank in range(len(rows)):
        row = rows[rank]
        if (
            row >= 0
            and length(library.at[row] - at) < settings.furthest
            and blocker(obstacles, at, library.at[row]) < 0
        ):
            work.rows[count] = row
            work.weights[count] = math.exp(-((distances[rank] / width) ** 2)) * library.weight[library.walk[row]]
            count += 1
    work.rows[count] = -1
    work.weights[count] = settings.unguided_weight * math.exp(-((settings.reach / width) ** 2)) + 1e-100  # never all 0
    return count + 1


@jitable
def _median_path(obstacles: Obstacles, particles: Points, order: Ints, weights: Floats, path: Points) -> None:
    """The weighted geometric median at each step, which has the least expected error."""
    path[0] = particles[0, 0]
    for step in range(1, len(path)):
        middle = path[step - 1] * 2 - path[max(step - 2, 0)]
        for _ in range(_MEDIAN_ROUNDS):
            pulled, total = 0j, 0.0
            for particle in order:
                pull = weights[particle] / (length(particles[particle, step] - middle) + _MEDIAN_SOFTNESS)
                pulled, total = pulled + particles[particle, step] * pull, total + pull
            middle = pulled * (1 / total)
        if blocker(obstacles, path[step - 1], middle) >= 0:
            middle = _way_round(obstacles, particles, order, step, path[step - 1], middle)
        path[step] = middle


@jitable
def _way_round(
    obstacles: Obstacles, particles: Points, order: Ints, step: int, at: complex, wanted: complex
) -> complex:
    """The place nearest to `wanted` that can be reached in a straight line: a particle's, or one along the wall."""
    best, least = slide(obstacles, at, wanted), 1e30
    for particle in order:
        place = particles[particle, step]
        if dot(place - wanted, place - wanted) < least and blocker(obstacles, at, place) < 0:
            best, least = place, dot(place - wanted, place - wanted)
    return best


@jitable
def _read_off(obstacles: Obstacles, path: Points, times: Floats, positions: Points) -> None:
    """The path at these times. Where the line between two of them would cut a corner, the later one waits there."""
    at, passed = path[0], 0
    for time in range(len(times)):
        step = min(int(times[time] / STEP), len(path) - 2)
        wanted = path[step] + (path[step + 1] - path[step]) * (times[time] / STEP - step)
        while step > passed and blocker(obstacles, at, wanted) >= 0:
            wanted, step = path[step], step - 1
        if blocker(obstacles, at, wanted) < 0:
            at, passed = wanted, step
        positions[time] = at
