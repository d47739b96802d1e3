"""`import` and `relations`."""

from pathlib import Path
from typing import Annotated

import typer

from passerby.cli.common import Data, Force, Json, Landmarks, OutFile, OutFolder, check_output, report


def import_(
    path: Annotated[
        Path, typer.Argument(metavar="PATH", help="A plain table, or a file or folder in a supported format.")
    ],
    out: OutFolder,
    format: Annotated[str | None, typer.Option(metavar="F", help="By default, recognised from the content.")] = None,
    landmarks: Landmarks = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Turn a recording into a dataset folder, and say what was understood."""
    from passerby.tracks import load, summarise

    check_output(out, force, path, landmarks)
    dataset = load(path, format=format, landmarks=landmarks)
    summary = summarise(dataset)
    dataset.save(out, force=force)
    report({"format": dataset.manifest.get("source"), **summary, "out": out}, as_json)


def relations(
    data: Data,
    calculus: Annotated[str, typer.Option(metavar="C", help="qdc, qtc_b, qtc_c or qtc_c_full.")],
    out: OutFile,
    tolerance: Annotated[float, typer.Option(metavar="M", help="Metres per step that count as no motion.")] = 0.0,
    landmarks: Annotated[Path | None, typer.Option(metavar="FILE", help="Relate the tracks, also to these.")] = None,
    tracks: Annotated[bool, typer.Option("--tracks", help="Relate the tracks, even if there are encounters.")] = False,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write the raw relation of every pair, in every frame."""
    from passerby import qsr
    from passerby.tracks import Encounters, Tracks, as_paths, load, write_csv

    check_output(out, force, data, landmarks)
    dataset = load(data, landmarks=landmarks)
    of_encounters = "encounters" in dataset and not (tracks or landmarks)
    paths = as_paths(dataset, Encounters) if of_encounters else as_paths(dataset, Tracks)
    fixed = dataset.world.landmarks if landmarks else None
    rows = write_csv(qsr.relations(paths, calculus, landmarks=fixed, tolerance=tolerance), out, force=force)
    report({"rows": rows, "out": out}, as_json)
