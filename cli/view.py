"""`view`"""

from pathlib import Path
from typing import Annotated

import typer

from passerby.cli.common import Data, Force, Json, Landmarks, check_output, report


def view(
    data: Data,
    out: Annotated[Path, typer.Option("--out", metavar="FILE", help="The .html or .gif file to write.")],
    start: Annotated[
        float | None, typer.Option(metavar="T", help="In seconds, as the data's t. By default, where most was seen.")
    ] = None,
    end: Annotated[
        float | None, typer.Option(metavar="T", help="By default, after ten minutes of movement (a GIF: 40 s).")
    ] = None,
    behaviours: Annotated[Path | None, typer.Option(metavar="MODEL", help="From `behaviours fit`.")] = None,
    encounters: Annotated[Path | None, typer.Option(metavar="MODEL", help="From `encounters fit`.")] = None,
    traffic: Annotated[Path | None, typer.Option(metavar="MODEL", help="From `traffic fit`. Shown on the map.")] = None,
    beside: Annotated[
        Path | None, typer.Option(metavar="DATA", help="Another policy's run of the same episode, shown side by side.")
    ] = None,
    fit: Annotated[bool, typer.Option(help="Learn missing behaviours and classes from the rest of the data.")] = True,
    landmarks: Landmarks = None,
    speed: Annotated[float | None, typer.Option(metavar="X", help="Times real time.")] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="By default, the data's name.")] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write a replay: one HTML file that plays offline, or a GIF."""
    from passerby.core.errors import reading
    from passerby.dynamics import TrafficModel
    from passerby.qsr import BehaviourModel, EncounterClassifier
    from passerby.report.replay import write_replay
    from passerby.tracks import load

    check_output(out, force, data, behaviours, encounters, traffic, beside, landmarks)
    dataset, model = load(data, landmarks=landmarks), BehaviourModel.load(behaviours) if behaviours else None
    if model and landmarks:
        with reading(landmarks):
            model.check_landmarks(dataset.world.landmarks)
    shown = write_replay(
        dataset,
        out,
        start=start,
        end=end,
        behaviours=model,
        encounters=EncounterClassifier.load(encounters) if encounters else None,
        traffic=TrafficModel.load(traffic) if traffic else None,
        beside=load(beside, landmarks=landmarks) if beside else None,
        fit=fit,
        speed=speed,
        title=title or data.resolve().name,
        force=force,
    )
    report({**shown, "out": out}, as_json)
