"""Plan a day's patrol on a traffic model: to meet the fewest people, or to see the most."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely
from scipy import ndimage

from passerby.core.arrays import Floats, Ints, Points, changes, points
from passerby.core.errors import InputError
from passerby.core.proxemics import PERSONAL_SPACE
from passerby.dynamics.traffic.clock import DAY_SLOTS, SLOT
from passerby.dynamics.traffic.exposure import SensorCover
from passerby.dynamics.traffic.grid import SIDE
from passerby.dynamics.traffic.model import TrafficModel

_MINUTE = 60.0  # s; between the starting times that are tried
_PACE = 0.9  # the share of its top speed that a robot averages, with its turns
_SLACK = 1.1  # a round is given this much more time than it should take
_STOP_SPACING = 1.0  # m between the places that are tried as stops
_STOP_HEADINGS = 8
_STOP_CLEARANCE, _PASSAGE = 0.1, 1.2  # m that a standing robot leaves to the nearest wall, and for people to pass
_WORTH_MOVING = 3.0  # walks; a move that gains fewer is within the model's error


class Shift(NamedTuple):
    """When a robot works, and what it can do."""

    weekdays: Ints  # from 0, which is Monday
    hours: tuple[float, float]  # s from midnight
    breaks: Sequence[tuple[float, float]]  # the same, of each charge
    speed: float  # m/s
    radius: float  # m


class Stop(NamedTuple):
    """A place from which to watch."""

    at: Floats  # x, y (m)
    heading: float  # rad
    until: float  # s from midnight


def quiet_rounds(
    model: TrafficModel, shift: Shift, stops: Floats, stays: Floats, rounds: int, detour: float
) -> tuple[list[Floats], Floats]:
    """Choose the ways and the starting times with the fewest expected intrusions.

    Args:
        model: The traffic.
        shift: The robot's day.
        stops: Rows of x, y, which each round visits in turn before it returns to the first (m).
        stays: How long the robot stands at each (s).
        rounds: The number of rounds.
        detour: The greatest length of each way, as a multiple of the shortest.

    Returns:
        The corners of the way from each stop to the next, and the rounds' starts (s from midnight).
    """
    grid, roadmap, zones = model.grid, model.roadmap(shift.radius), model.site.zones
    minutes = np.arange(*shift.hours, _MINUTE)
    levels, density = _levels(model, shift, minutes), model.rates_.mean.sum(axis=1) / SIDE**2
    ends, starts = grid.local(np.vstack([stops, stops[:1]])), np.arange(len(minutes))
    for _ in range(2):  # first for the mean of the day, and then for the moments that were chosen
        burden = roadmap.around @ (density * levels[starts].mean(axis=0)[zones])
        ways = [roadmap.route(a, b, burden, detour) for a, b in pairwise(ends)]
        path = np.concatenate([_each_second(way, stay, shift.speed) for way, stay in zip(ways, stays, strict=True)])
        near = grid.within(path, PERSONAL_SPACE).tocoo()
        met = np.zeros((math.ceil(_SLACK * len(path) / _MINUTE), levels.shape[1]))
        np.add.at(met, (near.row // int(_MINUTE), zones[near.col]), near.data * density[near.col])
        costs = np.array([(met * levels[m : m + len(met)]).sum() for m in range(len(minutes) - len(met) + 1)])
        for since, until in shift.breaks:
            costs[(minutes[: len(costs)] + len(met) * _MINUTE > since) & (minutes[: len(costs)] < until)] = np.inf
        starts = _cheapest_starts(costs, len(met), rounds)
    return [grid.on_map(way) for way in ways], minutes[starts]


def _levels(model: TrafficModel, shift: Shift, times: Floats) -> Floats:
    """[time of day, zone]: the mean rhythm of the working days."""
    slots = shift.weekdays[:, None] * DAY_SLOTS + (times // SLOT).astype(np.int64)
    return np.asarray(model.rhythm_.level[slots].mean(axis=0))


def _each_second(way: Points, stay: float, speed: float) -> Points:
    metres = np.append(0.0, np.abs(np.diff(way)).cumsum())
    return np.asarray(np.interp(np.arange(-round(stay), metres[-1] / (_PACE * speed) + 1) * _PACE * speed, metres, way))


def _cheapest_starts(costs: Floats, length: int, rounds: int) -> Ints:
    """The starts of this many rounds that do not overlap, with the least total cost, by dynamic programming."""
    totals = [costs]
    for _ in range(rounds - 1 if (rounds - 1) * length < len(costs) else 0):
        totals.append(costs + np.append(np.full(length, np.inf), np.minimum.accumulate(totals[-1]))[: len(costs)])
    if len(totals) < rounds or not np.isfinite(totals[-1]).any():
        raise InputError(f"{rounds} rounds of {length} minutes each do not fit into the working day")
    starts = [len(costs) + length - 1]
    for total in reversed(totals):
        starts.append(int(total[: starts[-1] - length + 1].argmin()))
    return np.array(starts[:0:-1])


def busy_stops(model: TrafficModel, shift: Shift, sight: SensorCover, home: Floats, taken: Floats) -> list[Stop]:
    """Choose the stops, and the times to move on, from which the most walks are expected to be in view.

    Args:
        model: The traffic.
        shift: The robot's day.
        sight: Its sensor.
        home: A point from which every stop must be reachable (m).
        taken: Rows of x, y where people stand, which the robot keeps clear of (m).

    Returns:
        The stops in turn.
    """
    grid, times = model.grid, np.arange(*shift.hours, SLOT)
    places = standing_places(model, shift.radius, home, taken)
    at, heading = places.repeat(_STOP_HEADINGS), np.tile(np.arange(_STOP_HEADINGS) / _STOP_HEADINGS, len(places))
    visible = grid.visible(at, sight.range, np.exp(1j * math.tau * heading), sight.field_of_view)
    # A walk stays in view for about the sensor's range. Counting entries instead would count many walks twice.
    by_zone = model.rates_.mean.sum(axis=1)[:, None] * np.eye(model.site.zones.max() + 1)[model.site.zones]
    walks = SLOT * _levels(model, shift, times) @ (visible @ by_zone).T * model.speed / sight.range
    # Only views that are the best for some slot, some hour or the whole day are worth a move.
    spans = (ndimage.uniform_filter1d(walks, size, axis=0) for size in (1, 12))
    views = np.unique(np.concatenate([[walks.sum(axis=0).argmax()], *(span.argmax(axis=1) for span in spans)]))
    roadmap = model.roadmap(shift.radius)
    metres = np.zeros((len(views), len(views)))
    for a, b in zip(*np.triu_indices(len(views), 1), strict=True):
        way = roadmap.route(at[views[a]], at[views[b]], np.zeros(len(roadmap.nodes)), 1.0)
        metres[a, b] = metres[b, a] = np.abs(np.diff(way)).sum()
    chosen = views[_best_sequence(walks[:, views], metres / (_PACE * shift.speed * SLOT))]
    first = np.flatnonzero(changes(chosen))
    return [
        Stop(grid.on_map(at[view]), math.remainder(math.tau * heading[view], math.tau), until)
        for view, until in zip(chosen[first], [*times[first[1:]], shift.hours[1]], strict=True)
    ]


def standing_places(model: TrafficModel, radius: float, home: Floats, taken: Floats) -> Points:
    """Places about a metre apart where a robot can stand without blocking a passage, from the grid's origin."""
    grid, roadmap = model.grid, model.roadmap(radius)
    nodes = roadmap.reachable(grid.local(home[None])[0])
    clearance, width = roadmap.clearance[nodes], roadmap.width[nodes]
    nodes = nodes[(clearance >= radius + _STOP_CLEARANCE) & (width - clearance - radius >= _PASSAGE)]
    places = roadmap.nodes[nodes[np.argsort(roadmap.clearance[nodes].round(6), kind="stable")]]
    places = places[~shapely.dwithin(shapely.MultiPoint(taken), shapely.points(grid.on_map(places)), PERSONAL_SPACE)]
    if not len(places):
        raise InputError("the floor has no place where the robot could stand without being in the way")
    squares = points(np.floor(places[:, None].view(np.float64) / _STOP_SPACING))
    return np.asarray(places[np.unique(squares, return_index=True)[1]])


def _best_sequence(walks: Floats, travel: Floats) -> Ints:
    """The view for each slot that sees the most `walks`, by Viterbi's algorithm. Nothing is seen during `travel`."""
    best, came_from = walks[0], []
    for seen in walks[1:]:
        totals = best[:, None] + seen * (1 - travel) - _WORTH_MOVING * (1 - np.eye(len(seen)))
        came_from.append(totals.argmax(axis=0))
        best = totals.max(axis=0)
    sequence = [int(best.argmax())]
    for sources in reversed(came_from):
        sequence.append(int(sources[sequence[-1]]))
    return np.array(sequence[::-1])
