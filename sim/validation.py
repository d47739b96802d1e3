"""Find what would go wrong in a scenario's world, before it runs."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np

from passerby.core.cells import locate
from passerby.core.errors import InputError
from passerby.scenarios.from_recording import around_recording
from passerby.scenarios.schema import Scenario
from passerby.sim.world.local_frame import LocalFrame
from passerby.sim.world.navigation import Site
from passerby.sim.world.site import build_site, places

# The least and the most that the arithmetic can bear, where the schema has no limit. A stored scenario still opens.
_NOISE = (0.0, 1e3)  # m
_RUNNABLE = {
    "tracker.noise": _NOISE,
    "tracker.drift": _NOISE,
    "encounters.noise": _NOISE,
    "sensor.lidar.range": (1e-6, 1e30),  # m; an observation is in single precision
    "sensor.lidar.field_of_view": (1e-6, 7.0),  # rad; bearings are counted in beams
}


def check_scenario(scenario: Scenario) -> list[str]:
    """Find what would keep a scenario from running.

    Args:
        scenario: A loaded scenario.

    Returns:
        A message for each unreachable goal, extreme value, overlapping start, and stop that blocks a passage.
    """
    return [] if scenario.staging else _inspect(around_recording(scenario) if scenario.recording else scenario)[1]


def checked_site(scenario: Scenario, *, round_seats: bool = False) -> Site:
    """The site of a scenario in which `check_scenario` finds nothing. It is in the scenario's `LocalFrame`."""
    site, problems = _inspect(scenario, round_seats)
    if problems:
        raise InputError("\n".join(problems))
    return site


def _inspect(scenario: Scenario, round_seats: bool = False) -> tuple[Site, list[str]]:
    site, unreachable = build_site(scenario, LocalFrame.of(scenario), round_seats=round_seats)
    return site, unreachable or [
        *_extreme_values(scenario),
        *_overlapping_starts(scenario, site),
        *_blocked_passages(scenario, site),
    ]


def _extreme_values(scenario: Scenario) -> Iterator[str]:
    for key, (low, high) in _RUNNABLE.items():
        value: Any = scenario
        for name in key.split("."):
            value = value and getattr(value, name)
        if value is not None and not low <= value <= high:
            yield f"{key}: should lie from {low:g} to {high:g}, not {value:g}"


def _overlapping_starts(scenario: Scenario, site: Site) -> Iterator[str]:
    world, goals = scenario.world, places(scenario)
    homes = {
        home for group in scenario.people.values() if group.home and group.count for home in world.places(group.home)
    }
    starters = np.zeros(len(goals), dtype=int)
    number = 0
    for group in scenario.people.values():
        if group.route and not (group.entrance or group.antipodal):
            options = world.places(group.route[0])
            np.add.at(starters, [options[(number + i) % len(options)] for i in range(group.count)], 1)
        number += group.count
    for goal, people, spots in zip(goals, starters, site.goals["spots"], strict=True):
        if people > spots:
            yield f"{goal.key}: {people} people start here, but its radius has room for {spots}"
    alone = np.flatnonzero((starters > 0) & (site.goals["spots"] == 1)).tolist()
    for a, b in combinations(sorted({*homes, *alone, len(world.landmarks)}), 2):
        apart, needed = (abs(site.goals[a]["at"] - site.goals[b]["at"]), goals[a].body_radius + goals[b].body_radius)
        if apart < needed + 0.05:
            yield f"{goals[a].key} and {goals[b].key}: two bodies would overlap, only {apart:.2f} m apart"


def _blocked_passages(scenario: Scenario, site: Site) -> Iterator[str]:
    robot, first = scenario.robot, len(scenario.world.landmarks)
    stands = [any(stop.observe) or bool(stop.departures) or len(robot.patrol) == 1 for stop in robot.patrol] + [True]
    for goal, at, stays in zip(places(scenario)[first:], site.goals["at"][first:], stands, strict=False):
        cell = site.cells[locate(site, at)]
        beside = cell["width"] - cell["clearance"] - robot.radius
        if stays and scenario.people and beside < 2 * scenario.walking.radius + 0.05:
            yield f"{goal.key}: standing here the robot blocks a passage {cell['width']:.2f} m wide"
