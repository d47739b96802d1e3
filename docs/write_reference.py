"""Write the tables of scenarios.md from the schema: python docs/write_reference.py"""

import json
from pathlib import Path

from passerby.scenarios import schema

PAGE = Path(__file__).with_name("scenarios.md")
SECTIONS = {
    "run": schema.Run,
    "clock": schema.Clock,
    "world": schema.Floor,
    "world.landmarks.NAME": schema.Landmark,
    "people.NAME": schema.Group,
    "people.NAME.routines.NAME": schema.Routine,
    "walking": schema.Walking,
    "robot": schema.Robot,
    "robot.patrol.N": schema.Waypoint,
    "robot.charger": schema.Charger,
    "sensor": schema.Sensor,
    "sensor.lidar": schema.Lidar,
    "tracker": schema.Tracker,
    "encounters": schema.EncounterCuts,
    "staging": schema.Staging,
}


def default(field):
    if field.is_required():
        return "required"
    value = round(field.default, 4) if isinstance(field.default, float) else field.default
    return "" if value in (None, [], {}) else json.dumps(value, default=lambda time: f"{time:%H:%M}").replace('"', "")


def page():
    parts = [PAGE.read_text("utf-8").partition("\n## ")[0]]
    for key, section in SECTIONS.items():
        rows = [
            f"| `{name}` | {default(field)} | {field.description} |\n" for name, field in section.model_fields.items()
        ]
        parts.append(f"## `{key}`\n\n{section.__doc__}\n\n| Key | Default | Meaning |\n|---|---|---|\n{''.join(rows)}")
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
