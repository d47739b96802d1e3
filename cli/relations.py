"""`relations`."""

from pathlib import Path
from typing import Annotated

import typer

from passerby.cli.common import Data, Force, Json, OutFile, check_output, report

app = typer.Typer()


@app.command()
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
