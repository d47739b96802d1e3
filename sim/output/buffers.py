"""Rows of the dataset, collected by the step in buffers that Python empties between batches."""

from typing import NamedTuple

import numpy as np

from passerby.core.arrays import Ints
from passerby.core.intrinsics import clear
from passerby.core.jit import Record, Records, inline, jitable
from passerby.core.references import by_reference
from passerby.sim.state import NOBODY, ROBOT, Crowd

TRUTH, ROBOT_POSES, SEEN, SPANS, WALKS = range(5)  # positions in `Log.rows`
_BATCH_ROWS = 1 << 17


class TruthRow(Record):
    """Where a person was."""

    body: int
    step: int
    at: complex
    leaves: bool


class RobotRow(Record):
    """Where the robot was."""

    step: int
    at: complex
    heading: float
    nearest: float


class SeenRow(Record):
    """A pose that the tracker reported."""

    track: int
    step: int
    at: complex
    born: int
    span: int


class Span(Record):
    """The start of a stretch in which one track follows one body on one walk, or during one stay."""

    track: int
    body: int
    leg: int
    walk: int
    walking: bool
    step: int


class WalkEvent(Record):
    """A body set out or arrived."""

    walk: int
    body: int
    leg: int
    origin: int
    step: int
    arrived: bool


class Previous(Record):
    """A body, or a false target, at the step before. Rows lag by a step, so that a rest has both ends."""

    present: bool
    changed: bool
    at: complex
    heading: float
    nearest: float
    goal: int
    walk: int
    walking: bool
    span: int
    span_track: int


@by_reference
class Log(NamedTuple):
    """The buffers, and how many rows each has."""

    rows: Ints
    spans_begun: Ints  # of length one
    previous: Records
    truth: Records
    robot: Records
    seen: Records
    spans: Records
    walks: Records


def build_log(targets: int, steps: int | None = None) -> tuple[Log, int]:
    """Empty buffers, and the number of steps for which they cannot overflow: `steps`, or a good batch."""
    steps = steps or _BATCH_ROWS // min(targets, 2048)
    rows = (steps + 1) * targets
    buffers = TruthRow.array(rows), RobotRow.array(steps + 1), SeenRow.array(rows), Span.array(rows)
    log = Log(
        np.zeros(5, np.int64), np.zeros(1, np.int64), Previous.array(targets), *buffers, WalkEvent.array(2 * rows)
    )
    restart_log(log)
    return log, steps


@jitable
def restart_log(log: Log) -> None:
    """Empty the log, and forget the step before."""
    clear(log.rows)
    clear(log.spans_begun)
    clear(log.previous)
    for before in log.previous:
        before["walk"] = before["span_track"] = NOBODY


def filled(log: Log) -> list[Records]:
    """The rows that each buffer has."""
    return [buffer[:rows] for buffer, rows in zip(log[-len(log.rows) :], log.rows, strict=True)]


def with_rows(log: Log, rows: list[Records], room: Ints) -> Log:
    """The log with new buffers, which hold these rows and have room for as many again, and for `room` more."""
    buffers = [np.zeros(2 * len(own) + more, own.dtype) for own, more in zip(rows, room, strict=True)]
    for buffer, own in zip(buffers, rows, strict=True):
        buffer[: len(own)] = own
    return Log(log.rows, log.spans_begun, log.previous, *buffers)


def capacity(log: Log) -> Ints:
    """How many rows each buffer can hold."""
    return np.array([len(buffer) for buffer in log[-len(log.rows) :]])


@jitable
def record(log: Log, crowd: Crowd, targets: Records, nearest: float, closing: bool) -> None:
    """Add this step's rows. When `closing`, add only the last row of everyone who is still there."""
    step, heading = crowd.clock[0].step, crowd.base[0].heading
    for i in range(len(crowd.bodies)):
        me, before = crowd.bodies[i], log.previous[i]
        present = me.present and not closing
        changed = present != before.present or me.at != before.at
        if i == ROBOT:
            changed = changed or heading != before.heading or nearest > 0
        if before.present and (changed or before.changed):
            if i == ROBOT:
                row = log.robot[_next(log, ROBOT_POSES)]
                row.step, row.at, row.heading, row.nearest = (step - 1, before.at, before.heading, before.nearest)
            else:
                pose = log.truth[_next(log, TRUTH)]
                pose.body, pose.step, pose.at, pose.leaves = i, step - 1, before.at, not present
        before.present, before.changed, before.at = present, changed, me.at
        if me.walk != before.walk or me.walking != before.walking:
            _record_walk(log, crowd, i)
        before.goal = me.goal
    log.previous[ROBOT].heading, log.previous[ROBOT].nearest = heading, nearest
    for i in range(1, 0 if closing else len(targets)):
        if targets[i].reported:
            _record_pose(log, crowd, targets, i)


@inline
def _record_walk(log: Log, crowd: Crowd, i: int) -> None:
    me, before = crowd.bodies[i], log.previous[i]
    for arrived in range(me.walk == before.walk, 2 - me.walking):  # a walk may begin and end in one step
        event = log.walks[_next(log, WALKS)]
        event.walk, event.body, event.leg, event.origin = me.walk, i, me.leg, before.goal
        event.step, event.arrived = crowd.clock[0].step, arrived == 1
    before.walk, before.walking, before.span_track = me.walk, me.walking, NOBODY


@inline
def _record_pose(log: Log, crowd: Crowd, targets: Records, i: int) -> None:
    target, before, step = targets[i], log.previous[i], crowd.clock[0].step
    if target.track != before.span_track:
        before.span, before.span_track = log.spans_begun[0], target.track
        log.spans_begun[0] += 1
        span = log.spans[_next(log, SPANS)]
        span.track, span.step, span.walk, span.walking = target.track, step, before.walk, before.walking
        span.body, span.leg = (i, crowd.bodies[i].leg) if i < len(crowd.bodies) else (NOBODY, 0)
    row = log.seen[_next(log, SEEN)]
    row.track, row.step, row.at, row.born, row.span = (target.track, step, target.estimate, target.born, before.span)


@inline
def _next(log: Log, buffer: int) -> int:
    log.rows[buffer] += 1
    return int(log.rows[buffer] - 1)
