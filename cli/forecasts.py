"""`forecasts ...`"""

from pathlib import Path
from typing import Annotated

import typer

from passerby.cli.common import (
    Data,
    Force,
    Json,
    OutFile,
    OutFolder,
    Seed,
    check_output,
    group,
    origin,
    progress,
    python_files,
    report,
    reporting,
)

app = group("Forecast people's paths, and score predictors.")


@app.command()
def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file that `behaviours fit` wrote.")],
    data: Data,
    seconds: Annotated[float, typer.Option(metavar="S", help="How far to look ahead, at most 120.")],
    step: Annotated[float, typer.Option(metavar="D", help="Seconds between positions.")],
    out: OutFile,
    samples: Annotated[int, typer.Option(min=0, metavar="K", help="Random paths, beside the best one.")] = 0,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write track,sample,t,x,y after each track's last pose. Sample 0 is the single best path."""
    from passerby.core.errors import reading
    from passerby.core.files.csv_output import write_csv
    from passerby.dynamics.forecasts import forecast_times
    from passerby.qsr.behaviours.base import BaseBehaviourModel
    from passerby.tracks import load

    times = forecast_times(seconds, step)
    check_output(out, force, model, data)
    fitted, dataset = BaseBehaviourModel.load(model), load(data)
    with reading(data):
        table = fitted.for_data(dataset).forecast(dataset, seconds=seconds, step=step, samples=samples)
    write_csv(table, out, force=force)
    counts = {"tracks": len(table) // (len(times) * (1 + samples)), "samples": samples, "steps": len(times)}
    report({**counts, "out": out}, as_json)


@app.command()
def evaluate(
    data: Data,
    out: OutFolder,
    test: Annotated[
        Path | None, typer.Option("--test", metavar="DATA", help="Tracks to score on; by default DATA's latest 30%.")
    ] = None,
    predictors: Annotated[
        list[str] | None,
        typer.Option("--predictor", metavar="P", help="Your own, as module:name or file.py:name. Repeat it for more."),
    ] = None,
    fragments: Annotated[
        bool, typer.Option("--fragments", help="Train on a piece of about 3 m from each track.")
    ] = False,
    observed: Annotated[
        float | None, typer.Option(metavar="S", help="Seconds shown; by default 3 at about 1 Hz, else 2.")
    ] = None,
    seconds: Annotated[
        float | None,
        typer.Option(metavar="S", help="Seconds ahead; by default 20 at about 1 Hz, else 6, or less for short tracks."),
    ] = None,
    step: Annotated[
        float | None, typer.Option(metavar="D", help="Seconds between positions; by default 1 at about 1 Hz, else 0.5.")
    ] = None,
    seed: Seed = 0,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Score the forecaster, the baselines and your own predictors on later tracks, into DIR/report.html."""
    from passerby.experiments.forecasts import evaluate_forecasts
    from passerby.experiments.provenance import provenances
    from passerby.report.forecasts import add_forecast_evaluation
    from passerby.tracks import load

    check_output(out, force, data, test, *map(Path, python_files(predictors or [])))
    dataset, later = load(data), load(test) if test else None
    with progress("Evaluating") as show:
        result = evaluate_forecasts(
            dataset,
            later,
            predictors or (),
            fragments=fragments,
            observed=observed,
            seconds=seconds,
            step=step,
            seed=seed,
            progress=show,
        )
    settings = {
        "data": origin(data, dataset),
        "test": origin(test, later) if test and later else "the latest 30% of the tracks",
        "fragments": fragments,
        **{name: f"{value:g} s" for name, value in result.horizon._asdict().items()},
        "seed": seed,
    }
    with reporting("Forecasts", out, settings=settings, numbers=result.summary(), force=force, as_json=as_json) as page:
        page.about += provenances(dataset, later)
        add_forecast_evaluation(page, result)
