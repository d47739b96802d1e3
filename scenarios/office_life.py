"""The built-in office's people and routines, moved into another building."""

from typing import Any

from passerby.scenarios.loader import load_scenario
from passerby.scenarios.schema import Scenario


def office_scenario(description: str, world: dict[str, Any], patrol: list[dict[str, Any]]) -> Scenario:
    """One person for each desk of `world`, which must have the office's other types of landmark too."""
    desks = sum(landmark.get("type") == "desk" for landmark in world["landmarks"].values())
    changes = {"description": description, "world": world, "robot": {"patrol": patrol}, "people.staff.count": desks}
    return load_scenario("office", changes)
