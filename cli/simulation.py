"""`demo`, `simulate` and `observe`."""

from pathlib import Path
from typing import Annotated

import typer

from passerby.cli.common import (
    Data,
    Force,
    Json,
    Landmarks,
    OutFolder,
    Overrides,
    Seed,
    check_output,
    command_line,
    progress,
    report,
)


def demo(out: OutFolder = Path("passerby-demo"), seed: Seed = 0, force: Force = False, as_json: Json = False) -> None:
    """Try behaviours, forecasts, encounters, traffic and policies on simulated data, into DIR/report.html."""
    check_output(out, force)
    with progress("Running the demo (the first run compiles)") as show:
        from passerby.report.demo import write_demo

        findings = write_demo(out, seed=seed, force=force, command=command_line(), progress=show)
    report({"findings": findings, "report": out / "report.html"}, as_json)


def simulate(
    scenario: Annotated[str, typer.Argument(metavar="SCENARIO", help="A built-in scenario's name, or a YAML file.")],
    out: OutFolder,
    days: Annotated[int | None, typer.Option(metavar="N", help="Working days.")] = None,
    seconds: Annotated[float | None, typer.Option(metavar="S", help="Or: seconds of working time.")] = None,
    encounters: Annotated[int | None, typer.Option(metavar="N", help="Or: until there are this many.")] = None,
    seed: Seed = 0,
    changes: Overrides = None,
    workers: Annotated[int | None, typer.Option(metavar="N", help="Threads; by default one for each core.")] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Simulate a scenario into a dataset folder. Run it again to resume after an interruption."""
    from passerby import sim
    from passerby.scenarios.loader import parse_overrides

    check_output(out, force, Path(scenario) if Path(scenario).is_file() else None)
    with progress("Simulating") as show:
        dataset = sim.simulate(
            scenario,
            days=days,
            seconds=seconds,
            encounters=encounters,
            seed=seed,
            overrides=parse_overrides(changes or []),
            out=out,
            force=force,
            workers=workers,
            progress=show,
        )
    counts = {
        name: dataset.rows(table) for name, table in [("tracks", "labels"), ("walks", "walks")] if table in dataset
    }
    if "labels" in dataset:
        counts["false_tracks"] = dataset.table("labels", ["is_false"])["is_false"].sum()
    if "encounters" in dataset:
        counts["encounters"] = dataset.table("encounters", ["encounter"])["encounter"].nunique()
    report({**counts, "rows": {name: dataset.rows(name) for name in dataset.tables}, "out": out}, as_json)


def observe(
    data: Data,
    out: OutFolder,
    scenario: Annotated[
        str | None, typer.Option(metavar="S", help="Gives the robot, its sensor, and any walls.")
    ] = None,
    landmarks: Landmarks = None,
    seed: Seed = 0,
    changes: Overrides = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Pass recorded whole tracks through a robot's sensor and tracker."""
    from passerby import sim
    from passerby.scenarios.loader import parse_overrides
    from passerby.tracks import load, summarise

    check_output(out, force, data, landmarks)
    dataset = sim.observe(
        load(data, landmarks=landmarks), scenario, seed=seed, overrides=parse_overrides(changes or [])
    )
    dataset.save(out, force=force)
    report({**summarise(dataset), "people_seen": dataset.labels["person"].nunique(), "out": out}, as_json)
