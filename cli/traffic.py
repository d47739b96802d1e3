"""`traffic ...`"""

from pathlib import Path
from typing import Annotated

import typer

from passerby.cli.common import (
    Data,
    Force,
    Json,
    Model,
    OutFile,
    OutFolder,
    Seed,
    check_output,
    group,
    origin,
    report,
    reporting,
)
from passerby.cli.scenario import Name

app = group("Learn where and when people walk, and choose routes and patrols by it.")
SensorRange = Annotated[
    float | None, typer.Option(metavar="M", help="How far the robot sees; by default its scenario's, or 8 m.")
]
FieldOfView = Annotated[
    float | None, typer.Option(metavar="RAD", help="How wide the robot sees; by default its scenario's, or 3.14.")
]
Timezone = Annotated[
    str | None, typer.Option(metavar="NAME", help="Of data in Unix time, such as Europe/London; by default UTC.")
]
Detour = Annotated[float, typer.Option(metavar="D", help="A route may be this many times as long as the shortest.")]


@app.command()
def fit(
    data: Data,
    out: OutFile,
    update: Annotated[Path | None, typer.Option(metavar="MODEL", help="Go on learning from this model.")] = None,
    sensor_range: SensorRange = None,
    field_of_view: FieldOfView = None,
    timezone: Timezone = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Learn how many people to expect at each place and time, and going which way."""
    from passerby.core.errors import InputError, reading
    from passerby.dynamics import TrafficModel
    from passerby.tracks import load

    check_output(out, force, data)
    if update and (sensor_range, field_of_view, timezone) != (None, None, None):
        raise InputError("with --update the model keeps its own sensor and timezone")
    model = TrafficModel.load(update) if update else TrafficModel(sensor_range, field_of_view, timezone)
    dataset = load(data)
    with reading(data):
        model.partial_fit(dataset)
    model.save(out, force=force)
    report({**model.summary(), "out": out}, as_json)


@app.command()
def route(
    model: Model,
    start: Annotated[str, typer.Option(metavar="X,Y", help="In metres on the map.")],
    goal: Annotated[str, typer.Option(metavar="X,Y", help="In metres on the map.")],
    out: OutFile,
    time: Annotated[
        str | None, typer.Option(metavar="T", help="14:30, 'tue 14:30', or seconds on the data's clock.")
    ] = None,
    detour: Detour = 1.15,
    radius: Annotated[float, typer.Option(metavar="M", help="Of the robot.")] = 0.305,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write the route with the fewest expected intrusions, as x,y."""
    import numpy as np
    import pandas as pd

    from passerby.core.files.csv_output import write_csv
    from passerby.dynamics import TrafficModel

    check_output(out, force, model)
    ends, loaded = (_point("--start", start), _point("--goal", goal)), TrafficModel.load(model)
    routes = {
        name: loaded.route(*ends, time, detour=d, radius=radius) for name, d in (("route", detour), ("shortest", 1))
    }
    write_csv(pd.DataFrame(routes["route"], columns=["x", "y"]), out, force=force)
    facts = {}
    for name, xy in routes.items():
        steps = np.hypot(*np.diff(xy, axis=0).T)
        near = loaded.nearby((xy[1:] + xy[:-1]) / 2, time)
        facts[name] = {"length_m": float(steps.sum()), "expected_intrusions_at_1_m_s": float(steps @ near)}
    report({**facts, "out": out}, as_json)


@app.command()
def plan(
    model: Model,
    scenario: Name,
    aim: Annotated[str, typer.Option(metavar="avoid|observe", help="Meet the fewest people, or see the most walks.")],
    out: OutFile,
    rounds: Annotated[
        int | None, typer.Option(metavar="N", help="For avoid; by default the scenario's number, or one an hour.")
    ] = None,
    detour: Annotated[float | None, typer.Option(metavar="D", help="For avoid, as in `route`; by default 1.5.")] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write the scenario again with a new patrol, which `simulate` runs."""
    from passerby.dynamics import TrafficModel
    from passerby.experiments.traffic import plan_patrol
    from passerby.scenarios import save_scenario

    check_output(out, force, model)
    planned = plan_patrol(TrafficModel.load(model), scenario, aim, rounds=rounds, detour=detour)
    save_scenario(planned, out, force=force)
    times = [f"{time:%H:%M}" for waypoint in planned.robot.patrol for time in waypoint.departures]
    departures = times if as_json else " ".join(times) or None
    report({"aim": aim, "waypoints": len(planned.robot.patrol), "departures": departures, "out": out}, as_json)


@app.command()
def evaluate(
    data: Data,
    out: OutFolder,
    trips: Annotated[int, typer.Option(metavar="N", help="Routes to test, if the data have whole tracks.")] = 60,
    detour: Detour = 1.15,
    sensor_range: SensorRange = None,
    field_of_view: FieldOfView = None,
    timezone: Timezone = None,
    seed: Seed = 0,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Fit on the first half of the data, test on the second against baselines, and write a report."""
    from passerby.core.errors import reading
    from passerby.dynamics import TrafficModel
    from passerby.experiments.provenance import provenance
    from passerby.experiments.traffic import evaluate_traffic
    from passerby.report.traffic import describe_traffic
    from passerby.tracks import load

    check_output(out, force, data)
    model, dataset = TrafficModel(sensor_range, field_of_view, timezone), load(data)
    with reading(data):
        results = evaluate_traffic(dataset, model, trips=trips, detour=detour, seed=seed)
    tables = {"likelihoods": results.likelihoods, "curves": results.curves, "routes": results.routes}
    numbers = {name: table.to_dict("records") for name, table in tables.items() if table is not None}
    settings = {"data": origin(data, dataset), "timezone": results.model.site.clock.timezone or "none", "seed": seed}
    with reporting("Traffic", out, settings=settings, numbers=numbers, force=force, as_json=as_json) as page:
        page.about.append(provenance(dataset))
        describe_traffic(page, results)


def _point(option: str, text: str) -> tuple[float, float]:
    from passerby.core.errors import InputError

    try:
        x, y = map(float, text.split(","))
    except ValueError:
        raise InputError(f"{option} takes X,Y in metres, such as 3.5,-2, not {text!r}") from None
    return x, y
