"""`import`."""

from pathlib import Path
from typing import Annotated

import typer

from passerby.cli.common import Force, Json, Landmarks, OutFolder, check_output, report

app = typer.Typer()


@app.command("import")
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
