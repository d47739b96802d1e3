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
    Public,
    Scheduler,
    Seed,
    Workers,
    check_output,
    group,
    progress,
    python_files,
    reporting,
)

if TYPE_CHECKING:
    import pandas as pd

app = group("Test a robot's policies among simulated and recorded people.")
Task = Annotated[str, typer.Argument(metavar="TASK", help="navigate, approach, avoid or corridor.")]
Episodes = Annotated[int, typer.Option(metavar="N", help="For each policy.")]
Place = Annotated[
    str | None,
    typer.Option(
        "--scenario",
        metavar="S",
        help="A name, a file, or DATA to replay. By default, the task's own places.",
    ),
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
            help="module:name, file.py:name, or a built-in policy such as reactive. By default, all built-in ones.",
        ),
    ] = None,
    predictors: Annotated[
        list[str] | None,
        typer.Option("--predictor", metavar="P", help="Also run the planner with it: default, or module:name."),
    ] = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="P", help="What differences are from. By default reactive, or else the first.")
    ] = None,
    episodes: Episodes = 200,
    seed: Seed = 0,
    scenario: Place = None,
    changes: Overrides = None,
    days: Annotated[
        int | None, typer.Option(metavar="N", help="Days of patrolling to learn from. By default 5; 0 on a recording.")
    ] = None,
    experience: Annotated[
        Path | None, typer.Option(metavar="DATA", help="Tracks to learn from, in place of simulated days.")
    ] = None,
    period: Annotated[
        float | None, typer.Option(metavar="S", help="Seconds between actions. By default 0.2, or a longer clock.step.")
    ] = None,
    target: Annotated[str, typer.Option(metavar="WHO", help="anyone, ordinary or anomalous.")] = "anyone",
    workers: Workers = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Give policies the same episodes, and report their paired differences."""
    from passerby.core.files.output import unfinished
    from passerby.experiments.policies import POLICIES, PolicyError, evaluate_policies
    from passerby.experiments.policies.predicted import WithPredictor
    from passerby.report.policies import add_policy_evaluation
    from passerby.scenarios.loader import parse_overrides
    from passerby.tracks import InputError, write_csv

    predictors = predictors or []
    driven = [WithPredictor(source).name for source in predictors]
    names = policies or (["reactive"] if predictors else list(POLICIES))
    names = list(dict.fromkeys([*names, *([baseline] if baseline and baseline not in driven else [])]))
    check_output(out, force, experience, *_files(scenario, *python_files([*names, *predictors])))
    overrides = parse_overrides(changes or [])
    options = {
        "predictors": predictors,
        "episodes": episodes,
        "seed": seed,
        "scenario": scenario,
        "days": days,
        "experience": experience,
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
    settings: dict[str, Any] = {
        "task": task,
        "policies": names,
        **options,
        "scenario": list(results.places),
        "changes": overrides,
    }
    settings["days"] = max(place.days for place in results.places.values())
    settings["period"] = sorted({place.period for place in results.places.values()})
    numbers = {
        "policies": _nested(results.summary),
        "baseline": baseline,
        "sampling_unit": results.sampling_unit,
        "differences": _nested(results.differences(baseline)),
        **({"leakage": results.leakage} if experience else {}),
    }
    with reporting(f"Policies: {task}", out, settings=settings, numbers=numbers, force=force, as_json=as_json) as page:
        add_policy_evaluation(page, results, baseline)


@app.command()
def benchmark(
    out: OutFolder,
    policies: Annotated[
        list[str] | None,
        typer.Option("--policy", metavar="P", help="Added to the baselines. By default, all built-in policies."),
    ] = None,
    episodes: Annotated[int, typer.Option(metavar="N", help="For each policy, scenario and walking model.")] = 20,
    seed: Seed = 0,
    public: Public = None,
    recordings: Annotated[
        list[Path] | None, typer.Option("--recording", metavar="DATA", help="Your own whole tracks. Repeat it.")
    ] = None,
    days: Annotated[int, typer.Option(metavar="N", help="Days of patrolling to learn from, in simulated places.")] = 0,
    workers: Workers = None,
    scheduler: Scheduler = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Rank policies under each walking model and among real people. It resumes after a kill."""
    from passerby.core.files.output import unfinished
    from passerby.experiments.policies import benchmark_policies
    from passerby.report.benchmark import add_benchmark

    names, recordings = list(dict.fromkeys(policies or [])), recordings or []
    check_output(out, force, *recordings, *_files(*python_files(names)))
    options: dict[str, Any] = {"episodes": episodes, "seed": seed, "days": days, "recordings": recordings}
    with unfinished(out, "runs") as journal:
        with progress("Running episodes") as show:
            results = benchmark_policies(
                names, public=public, workers=workers, scheduler=scheduler, journal=journal, progress=show, **options
            )
        if results.missing:
            typer.echo(f"These public recordings are missing: {', '.join(results.missing)}", err=True)
        crowds = {str(crowd): _nested(rows) for crowd, rows in results.summary.groupby("crowd", sort=False)}
        numbers = {
            "ranking": results.rankings["overall"],
            "policies": crowds.pop("overall"),
            "crowds": {crowd: {"ranking": results.rankings[crowd], "policies": crowds[crowd]} for crowd in crowds},
            "places": {place: _nested(rows) for place, rows in results.by_place.groupby("place", sort=False)},
            "kendall_tau": results.agreement.set_index("crowd").to_dict("index"),
            "missing": results.missing,
        }
        settings = {"policies": list(results.episodes["policy"].unique()), **options}
        with reporting(
            "Policy benchmark", out, settings=settings, numbers=numbers, force=force, as_json=as_json
        ) as page:
            add_benchmark(page, results)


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
    from passerby.report.learning_loop import add_long_loop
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
        f"Learning day by day: {task}", out, settings=settings, numbers=numbers, force=force, as_json=as_json
    ) as page:
        add_long_loop(page, task, table)


def _files(*names: str | None) -> list[Path]:
    from passerby.scenarios import BUILT_IN

    return [Path(name) for name in names if name and Path(name).exists() and name not in BUILT_IN]


def _nested(table: "pd.DataFrame") -> dict[str, Any]:
    groups = table.groupby("policy", sort=False)
    return {name: rows.set_index("metric")[["mean", "low", "high"]].to_dict("index") for name, rows in groups}
