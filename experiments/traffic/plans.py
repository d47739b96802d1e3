"""Write a planned patrol into a scenario."""

import math
from typing import Any

import numpy as np
import shapely

from passerby.core.arrays import Floats
from passerby.core.errors import InputError, lookup
from passerby.dynamics.traffic.clock import DAY
from passerby.dynamics.traffic.exposure import SensorCover
from passerby.dynamics.traffic.model import TrafficModel
from passerby.dynamics.traffic.patrols import Shift, busy_stops, quiet_rounds
from passerby.scenarios import Scenario, load_scenario
from passerby.scenarios.loader import ScenarioSource
from passerby.scenarios.values import WEEK, whole_number

DETOUR = 1.5  # a patrol is in no hurry, and the way round a block of rooms is often this much longer
_VIA_SPACING = 4.0  # m, at most, between waypoints, so that the robot's own way between them is the planned one
_VIA_TOLERANCE = 0.1  # m; a smaller bend gets no waypoint
_SAME_WALL = 0.01  # m


def plan_patrol(
    model: TrafficModel,
    scenario: ScenarioSource,
    aim: str = "avoid",
    *,
    rounds: int | None = None,
    detour: float | None = None,
) -> Scenario:
    """Give a scenario a new patrol, planned on what the model expects.

    Args:
        model: A model that has learned in the scenario's building.
        scenario: The name of a built-in scenario, a YAML file, or a scenario.
        aim: "avoid" makes the same rounds at the quietest moments and by the quietest ways. "observe" chooses the
            stops and times that see the most walks. Default "avoid".
        rounds: For "avoid", the rounds in a day. By default as many as the patrol has now, or else one an hour.
        detour: For "avoid", the greatest length of each way, as a multiple of the shortest. Default 1.5.

    Returns:
        The scenario with the new patrol.
    """
    scenario = load_scenario(scenario)
    lookup("aim", aim, {"avoid": 0, "observe": 0})
    _check_same_building(model, scenario)
    if aim == "avoid":
        patrol = _avoiding(model, scenario, rounds, DETOUR if detour is None else detour)
    elif rounds is None and detour is None:
        patrol = _observing(model, scenario)
    else:
        raise InputError("rounds and detour would have no effect, because the aim observe chooses its own stops")
    return load_scenario(scenario, {"robot.patrol": patrol})


def _check_same_building(model: TrafficModel, scenario: Scenario) -> None:
    if scenario.staging or scenario.recording or not scenario.robot.patrol:
        raise InputError("a patrol can be planned only for a scenario with its own world, people and patrol")
    ours, theirs = (shapely.MultiLineString(walls) for walls in (model.grid.walls, scenario.world.geometry().walls))
    if not (ours.is_empty or shapely.hausdorff_distance(ours, theirs) <= _SAME_WALL):
        raise InputError("the model has learned in a building with other walls than the scenario's")


def _shift(scenario: Scenario) -> Shift:
    clock, robot = scenario.clock, scenario.robot
    periods = [clock.hours, *(robot.charger.hours if robot.charger else [])]
    opens = clock.start(0) % DAY
    hours, *breaks = [(opens + clock.since_start(start), opens + clock.since_start(end)) for start, end in periods]
    return Shift(np.unique([WEEK.index(day) for day in clock.days]), hours, breaks, robot.max_speed, robot.radius)


def _avoiding(model: TrafficModel, scenario: Scenario, rounds: int | None, detour: float) -> list[dict[str, Any]]:
    stops, shift = scenario.robot.patrol, _shift(scenario)
    if len(stops) == 1:
        raise InputError("the patrol has one waypoint, so it has no rounds to plan")
    usual = scenario.robot.rounds or math.ceil((shift.hours[1] - shift.hours[0]) / 3600)
    rounds = usual if rounds is None else whole_number("rounds", rounds, 1)
    stays = np.array([0.0, *(np.mean(stop.observe) for stop in stops[1:])])
    ways, starts = quiet_rounds(
        model.within(scenario.world.geometry()), shift, np.array([stop.at for stop in stops]), stays, rounds, detour
    )
    patrol = []
    for stop, way in zip(stops, ways, strict=True):
        patrol += [stop.model_dump(mode="json", exclude={"departures"}), *({"at": at} for at in _via(way))]
    patrol[0]["departures"] = [time_of_day(start) for start in starts]
    return patrol


def _via(way: Floats) -> list[list[float]]:
    if len(way) < 2:
        return []
    line = shapely.segmentize(shapely.LineString(way).simplify(_VIA_TOLERANCE), _VIA_SPACING)
    return list(shapely.get_coordinates(line)[1:-1].round(2).tolist())


def _observing(model: TrafficModel, scenario: Scenario) -> list[dict[str, Any]]:
    sight, world = SensorCover(scenario.sensor.range, scenario.sensor.field_of_view), scenario.world.geometry()
    home, taken = np.array(scenario.robot.patrol[0].at), world.landmarks[["x", "y"]].to_numpy(float)
    stops = busy_stops(model.within(world), _shift(scenario), sight, home, taken)
    return [
        {"at": stop.at.round(2).tolist(), "heading": round(stop.heading, 2)}
        | ({"departures": [time_of_day(stop.until)]} if len(stops) > 1 else {})
        for stop in stops
    ]


def time_of_day(seconds: float) -> str:
    """Seconds from midnight as a scenario writes them."""
    minutes, second = divmod(round(seconds), 60)
    return f"{minutes // 60:02d}:{minutes % 60:02d}:{second:02d}"
