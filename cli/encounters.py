"""`encounters ...` and `compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from passerby.cli.common import (
    Data,
    Force,
    Json,
    Model,
    OutFile,
    OutFolder,
    Preset,
    Seed,
    Workers,
    check_output,
    group,
    origin,
    progress,
    report,
    reporting,
    start_workers,
)

if TYPE_CHECKING:
    from passerby.tracks import Dataset

app = group("Find encounters between a person and the robot, and tell their kinds apart.")
ClassOption = Annotated[
    list[str] | None,
    typer.Option(
        "--class", metavar="NAME[=LABEL,...]", help="Use only these classes, each pooling some labels. Repeat it."
    ),
]
Column = Annotated[str, typer.Option("--label-column", metavar="NAME", help="The column that holds the labels.")]


@app.command()
def find(
    data: Data,
    out: OutFolder,
    truth: Annotated[bool, typer.Option("--truth", help="Cut the true paths, instead of the seen tracks.")] = False,
    within: Annotated[float, typer.Option(min=0.1, max=5, metavar="M", help="How close the two must come.")] = 2.0,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Cut the encounters out of a long recording that has the robot's poses."""
    from passerby.core.errors import reading
    from passerby.tracks import load, summarise
    from passerby.tracks.passing import find_encounters

    check_output(out, force, data)
    dataset = load(data)
    with reading(data):
        dataset = find_encounters(dataset, source="truth" if truth else "tracks", within=within)
    dataset.save(out, force=force)
    summary = summarise(dataset)
    report({"encounters": summary["encounters"], "classes": summary.get("classes", {}), "out": out}, as_json)


@app.command()
def fit(
    data: Data,
    out: OutFile,
    preset: Preset = "default",
    classes: ClassOption = None,
    column: Column = "label",
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Learn the classes of labelled encounters."""
    from passerby.core.errors import reading
    from passerby.qsr.encounters.base import BaseEncounterClassifier
    from passerby.tracks.classes import encounter_classes

    check_output(out, force, data)
    dataset = _load(data)
    with reading(data):
        labels = encounter_classes(dataset, _pools(classes), column=column)
        model = BaseEncounterClassifier(preset=preset).fit(dataset, labels)
    model.save(out, force=force)
    report({"classes": labels.value_counts().to_dict(), "out": out}, as_json)


@app.command()
def classify(
    model: Model,
    data: Data,
    out: OutFile,
    ongoing: Annotated[bool, typer.Option("--ongoing", help="The encounters have not ended yet.")] = False,
    reject: Annotated[
        bool, typer.Option("--reject", help='Answer "none" to what is unlike the training data.')
    ] = False,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write each encounter's predicted class, and the confidence in it."""
    from passerby.core.files.csv_output import write_csv
    from passerby.qsr.encounters.base import BaseEncounterClassifier

    check_output(out, force, model, data)
    table = BaseEncounterClassifier.load(model).classify(_load(data), ongoing=ongoing, reject=reject)
    write_csv(table, out, force=force)
    report({"encounters": len(table), "predicted": table["predicted"].value_counts().to_dict(), "out": out}, as_json)


@app.command()
def evaluate(
    data: Data,
    out: OutFolder,
    test: Annotated[
        Path | None, typer.Option(metavar="DATA", help="Score on these, instead of cross-validating.")
    ] = None,
    classes: ClassOption = None,
    column: Column = "label",
    seed: Seed = 0,
    workers: Workers = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Score the default, the paper's method and the baselines, into DIR/report.html."""
    pool = start_workers(workers, "passerby.experiments.encounters.evaluation")
    from passerby.core.errors import reading
    from passerby.experiments.encounters.evaluation import evaluate_encounters, trained_and_tested
    from passerby.experiments.provenance import provenances
    from passerby.report.encounters import add_encounter_evaluation

    check_output(out, force, data, test)
    dataset, tested = _load(data), _load(test) if test else None
    with reading(data), progress("Evaluating") as show:
        result = evaluate_encounters(
            dataset, test=tested, classes=_pools(classes), column=column, seed=seed, progress=show, pool=pool
        )
    settings = {
        "data": origin(data, dataset),
        "test": origin(test, tested) if test and tested else None,
        "classes": classes or "all",
        "label column": column,
        "seed": seed,
    }
    with reporting(
        "Encounters", out, settings=settings, numbers=result.summary(), force=force, as_json=as_json
    ) as page:
        page.about += provenances(dataset, tested)
        labelled = trained_and_tested(dataset, tested, _pools(classes), column)
        add_encounter_evaluation(page, result, dataset if tested is None else tested, *labelled)


@app.command()
def reenact(
    data: Data,
    out: OutFolder,
    robot_radius: Annotated[
        float | None,
        typer.Option(min=0.2, max=1, metavar="M", help="The radius of the recorded robot. By default 0.215."),
    ] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Find which walking model passes the robot most like the real people did, into DIR/report.html."""
    from passerby.core.errors import reading
    from passerby.experiments.encounters import reenactment
    from passerby.report.reenactment import add_reenactment

    check_output(out, force, data)
    dataset = _load(data)
    with reading(data):
        result = reenactment.reenact(dataset, robot_radius=robot_radius or reenactment.ROBOT_RADIUS)
    settings = {"data": origin(data, dataset), "robot radius": result.robot_radius}
    title = "Which walking model is most like real people?"
    with reporting(title, out, settings=settings, numbers=result.summary(), force=force, as_json=as_json) as page:
        add_reenactment(page, result, dataset)


def compare(
    first: Data,
    second: Data,
    out: OutFolder,
    yardstick: Annotated[
        Path | None, typer.Option(metavar="DATA", help="Other real data, to show how real sets differ.")
    ] = None,
    label: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only encounters of this kind, such as head_on.")
    ] = None,
    seed: Seed = 0,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Show how far simulated data are from real, in speed, passing, avoidance and QTC states."""
    from passerby.core.errors import reading
    from passerby.experiments import comparison
    from passerby.experiments.provenance import provenance
    from passerby.report.comparison import add_comparison
    from passerby.tracks import load

    check_output(out, force, first, second, yardstick)
    habits: dict[str, comparison.Habits] = {}
    origins, about = [], []
    for path in filter(None, (first, second, yardstick)):
        dataset, name = load(path), path.resolve().stem
        name = f"{name} ({len(habits) + 1})" if name in habits else name
        origins.append(origin(path, dataset))
        about.append(provenance(dataset, f"The data of {name}"))
        with reading(path):
            habits[name] = comparison.Habits.of(dataset, label)
    gaps = comparison.compare(habits, seed)
    settings = {"data": origins, "label": label or "all", "seed": seed}
    title, numbers = "How far apart are the datasets?", {"gaps": gaps.to_dict("records")}
    with reporting(title, out, settings=settings, numbers=numbers, force=force, as_json=as_json) as page:
        page.about += about
        add_comparison(page, habits, gaps)


def _load(path: Path) -> "Dataset":
    """The data, with encounters found in them if they have none."""
    from passerby.core.errors import reading
    from passerby.tracks import load
    from passerby.tracks.passing import with_encounters

    dataset = load(path)
    with reading(path):
        return with_encounters(dataset)


def _pools(classes: list[str] | None) -> dict[str, list[str]]:
    pools: dict[str, list[str]] = {}
    for name, _, labels in (option.partition("=") for option in classes or []):
        pools.setdefault(name.strip(), []).extend(label.strip() for label in (labels or name).split(","))
    return pools
