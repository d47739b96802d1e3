"""The built-in office's people and routines, moved into another building."""

import cmath
from typing import Any

from passerby.scenarios.loader import load_scenario
from passerby.scenarios.schema import Scenario

AMENITIES = ("exit", "kitchen", "meeting_table", "printer", "washroom", "cabinet")  # what the routines visit
_RADII = {"kitchen": 1.5, "meeting_table": 2.0, "cabinet": 1.5}  # m; several people stand at these
_WATCH = (120, 360)  # s
_VISIT = {"per_day": 2, "stay": (10, 120)}  # to each other type of landmark


def office_scenario(description: str, world: dict[str, Any], patrol: list[dict[str, Any]]) -> Scenario:
    """One person for each desk of `world`, which must have the `AMENITIES` too. They also visit its other places."""
    types = [landmark["type"] for landmark in world["landmarks"].values()]
    staff = load_scenario("office").people["staff"].model_dump(mode="json")
    staff["count"] = types.count("desk")
    staff["routines"] |= {f"visit_{kind}": {"to": kind, **_VISIT} for kind in types if kind not in ("desk", *AMENITIES)}
    changes = {"description": description, "world": world, "robot": {"patrol": patrol}, "people.staff": staff}
    return load_scenario("office", changes)


def landmark(kind: str, at: list[float]) -> dict[str, Any]:
    """A landmark of this type, with room for those who use it."""
    return {"type": kind, "at": at} | ({"radius": _RADII[kind]} if kind in _RADII else {})


def lookout(at: list[float], facing: complex) -> dict[str, Any]:
    """A waypoint where the robot stands and watches."""
    return {"at": at, "observe": _WATCH, "heading": round(cmath.phase(facing), 2)}


def rounded(point: complex) -> list[float]:
    """x and y to the centimetre, as a file that people edit should have them."""
    return [round(float(point.real), 2), round(float(point.imag), 2)]
