"""The headers of tables that have columns for each body: plain ones, and those of Vicon, OptiTrack and Qualisys."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, takewhile
from pathlib import Path

import pyarrow.parquet as pq

from passerby.core.errors import InputError
from passerby.core.files.unpacking import open_text
from passerby.tracks.tables.columns import UNIT_WORDS, column_name, id_columns, split_unit
from passerby.tracks.tables.reader import Header, first_lines, is_parquet, possible_headers, split, with_units

_AXIS = r"(?P<axis>[xyz]|yaw|heading)"
_POSITION = r"(?:[\s_.:/-]*(?:pos(?:ition|e)?|centroid|translation))*"
_CELLS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_AXIS}(?P<body>)",  # X
        rf"(?P<body>.*?){_POSITION}[\s_.:/-]+t?{_AXIS}",  # Anna X, anna.position.x
        rf"{_AXIS}(?:[\s_.:-]+|(?=\d))(?P<body>.+)",  # x1, x_anna
        rf"(?P<body>.+?[a-z\d]){_POSITION}(?-i:(?P<axis>[XYZ]))",  # AnnaX
        r"(?P<body>.*\d)(?P<axis>[xyz])",  # p1x
    )
]
_UNIT = re.compile(r"[\s(\[/_]+[a-z]+[)\]]?$", re.IGNORECASE)
# Pairs of x and y that are not the place of a body
_OTHER_VECTOR = re.compile(
    r"(^|[\W_])((?-i:v)|vel(ocity)?|speed|acc(el(eration)?)?|rot(ation)?|orientation|quat(ernion)?|ang(le|ular)|linear"
    r"|gyro|force|dir(ection)?|gaze|goal|size|std|var|cov|err(or)?)($|[\W_])|(?-i:[a-z\d](Vel|Acc|Rot|Quat))",
    re.IGNORECASE,
)
_EPISODE = re.compile(r"enc|trial|run|episode|scene|take|label|.*_id$")
_VICON_SECTIONS = ("objects", "segments", "trajectories")  # those with positions


@dataclass(frozen=True)
class Point:
    """A body, or one of its markers, with the place of each axis among the columns."""

    body: str
    places: dict[str, int]


@dataclass(frozen=True)
class Bodies:
    """What a header says. `unit` and `fps` are the file's own, if it states them."""

    header: Header
    points: list[Point]
    unit: str | None = None
    fps: float | None = None
    up: str = "z"
    zero_is_missing: bool = False
    missing_axes: Mapping[str, str] = field(default_factory=dict)  # by body


def is_vicon(lines: Sequence[str]) -> bool:
    """Whether these are the first lines of an export from Nexus or Tracker."""
    return all(any(re.match(part, line) for line in lines) for part in (r"\W*Frame\W+Sub ?Frame\W", r"[\d.]+\W*$"))


def find_bodies(path: Path) -> Bodies | None:
    """The bodies that a file's header names, or None if it is not such a table."""
    if is_parquet(path):
        return _plain([Header(0, "", pq.read_schema(path).names)], [])
    lines = first_lines(path)
    if is_vicon(lines):
        return _vicon(path)
    headers = possible_headers(lines)
    if lines[0].lstrip('"').startswith("Format Version"):
        return _optitrack(headers)
    return (
        _qualisys(lines, headers) if lines[0].startswith(("NO_OF_FRAMES", "FILE_VERSION")) else _plain(headers, lines)
    )


def _plain(headers: Sequence[Header], lines: Sequence[str]) -> Bodies | None:
    found = []
    for header in headers:
        if re.search("[xX]", "".join(header.cells)) and (points := _points(header.cells)):
            if id_columns(column_name(cell) for cell in header.cells):
                return None  # a row for each pose
            found.append((header, points))
    if not found:
        return None
    header, points = max(found, key=lambda one: len(one[1]))
    bodies = {point.body.lower() for point in points}
    numeric = [place for point in points for place in point.places.values()]
    others = {split_unit(cell)[0] for place, cell in enumerate(header.cells) if place not in numeric}
    if "" in bodies and "robot" not in bodies:  # one person, perhaps also as x_raw and y_raw
        return None
    if {"human_x", "robot_x"} <= set(map(column_name, header.cells)) and any(map(_EPISODE.match, others)):
        return None  # encounters, under another name
    listed = {cell for row in headers if row.cells[0] == "BODY_NAMES" for cell in row.cells}  # beside gaze, in THOR
    missing = {body: axis for body, axis in _missing_axes(header.cells).items() if not listed or body in listed}
    points = [point for point in points if point.body in listed] or points
    return Bodies(with_units(header, lines, numeric), points, missing_axes=missing)


def _axes_by_body(cells: Sequence[str]) -> dict[str, dict[str, int]]:
    """For each name in a header, the column of each axis that it has. Velocities and the like are left out."""
    found: dict[str, dict[str, int]] = {}
    last = ""
    for place, cell in enumerate(cells):
        name = " ".join(cell[:200].split())
        name = _UNIT.sub("", name) if split_unit(name)[1] else name
        if match := next(filter(None, (pattern.fullmatch(name) for pattern in _CELLS)), None):
            body, axis = match["body"], match["axis"].lower().replace("yaw", "heading")
            if not body and axis != "x" and axis not in found.get(last, {axis: 0}):  # Anna X, Y, Z
                body = last
            if axis != "heading" or split_unit(cell)[1]:
                found.setdefault(last := body, {}).setdefault(axis, place)
    return {body: places for body, places in found.items() if not _OTHER_VECTOR.search(body)}


