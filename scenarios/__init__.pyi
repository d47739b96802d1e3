from .floor_plans import generate_office as generate_office
from .from_map import scenario_from_map as scenario_from_map
from .loader import BUILT_IN as BUILT_IN
from .loader import json_schema as json_schema
from .loader import load_scenario as load_scenario
from .loader import save_scenario as save_scenario
from .schema import Scenario as Scenario
from .tracing import world_from_map as world_from_map
