"""`behaviours ...`"""

from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from passerby.cli.common import (
    Data,
    Force,
    Json,
    Landmarks,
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

app = group("Learn motion behaviours from tracks, and predict where people are going.")
Region = Annotated[str | None, typer.Option(metavar="NAME", help="Only the tracks that begin in this region.")]


class StudyName(StrEnum):
    """The studies that `study` runs."""

    ROUTES = "routes"
    ABLATION = "ablation"
    EXITS = "exits"
    SENSORS = "sensors"
    TRANSFER = "transfer"


@app.command()
def fit(
    data: Data,
    out: OutFile,
    landmarks: Landmarks = None,
    preset: Preset = "default",
    k: Annotated[
        int | None, typer.Option("--k", metavar="K", help="The number of behaviours. By default the tracks decide.")
    ] = None,
    region: Region = None,
    by_type: Annotated[
        bool, typer.Option("--by-type", help="Name landmarks by type, for use in other buildings.")
    ] = False,
    joint: Annotated[bool, typer.Option("--joint", help="Also count graphlets over two landmarks.")] = False,
    seed: Seed = 0,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Learn behaviours, without labels."""
    from passerby.core.errors import InputError, lookup, reading
    from passerby.qsr.behaviours.base import PRESETS, BaseBehaviourModel
    from passerby.qsr.graphlets.encoder import counting
    from passerby.tracks import load

    check_output(out, force, data, landmarks)
    encoding = lookup("preset", preset, PRESETS).encoding
    if by_type or joint:
        encoding = replace(counting(encoding), objects="type" if by_type else "name", joint=joint)
    model = BaseBehaviourModel(preset=preset, n_behaviours=k, region=region, encoding=encoding, random_state=seed)
    dataset = load(data, landmarks=landmarks)
    with reading(data):
        model.fit(dataset)
        if k is not None and model.n_behaviours_ != k:
            raise InputError(f"--k {k} is too many: these tracks allow at most {model.n_behaviours_} behaviours")
    model.save(out, force=force)
    described = [
        f"{i}: {words} ({n} tracks)" for i, (words, n) in enumerate(zip(model.descriptions_, model.sizes_, strict=True))
    ]
    counts = {"tracks": model.sizes_.sum(), "graphlets": len(model.code_book_), "k": model.n_behaviours_}
    report({**counts, "behaviours": described, "out": out}, as_json)


@app.command()
def predict(
    model: Model, data: Data, out: OutFile, landmarks: Landmarks = None, force: Force = False, as_json: Json = False
) -> None:
    """Write each track's behaviour, destination and novelty."""
    from passerby.core.errors import reading
    from passerby.core.files.csv_output import write_csv
    from passerby.qsr.behaviours.base import BaseBehaviourModel
    from passerby.tracks import load

    check_output(out, force, model, data, landmarks)
    fitted, dataset = BaseBehaviourModel.load(model), load(data, landmarks=landmarks)
    with reading(data):
        table = fitted.for_data(dataset).classify(dataset)
    if landmarks:
        with reading(landmarks):
            fitted.check_landmarks(dataset.world.landmarks)
    write_csv(table, out, force=force)
    counts = {"tracks": len(table), "judged": table["behaviour"].count(), "novel": (table["novelty"] > 1).sum()}
    report({**counts, "out": out}, as_json)


@app.command()
def evaluate(
    data: Data,
    out: OutFolder,
    landmarks: Landmarks = None,
    region: Region = None,
    fragments: Annotated[
        bool, typer.Option("--fragments", help="The tracks are whole: test on a window of each.")
    ] = False,
    seed: Seed = 0,
    workers: Workers = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Cross-validate the default, the paper's method and the baselines, into DIR/report.html."""
    pool = start_workers(workers, "passerby.experiments.behaviours.evaluation")
    from passerby.core.errors import reading
    from passerby.experiments.behaviours.evaluation import evaluate_behaviours
    from passerby.experiments.behaviours.fragments import fragments as cut
    from passerby.experiments.provenance import provenance
    from passerby.report.behaviours import add_behaviour_evaluation
    from passerby.tracks import load

    check_output(out, force, data, landmarks)
    dataset = load(data, landmarks=landmarks)
    with reading(data), progress("Evaluating") as show:
        seen = cut(dataset, seed) if fragments else dataset
        result = evaluate_behaviours(seen, region=region, seed=seed, progress=show, pool=pool)
    settings = {
        "data": origin(data, dataset),
        "landmarks": landmarks or "the data's own, or else proposed",
        "region": region or "everywhere",
        "fragments": fragments,
        "seed": seed,
    }
    with reporting(
        "Motion behaviours", out, settings=settings, numbers=result.summary(), force=force, as_json=as_json
    ) as page:
        page.about.append(provenance(dataset) + " The methods saw only a short piece of each track." * fragments)
        add_behaviour_evaluation(page, result, seen)


@app.command()
def study(
    name: Annotated[
        StudyName,
        typer.Argument(help="True routes; what the relations add; true exits; sensor settings; or other floor plans."),
    ],
    out: OutFolder,
    data: Annotated[
        Path | None, typer.Option("--data", metavar="DATA", help="For exits and routes: whole recorded tracks.")
    ] = None,
    observe: Annotated[bool, typer.Option("--observe", help="For exits: cut them with a robot's sensor.")] = False,
    seeds: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Repeats, for the intervals.")] = 5,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Run a study over several seeds, into DIR/report.html."""
    from passerby.experiments.behaviours import routes, studies
    from passerby.report.behaviour_studies import add_method_study, add_sensor_study, introduce_study
    from passerby.tracks import InputError, load

    check_output(out, force, data)
    if name is StudyName.EXITS and data is None:
        raise InputError("the exits study needs --data")
    if name is not StudyName.EXITS and (observe or (data and name is not StudyName.ROUTES)):
        raise InputError("only the exits and routes studies take --data, and only the exits study takes --observe")
    dataset = load(data) if data else None
    with progress("Studying") as show:
        if name is StudyName.ROUTES:
            table = routes.route_study(dataset, seeds=seeds, progress=show)
        elif name is StudyName.ABLATION:
            table = routes.ablation_study(seeds=seeds, progress=show)
        elif dataset is not None:
            table = studies.exit_study(dataset, seeds=seeds, through_sensor=observe, progress=show)
        else:
            table = (studies.sensor_study if name is StudyName.SENSORS else studies.transfer_study)(
                seeds=seeds, progress=show
            )
    settings = {"study": name, **({"data": data, "observe": observe} if data else {}), "seeds": f"0 to {seeds - 1}"}
    title, numbers = f"Motion behaviours: {name}", {"scores": table.to_dict("records")}
    with reporting(title, out, settings=settings, numbers=numbers, force=force, as_json=as_json) as page:
        introduce_study(page, name, dataset)
        (add_sensor_study if name is StudyName.SENSORS else add_method_study)(page, table)
