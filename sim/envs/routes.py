"""The fixed start and goal of `navigate`, from a scenario or from the options of `reset`."""

from typing import Any

import numpy as np
from scipy import ndimage

from passerby.core.cells import locate
from passerby.core.eikonal import FAR, march, point_the_way
from passerby.core.errors import InputError
from passerby.scenarios.schema import Scenario
from passerby.sim.envs.state import Route
from passerby.sim.physics.contacts import SKIN
from passerby.sim.world.local_frame import LocalFrame
from passerby.sim.world.navigation import Site
from passerby.tracks.floor_grid import slowness_of, walkable

_NEAR = 2  # cells within which an end must have walkable floor


def plan_route(scenario: Scenario, site: Site, ends: tuple[Any, Any] | None = None) -> Route:
    """The scenario's route, or that between other `ends`, which are each x and y on the map (m)."""
    config, radius = scenario.navigate, scenario.robot.radius
    route = Route(
        0j, 0j, np.zeros((0, 0, 2), np.int8), config.goal_radius, config.time_limit or 0.0, config.contact_fails
    )
    if ends is None and config.start is None:
        return route
    named = zip(
        ("start", "goal") if ends else ("navigate.start", "navigate.goal"),
        ends or (config.start, config.goal),
        strict=True,
    )
    start, goal = (_on_the_floor(name, point, scenario, site) for name, point in named)
    slowness, cost = slowness_of(site.cells, radius), np.full(site.cells.shape, FAR, np.float32)
    cell = int(np.ravel_multi_index(locate(site, goal), cost.shape))
    march(cost.ravel(), slowness.ravel(), len(cost.T), cell, np.zeros((2, cost.size), np.int64))
    parts, cells = ndimage.label(walkable(site.cells, radius))[0], (locate(site, start), locate(site, goal))
    near = [set(parts[r - _NEAR : r + _NEAR + 1, c - _NEAR : c + _NEAR + 1].ravel()) for r, c in cells]
    if not set.intersection(*near) - {0}:
        raise InputError(f"there is no way from the start to the goal, for a robot {2 * radius:g} m wide")
    point_the_way(ways := np.zeros((*cost.shape, 2), np.int8), cost)
    return route._replace(start=start, goal=goal, ways=ways)


def _on_the_floor(name: str, point: Any, scenario: Scenario, site: Site) -> complex:
    xy = np.asarray(point)
    if xy.shape != (2,) or xy.dtype.kind not in "fiu" or not np.isfinite(xy).all():
        raise InputError(f"{name} must be two finite numbers, x and y, not {point!r:.60}")
    at = complex(LocalFrame.of(scenario).local(complex(*xy)))
    starts, spans = site.segments["start"], site.segments["span"]
    nearest = starts + spans * (((at - starts) * spans.conj()).real / np.abs(spans) ** 2).clip(0, 1)
    if not site.cells[locate(site, at)]["clearance"] or np.abs(nearest - at).min() < scenario.robot.radius + SKIN:
        raise InputError(f"{name}: ({xy[0]:g}, {xy[1]:g}) is off the floor, or too close to a wall or furniture")
    return at
