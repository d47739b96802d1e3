"""Scenarios: the schema, the built-in files, and ways to make new ones."""

from passerby.scenarios.floor_plans import generate_office
from passerby.scenarios.from_map import scenario_from_map
from passerby.scenarios.loader import BUILT_IN, json_schema, load_scenario, save_scenario
from passerby.scenarios.schema import Scenario
from passerby.scenarios.tracing import world_from_map

__all__ = [
    "BUILT_IN",
    "Scenario",
    "generate_office",
    "json_schema",
    "load_scenario",
    "save_scenario",
    "scenario_from_map",
    "world_from_map",
]
