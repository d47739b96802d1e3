"""`relations`."""

from pathlib import Path
from typing import Annotated

import typer

from passerby.cli.common import Data, Force, Json, OutFile, check_output, report

app = typer.Typer()
_CALCULI = "qdc, qtc_b, qtc_c, qtc_c_full, qtc_bc, mos, cardir, rcc8, rcc5, rcc4, rcc3, rcc2, ra or tpcc."


@app.command()
def relations(
    data: Data,
    calculus: Annotated[str, typer.Option(metavar="C", help=_CALCULI)],
    out: OutFile,
    tolerance: Annotated[float, typer.Option(metavar="M", help="Metres of step, or of gap, that count as none.")] = 0.0,
    landmarks: Annotated[Path | None, typer.Option(metavar="FILE", help="Relate the tracks, also to these.")] = None,
    tracks: Annotated[bool, typer.Option("--tracks", help="Relate the tracks, even if there are encounters.")] = False,
    box: Annotated[float | None, typer.Option(metavar="M", help="The side of boxes without a width,length.")] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write the raw relation of every pair, in every frame."""
    from passerby import qsr
    from passerby.tracks import Encounters, as_paths, load

    check_output(out, force, data, landmarks)
    dataset = load(data, landmarks=landmarks, any_speed=True)
    of_encounters = "encounters" in dataset and not (tracks or landmarks)
    paths = as_paths(dataset, Encounters) if of_encounters else dataset
    fixed = dataset.world.landmarks if landmarks else None
    parts = qsr.relations(paths, calculus, landmarks=fixed, tolerance=tolerance, box=box)
    rows = qsr.write_relations(parts, out, force=force)
    report({"rows": rows, "out": out}, as_json)
