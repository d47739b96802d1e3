"""Turn tracks into observations: where walkers were seen, and for how long each cell could be seen."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from passerby.core.arrays import Floats, Ints, Points, changes, owners, ranges
from passerby.core.errors import InputError
from passerby.dynamics.traffic.clock import DAY, LocalClock
from passerby.dynamics.traffic.grid import STEPS, TrafficGrid, direction_of
from passerby.dynamics.traffic.observations import Observations, in_slots
from passerby.tracks.counts import recording_periods
from passerby.tracks.paths import MAX_GAP, Tracks

SAMPLE = 0.25  # s between samples of a track, in which a walker crosses less than a cell
_GLANCE = 0.5  # s between samples of the robot's pose
_VELOCITY_WINDOW = 1.0  # s; over this, a tracker's noise is far slower than a walk
_MAX_SPEED = 5.0  # m/s; anything faster is a tracker's jump
_POSE_GAP = 60.0  # s without a pose, after which a robot that has moved is taken to have been off
_VIEW_STEP, _VIEW_TURNS = 0.2, 72  # m, and headings in a circle; poses that round alike share one view
_BLOCK = 1 << 19  # poses of tracks at a time, which bounds the memory


class SensorCover(NamedTuple):
    """What a robot's sensor covers."""

    range: float  # m
    field_of_view: float  # rad


class WalkerSamples(NamedTuple):
    """Samples of people who walk."""

    t: Floats
    at: Points
    velocity: Points


def walkers(tracks: Tracks, grid: TrafficGrid, min_speed: float, min_displacement: float) -> WalkerSamples:
    """Sample the tracks at even times. False tracks, which stay at a piece of furniture, give no samples."""
    parts = [WalkerSamples(np.empty(0), np.empty(0, np.complex128), np.empty(0, np.complex128))]
    for block in tracks.blocks(_BLOCK):
        if len(moving := block[block.moves(min_displacement) & (block.lengths > 1)]):
            parts.append(_samples(moving, grid))
    found = WalkerSamples(*map(np.concatenate, zip(*parts, strict=True)))
    walking = (np.abs(found.velocity) >= min_speed) & (np.abs(found.velocity) <= _MAX_SPEED)
    return WalkerSamples(found.t[walking], found.at[walking], found.velocity[walking])


def _samples(tracks: Tracks, grid: TrafficGrid) -> WalkerSamples:
    begins = np.flatnonzero(changes(owners(tracks.lengths)) | (np.diff(tracks.t, prepend=0.0) > MAX_GAP))
    poses = np.diff(begins, append=len(tracks.t))
    start, end = tracks.t[begins], tracks.t[begins + poses - 1]
    first = np.ceil(start / SAMPLE).astype(np.int64)
    samples = np.ceil(end / SAMPLE).astype(np.int64) - first
    piece, t = owners(samples), ranges(first, samples) * SAMPLE
    # The pieces are laid end to end on one clock, so that a single interpolation serves them all.
    laid = np.cumsum(np.ceil(end - start) + 1) - np.ceil(end - start)
    clock, path = tracks.t - start.repeat(poses) + laid.repeat(poses), grid.local(tracks.xy)
    before, after = np.maximum(t - _VELOCITY_WINDOW / 2, start[piece]), np.minimum(t + _VELOCITY_WINDOW / 2, end[piece])
    was, at, then = (np.interp(when - start[piece] + laid[piece], clock, path).round(6) for when in (before, t, after))
    return WalkerSamples(t.astype(np.float64), at, (then - was) / (after - before))


def watched_everywhere(seen: WalkerSamples, times: Floats, grid: TrafficGrid, clock: LocalClock) -> Observations:
    """The observations of a sensor that covers the whole place, and that detected someone at each of `times`."""
    _, begins, seconds = in_slots(*recording_periods(times))
    slots, row = np.unique(clock.slots(begins), return_inverse=True)
    nowhere = sparse.csr_array((len(slots), len(grid)))
    counted = np.flatnonzero(grid.cells(seen.at) >= 0)
    return _observations(seen, counted, grid, clock, slots, nowhere, np.bincount(row, seconds).astype(np.float64))


def watched_by_robot(
    seen: WalkerSamples, robot: pd.DataFrame, sight: SensorCover, grid: TrafficGrid, clock: LocalClock
) -> Observations:
    """The observations of a robot. A sample counts only in a cell that also counts as watched at that moment."""
    glances, at, heading = _glances(robot, grid)
    lattice, turn = np.round(at / _VIEW_STEP), np.rint(heading * _VIEW_TURNS / math.tau) % _VIEW_TURNS
    moved = changes(lattice, turn)
    views, view = np.unique(np.column_stack([lattice.real, lattice.imag, turn])[moved], axis=0, return_inverse=True)
    view = view.ravel()[np.cumsum(moved) - 1]
    forward = np.exp(1j * math.tau * views[:, 2] / _VIEW_TURNS)
    visible = grid.visible((views[:, 0] + 1j * views[:, 1]) * _VIEW_STEP, sight.range, forward, sight.field_of_view)
    slots, row = np.unique(clock.slots(glances * _GLANCE), return_inverse=True)
    watched = sparse.csr_array((np.full(len(row), _GLANCE), (row, view)), shape=(len(slots), len(views))) @ visible

    glance, cell = np.searchsorted(glances, seen.t // _GLANCE).clip(max=len(glances) - 1), grid.cells(seen.at)
    counted = np.flatnonzero((glances[glance] == seen.t // _GLANCE) & (cell >= 0))
    if len(counted):
        counted = counted[visible[view[glance[counted]], cell[counted]] > 0]
    return _observations(seen, counted, grid, clock, slots, watched, np.zeros(len(slots)))


def _glances(robot: pd.DataFrame, grid: TrafficGrid) -> tuple[Ints, Points, Floats]:
    """The number of each `_GLANCE` in which the robot was on, and its pose then."""
    robot = robot if robot["t"].is_monotonic_increasing else robot.sort_values("t")
    t, heading, at = robot["t"].to_numpy(), robot["heading"].to_numpy(), grid.local(robot[["x", "y"]].to_numpy())
    rests = ~changes(at, t // DAY)[1:]  # a dataset stores a rest as its two ends
    first = np.ceil(t / _GLANCE).astype(np.int64)
    counts = np.diff(first) * (rests | (np.diff(t) <= _POSE_GAP))
    if not counts.any():
        raise InputError(f"the robot has no two poses from {_GLANCE:g} to {_POSE_GAP:g} s apart, so it watched nothing")
    rows = np.flatnonzero(counts)
    glances = ranges(first[rows], counts[rows])
    return glances, np.interp(glances * _GLANCE, t, at).round(6), heading[rows.repeat(counts[rows])]


def _observations(
    seen: WalkerSamples,
    counted: Ints,
    grid: TrafficGrid,
    clock: LocalClock,
    slots: Ints,
    watched: sparse.csr_array,
    everywhere: Floats,
) -> Observations:
    row, velocity = np.searchsorted(slots, clock.slots(seen.t[counted])), seen.velocity[counted]
    column = grid.cells(seen.at[counted]) * len(STEPS) + direction_of(velocity.round(4))
    seconds = sparse.csr_array((np.full(len(row), SAMPLE), (row, column)), shape=(len(slots), len(grid) * len(STEPS)))
    return Observations(slots, seconds, watched, everywhere, float(np.abs(velocity).sum()) * SAMPLE)