def _missing_axes(cells: Sequence[str]) -> dict[str, str]:
    """The bodies that have only one of x and y, with the other."""
    halves = {body: {"x", "y"} - set(places) for body, places in _axes_by_body(cells).items()}
    return {body: lacking.pop() for body, lacking in halves.items() if len(lacking) == 1}


def refuse_missing_axes(missing: Mapping[str, str]) -> None:
    """Raise if a body lacks the column of an axis, because it would otherwise be left out unnoticed."""
    for body, axis in missing.items():
        raise InputError(
            f"the body {body or 'without a name'} has no {axis.upper()} column; add or rename that column, "
            "or remove the body's other columns"
        )


def _points(cells: Sequence[str]) -> list[Point]:
    whole = {body: places for body, places in _axes_by_body(cells).items() if {"x", "y"} <= set(places)}
    # THOR names the markers of Helmet_2 as Helmet_2 - 1, and may give its centre too.
    owners = {body: re.sub(r" - \d+$", "", body) for body in whole}
    points = [Point(owner, whole[body]) for body, owner in owners.items() if owner == body or owner not in whole]
    return [point for point in points if not re.fullmatch(rf"p|{_POSITION}", point.body.lower() or "-")]


def _grouped(owners: Sequence[str], axes: Sequence[str]) -> list[Point]:
    """The points under a row of names such as Anna:Head, each of which stands above its first column or all."""
    points: list[Point] = []
    owner = ""
    for place, (above, axis) in enumerate(zip(owners, axes, strict=False)):
        owner = above or owner
        if axis in ("x", "y", "z"):
            if not points or axis == "x" or axis in points[-1].places:
                points.append(Point(owner.partition(":")[0].strip(), {}))
            points[-1].places[axis] = place
    points = [point for point in points if not re.match(r"Unlabeled|\*\d", point.body)] or points
    refuse_missing_axes({point.body: axis for point in points for axis in "xyz" if axis not in point.places})
    return points


def _vicon(path: Path) -> Bodies:
    """An export has sections, each with a title, a rate, names, axes and units, and up to an empty line."""
    with open_text(path) as file:
        lines = enumerate(file, 1)
        for number, line in lines:
            if line.strip(',;\t" \n').lower() in _VICON_SECTIONS:
                opening = [next(lines, (0, ""))[1] for _ in range(4)]
                separator = max(",;\t", key=opening[2].count)
                rate, owners, axes, units = (split(text, separator) for text in opening)
                owners = [owner.removeprefix("Global Angle ") for owner in owners + [""] * len(axes)]
                points = _grouped(owners, [axis.lower().removeprefix("t") for axis in axes])
                if points and rate and len(units) > points[0].places["x"]:
                    rows = sum(1 for _ in takewhile(lambda row: row[1].strip(",;\t \n"), lines))
                    unit = UNIT_WORDS.get(units[points[0].places["x"]].lower())
                    return Bodies(Header(number + 4, separator, axes, rows), points, unit, float(rate[0]))
    raise InputError("this Vicon export has no section of Objects, Segments or Trajectories with positions")


def _optitrack(headers: Sequence[Header]) -> Bodies:
    """Motive's export has a line of settings; rows of types, names, ids and quantities; and then the axes."""
    header = next((row for row in headers if row.cells[0] == "Frame" and "X" in row.cells), None)
    above = [row.cells for row in headers if header and row.separator == header.separator and row.line < header.line]
    above = [cells for cells in above if any(cells)]
    if header is None or len(above) < 4:
        raise InputError("this OptiTrack export lacks its rows of types and names; export it with the header")
    settings = dict(zip(above[0][::2], above[0][1::2], strict=False))
    types, owners, quantities = (cells + [""] * len(header.cells) for cells in (above[1], above[2], above[-1]))
    for kind in ("Rigid Body", "Bone", "Marker"):
        wanted = [(one, what) == (kind, "Position") for one, what in zip(types, quantities, strict=False)]
        axes = [axis.lower() * keep for axis, keep in zip(header.cells, wanted, strict=False)]
        if points := _grouped(owners, axes):
            return Bodies(header, points, UNIT_WORDS.get(settings.get("Length Units", "").lower()), up="y")
    raise InputError("this OptiTrack export has no positions")


def _qualisys(lines: Sequence[str], headers: Sequence[Header]) -> Bodies:
    """QTM's export has lines of settings. The column names, and the frames and times, are optional."""
    rows = [row for row in headers if row.separator == "\t"]
    settings = {row.cells[0]: [cell for cell in row.cells[1:] if cell] for row in rows}
    fps = float((settings.get("FREQUENCY") or ["0"])[0]) or None
    if named := next((row for row in rows if _points(row.cells) and not row.cells[0].endswith("_NAMES")), None):
        return Bodies(
            named, _points(named.cells), "mm", fps, zero_is_missing=True, missing_axes=_missing_axes(named.cells)
        )
    first = next(
        dropwhile(lambda row: row.cells[0][:1].isalpha() and row.cells[0].lower() not in ("null", "nan"), rows), None
    )
    cells = [f"{marker} {axis}" for marker in settings.get("MARKER_NAMES", []) for axis in "XYZ"]
    width = len(lines[first.line - 1].rstrip().split("\t")) if first else 0
    if not first or not cells or width - len(cells) not in (0, 2):
        raise InputError("this Qualisys export does not name its columns; export it with the column header")
    cells = ["Frame", "Time"][: width - len(cells)] + cells
    return Bodies(Header(first.line - 1, "\t", cells), _points(cells), "mm", fps, zero_is_missing=True)
