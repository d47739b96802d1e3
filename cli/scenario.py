"""`scenario ...`"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from passerby.cli.common import Force, Json, OutFile, Overrides, Seed, check_output, group, report

if TYPE_CHECKING:
    from passerby.scenarios import Scenario

app = group("List, show, check and make scenarios.")
Name = Annotated[
    str,
    typer.Argument(
        metavar="SCENARIO",
        help="A built-in scenario's name, a YAML file, or data with whole tracks.",
    ),
]


@app.command("list")
def list_(as_json: Json = False) -> None:
    """List the built-in scenarios."""
    from passerby.scenarios import BUILT_IN, load_scenario

    report({name: load_scenario(name).description for name in BUILT_IN}, as_json)


@app.command()
def show(
    scenario: Name,
    changes: Overrides = None,
    resolved: Annotated[bool, typer.Option("--resolved", help="With every default filled in.")] = False,
    as_json: Json = False,
) -> None:
    """Print a scenario as YAML, to copy and edit."""
    from passerby.scenarios import load_scenario, loader, yaml_text

    loaded = load_scenario(scenario, loader.parse_overrides(changes or []))
    settings = loaded.model_dump(mode="json")
    if as_json:
        report(settings, as_json)
    elif loaded.recording and not resolved:
        typer.echo(yaml_text.dump(loaded.model_dump(mode="json", exclude_defaults=True)), nl=False)
    else:
        text = yaml_text.dump(settings) if resolved or changes else yaml_text.read_text(loader.scenario_file(scenario))
        typer.echo(text, nl=False)


@app.command()
def schema() -> None:
    """Print the JSON Schema of scenario files, for editors."""
    from passerby.scenarios import json_schema

    typer.echo(json.dumps(json_schema(), indent=1))


@app.command()
def check(
    scenario: Name,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The picture; by default NAME.check.png here.")
    ] = None,
    changes: Overrides = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Draw a scenario's world, and find unreachable landmarks and overlapping starts."""
    from passerby.core.errors import InputError, reading
    from passerby.report.maps import save_scenario_picture
    from passerby.scenarios import load_scenario, loader
    from passerby.scenarios.from_recording import around_recording, recorded_tracks
    from passerby.sim import check_scenario

    loaded = load_scenario(scenario, loader.parse_overrides(changes or []))
    with reading(scenario):
        problems = check_scenario(loaded)
        loaded = around_recording(loaded) if loaded.recording else loaded
    picture = out or Path(f"{Path(scenario).stem}.check.png")
    save_scenario_picture(loaded, picture, force=force or not out)  # checking is done again after each edit
    contents = _contents(loaded) | ({"people": len(recorded_tracks(loaded.recording))} if loaded.recording else {})
    report({**contents, "problems": problems if as_json else len(problems), "picture": picture}, as_json)
    if problems:
        raise InputError(f"{scenario}: " + "\n".join(problems))


@app.command("from-map")
def from_map(
    path: Annotated[Path, typer.Argument(metavar="MAP.yaml", help="A ROS map_server map.")],
    out: OutFile,
    landmarks: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own: a name,type,x,y table, or a SOMA export.")
    ] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Make a scenario from a map, with people, a patrol, and proposals for the landmarks that you do not give."""
    from passerby.scenarios import save_scenario, scenario_from_map
    from passerby.tracks import read_landmarks

    check_output(out, force, path, landmarks)
    own = read_landmarks(landmarks) if landmarks else None
    save_scenario(made := scenario_from_map(path, landmarks=own), out, force=force)
    proposed = [name for name in made.world.landmarks if own is None or name not in set(own["name"])]
    report({**_contents(made), "proposed": proposed if as_json else ", ".join(proposed) or None, "out": out}, as_json)


@app.command()
def generate(
    out: OutFile,
    seed: Seed = 0,
    family: Annotated[
        str, typer.Option(metavar="NAME", help="office, with one corridor, or department, with loops and a hall.")
    ] = "office",
    desks: Annotated[int, typer.Option(metavar="N", help="Each has one person.")] = 20,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Make a scenario on a generated floor plan."""
    from passerby.core.errors import lookup
    from passerby.scenarios import generate_department, generate_office, save_scenario

    generator = lookup("family", family, {"office": generate_office, "department": generate_department})
    save_scenario(made := generator(seed, desks=desks), out, force=force)
    report({**_contents(made), "out": out}, as_json)


def _contents(scenario: "Scenario") -> dict[str, int]:
    people = sum(group.count for group in scenario.people.values())
    return {"landmarks": len(scenario.world.landmarks), "people": people, "waypoints": len(scenario.robot.patrol)}
