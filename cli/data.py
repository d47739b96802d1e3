"""`import`, `export` and `data ...`"""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from passerby.cli.common import Data, Force, Json, Landmarks, OutFolder, check_output, group, progress, report

app = typer.Typer()
public = group("List and download the public datasets.")
app.add_typer(public, name="data")


@app.command("import")
def import_(
    path: Annotated[
        Path, typer.Argument(metavar="PATH", help="A plain table, or a file or folder in a supported format.")
    ],
    out: OutFolder,
    format: Annotated[str | None, typer.Option(metavar="F", help="By default, recognised from the content.")] = None,
    landmarks: Landmarks = None,
    map_: Annotated[
        Path | None, typer.Option("--map", metavar="MAP.yaml", help="A ROS map, which gives the walls.")
    ] = None,
    columns: Annotated[
        list[str] | None, typer.Option("--column", metavar="OURS=THEIRS", help="A column's name, such as t=time.")
    ] = None,
    header: Annotated[
        str | None, typer.Option(metavar="NAME,NAME,...", help="The columns of a table that has no header.")
    ] = None,
    unit: Annotated[
        str | None, typer.Option(metavar="U", help="Of positions: m, cm, mm, ft, in, or so many metres.")
    ] = None,
    time_unit: Annotated[str | None, typer.Option(metavar="U", help="Of times: s, ms, us, ns, min, h or d.")] = None,
    fps: Annotated[float | None, typer.Option(metavar="RATE", help="Times are frames, so many a second.")] = None,
    topic: Annotated[str | None, typer.Option(metavar="NAME", help="The bag's topic that has the people.")] = None,
    frame: Annotated[str | None, typer.Option(metavar="NAME", help="The bag's fixed frame; by default map.")] = None,
    robot: Annotated[str | None, typer.Option(metavar="NAME", help="The track or body that is the robot.")] = None,
    robot_poses: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The robot's own table of t,x,y and perhaps heading.")
    ] = None,
    any_speed: Annotated[bool, typer.Option("--any-speed", help="Accept an absurd walking speed.")] = False,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Turn a recording into a dataset folder, and say what was understood."""
    from passerby.tracks import load, summarise

    check_output(out, force, path, landmarks, map_, robot_poses)
    world = None
    if map_:
        from passerby.scenarios import world_from_map

        world = world_from_map(map_)
    dataset = load(
        path,
        format=format,
        landmarks=landmarks,
        world=world,
        columns=_column_names(columns or []),
        header=None if header is None else header.split(","),
        unit=_name_or_number(unit),
        time_unit=time_unit,
        fps=fps,
        topic=topic,
        frame=frame,
        robot=robot,
        robot_poses=robot_poses,
        any_speed=any_speed,
    )
    summary = summarise(dataset)
    dataset.save(out, force=force)
    chosen = {key: dataset.manifest[key] for key in ("topic", "frame") if key in dataset.manifest}
    report({"format": dataset.manifest.get("source"), **chosen, **summary, "out": out}, as_json)


@app.command()
def export(
    data: Data,
    format: Annotated[str, typer.Option(metavar="F", help="csv, trajnet or ros2.")],
    out: Annotated[Path, typer.Option(metavar="PATH", help="The file to write; for a bag, the folder.")],
    table: Annotated[
        str | None, typer.Option(metavar="NAME", help="For csv: tracks, encounters, robot, landmarks or another.")
    ] = None,
    fps: Annotated[
        float | None, typer.Option(metavar="RATE", help="For trajnet: by default, the data's own rate.")
    ] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write data as a CSV table, as TrajNet++ lines or as a ROS 2 bag."""
    from passerby.tracks import exporting, load

    check_output(out, force, data)
    dataset = load(data)
    rows = exporting.export(dataset, out, format=format, table=table, fps=fps, force=force)
    written = table or (exporting.main_table(dataset) if format == "csv" else "tracks")
    report({"format": format, "table": written, "rows": rows, "out": out}, as_json)


@public.command("list")
def list_(as_json: Json = False) -> None:
    """List the public datasets, with their licences and whom to cite."""
    from passerby.tracks.fetching import sources

    report({name: _terms(name) for name in sources()}, as_json)


@public.command()
def fetch(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A name from `data list`, or all.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="NAME goes in here; by default PASSERBY_DATA, if that is set.")
    ] = None,
    mirror: Annotated[str | None, typer.Option(metavar="URL", help="A served copy of such a folder.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace files that differ from the source's.")] = False,
    as_json: Json = False,
) -> None:
    """Download a public dataset from its pinned source, and check it."""
    from passerby.tracks import InputError, fetching

    fetched, failures = {}, []
    for one in fetching.sources() if name == "all" else [name]:
        try:
            with progress(f"Fetching {one}") as show:
                home = fetching.fetch(one, out, mirror=mirror, force=force, progress=show)
            fetched[one] = {**_terms(one), "out": home}
        except InputError as error:  # one source that has moved should not keep the others away
            failures.append(str(error))
    if fetched:
        report(fetched, as_json)
    if failures:
        raise InputError("\n".join(failures))


def _terms(name: str) -> dict[str, str]:
    from passerby.tracks.fetching import sources

    source = sources()[name]
    pinned = f"github.com/{source.repository} at {source.commit[:7]}"
    return {"content": source.content, "licence": source.licence, "citation": source.citation, "source": pinned}


def _column_names(assignments: list[str]) -> dict[str, str]:
    from passerby.core.errors import InputError

    names = {ours.strip().lower(): theirs for ours, _, theirs in (one.partition("=") for one in assignments)}
    if len(names) < len(assignments) or not all([*names, *names.values()]):
        raise InputError("--column takes OURS=THEIRS, such as t=time, once for each of our names")
    return names


def _name_or_number(unit: str | None) -> str | float | None:
    with suppress(ValueError):
        return float(unit or "")
    return unit
