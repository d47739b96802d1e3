"""The built-in office's people and routines, moved into another building."""

import cmath
from typing import Any

from passerby.scenarios.loader import load_scenario
from passerby.scenarios.schema import Scenario

AMENITIES = ("exit", "kitchen", "meeting_table", "printer", "washroom", "cabinet")  # what the routines visit
_RADII = {"kitchen": 1.5, "meeting_table": 2.0, "cabinet": 1.5}  # m; several people stand at these
_WATCH = (120, 360)  # s that the robot observes at a stop, from least to most; chosen by hand
_VISIT = {"per_day": 2, "stay": (10, 120)}  # to each other type of landmark


def office_scenario(description: str, world: dict[str, Any], patrol: list[dict[str, Any]], **robot: float) -> Scenario:
    """Office life in a world that has an exit. Routines that need any other of the `AMENITIES` run only if it is there.

    Args:
        description: The scenario's description.
        world: Its `world` section. Each desk gets one person, who also visits landmarks of types that are new.
        patrol: The robot's waypoints.
        **robot: Other keys of the `robot` section.

    Returns:
        The scenario.
    """
    types = [landmark["type"] for landmark in world["landmarks"].values()]
    missing = set(AMENITIES) - set(types)
    groups = load_scenario("office").people.items()
    people = {name: group.model_dump(mode="json") for name, group in groups if not missing & set(group.route)}
    staff = people["staff"]
    staff["count"] = types.count("desk")
    staff["routines"] = {name: routine for name, routine in staff["routines"].items() if routine["to"] not in missing}
    staff["routines"] |= {f"visit_{kind}": {"to": kind, **_VISIT} for kind in types if kind not in ("desk", *AMENITIES)}
    changes = {"description": description, "world": world, "robot": {"patrol": patrol, **robot}, "people": people}
    return load_scenario("office", changes)


def landmark(kind: str, at: list[float]) -> dict[str, Any]:
    """A landmark of this type, with room for those who use it."""
    return {"type": kind, "at": at} | ({"radius": _RADII[kind]} if kind in _RADII else {})


def observation_stop(at: list[float], facing: complex) -> dict[str, Any]:
    """A waypoint where the robot stands and watches."""
    return {"at": at, "observe": _WATCH, "heading": round(cmath.phase(facing), 2)}


def rounded(point: complex) -> list[float]:
    """x and y to the centimetre, as a file that people edit should have them."""
    return [round(float(point.real), 2), round(float(point.imag), 2)]
