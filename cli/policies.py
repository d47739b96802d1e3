"""`policies ...`"""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from passerby.cli.common import (
    Force,
    Json,
    OutFolder,
    Overrides,
    Seed,
    Workers,
    check_output,
    group,
    progress,
    reporting,
)

if TYPE_CHECKING:
    import pandas as pd

app = group("Test approach and avoid policies in closed loop.")
Task = Annotated[str, typer.Argument(metavar="TASK", help="approach, avoid or corridor.")]
Episodes = Annotated[int, typer.Option(metavar="N", help="For each policy.")]
Place = Annotated[
    str | None, typer.Option("--scenario", metavar="S", help="A name or a file. By default, generated floor plans.")
]


@app.command()
def evaluate(
    task: Task,
    out: OutFolder,
    policies: Annotated[
        list[str] | None,
        typer.Option(
            "--policy",
            metavar="P",
            help="module:name, or non-stopping, stopping, reactive, learned, qtc or oracle. By default, all six.",
        ),
    ] = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="P", help="What differences are from. By default reactive, or else the first.")
    ] = None,
    episodes: Episodes = 200,
    seed: Seed = 0,
    scenario: Place = None,
    changes: Overrides = None,
    days: Annotated[int, typer.Option(metavar="N", help="Days of patrolling that policies may learn from.")] = 5,
    period: Annotated[float, typer.Option(metavar="S", help="Seconds between actions.")] = 0.2,
    target: Annotated[str, typer.Option(metavar="WHO", help="anyone, ordinary or anomalous.")] = "anyone",
    workers: Workers = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Give policies the same episodes, and report their paired differences."""
    from passerby.core.files.output import unfinished
    from passerby.experiments.policies import POLICIES, PolicyError, evaluate_policies
    from passerby.report.policies import add_policy_evaluation
    from passerby.scenarios.loader import parse_overrides
    from passerby.tracks import InputError, write_csv

    names = list(dict.fromkeys([*(policies or POLICIES), *([baseline] if baseline else [])]))
    check_output(out, force, *_files(scenario, *(name.rpartition(":")[0] for name in names)))
    overrides = parse_overrides(changes or [])
    options = {
        "episodes": episodes,
        "seed": seed,
        "scenario": scenario,
        "days": days,
        "period": period,
        "target": target,
    }
    with unfinished(out, "episodes.csv") as kept, progress("Running episodes") as show:
        try:
            results = evaluate_policies(task, names, overrides=overrides, workers=workers, progress=show, **options)  # type: ignore[arg-type]
        except PolicyError as error:
            rows, shown = write_csv(error.episodes, kept, force=True), os.path.relpath(kept)
            raise InputError(f"{error}\nThe {rows} episodes that had finished are in {shown}") from error

    baseline = baseline or ("reactive" if "reactive" in names else names[0])
    settings = {"task": task, "policies": names, **options, "scenario": list(results.places), "changes": overrides}
    numbers = {
        "policies": _nested(results.summary),
        "baseline": baseline,
        "sampling_unit": results.sampling_unit,
        "differences": _nested(results.differences(baseline)),
    }
    with reporting(f"Policies: {task}", out, settings=settings, numbers=numbers, force=force, as_json=as_json) as page:
        add_policy_evaluation(page, results, baseline)


@app.command()
def loop(
    task: Task,
    out: OutFolder,
    days: Annotated[int, typer.Option(metavar="N", help="Days of patrolling.")] = 10,
    episodes: Episodes = 200,
    seed: Seed = 0,
    scenario: Place = None,
    changes: Overrides = None,
    workers: Workers = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Patrol by day and learn by night, and plot how the learned policy does against days of experience."""
    from passerby.experiments.policies import long_loop
    from passerby.report.policies import add_long_loop
    from passerby.scenarios.loader import parse_overrides

    check_output(out, force, *_files(scenario))
    options = {
        "days": days,
        "episodes": episodes,
        "seed": seed,
        "scenario": scenario,
        "overrides": parse_overrides(changes or []),
    }
    with progress("Patrolling and learning") as show:
        table = long_loop(task, workers=workers, progress=show, **options)  # type: ignore[arg-type]
    settings, numbers = (
        {"task": task, **options},
        {"days": table.astype(object).where(table.notna(), None).to_dict("records"), **table.attrs},
    )
    with reporting(
        f"The long loop: {task}", out, settings=settings, numbers=numbers, force=force, as_json=as_json
    ) as page:
        add_long_loop(page, task, table)


def _files(*names: str | None) -> list[Path]:
    return [Path(name) for name in names if name and Path(name).is_file()]


def _nested(table: "pd.DataFrame") -> dict[str, Any]:
    groups = table.groupby("policy", sort=False)
    return {name: rows.set_index("metric")[["mean", "low", "high"]].to_dict("index") for name, rows in groups}
