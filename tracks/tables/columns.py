"""What the columns of a table are called, and the units that they are in."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from passerby.core.errors import InputError, lookup, suggest
from passerby.tracks.tables.cells import numbers, radians, seconds

PER_METRE = {"m": 1.0, "cm": 100.0, "mm": 1000.0, "ft": 1 / 0.3048, "in": 1 / 0.0254}
PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9, "min": 1 / 60, "h": 1 / 3600, "d": 1 / 86400}
UNIT_WORDS = {
    **{unit: unit for unit in [*PER_METRE, *PER_SECOND, "rad", "deg"]},
    **{
        f"{prefix}{word}{plural}": f"{short}{unit}"
        for word, unit in [("metre", "m"), ("meter", "m"), ("second", "s"), ("sec", "s")]
        for prefix, short in [("", ""), ("milli", "m"), ("centi", "c") if unit == "m" else ("nano", "n")]
        for plural in ("", "s")
    },
    "feet": "ft",
    "msec": "ms",
    "minutes": "min",
    "radians": "rad",
    "degrees": "deg",
}
TIME_NAMES = ("t", "time", "timestamp", "time_stamp", "stamp")
Layouts = Sequence[Sequence[str]]

_OUR_UNITS = re.compile(r"\s*[(\[](m|s|rad)[)\]]$")
_WITH_UNIT = re.compile(rf"(.+?)[\s(\[/_]+({'|'.join(UNIT_WORDS)})[)\]]?")
# Only ever suggested: `id` may as well number the rows.
_LOOKS_LIKE = {
    "track": r"(track|person|ped|pedestrian|agent|object|trajectory)(_?id)?|id|uuid",
    "t": r"time_?(stamp)?|stamp|date_?time|sec(ond)?s",
    "x": r"\w+[_.]x|x_\w+|p(os)?x",
    "y": r"\w+[_.]y|y_\w+|p(os)?y",
}


@dataclass(frozen=True)
class TableOptions:
    """The names and units of a table's columns, where they differ from Passerby's. See `load` for the fields.

    `usual` is for a second table, which the options were not written for. It has the names that each of our columns
    may have, the likeliest first; and a unit in that table's header counts before the options.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    header: Sequence[str] | None = None
    unit: str | float | None = None
    time_unit: str | None = None
    fps: float | None = None
    usual: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.fps and self.time_unit:
            raise InputError("times are frame numbers (--fps) or have a unit (--time-unit), not both")
        if len({column_name(theirs) for theirs in self.columns.values()}) < len(self.columns):
            raise InputError("--column gives one of the file's columns two names")

    def rename(self, cells: Sequence[object], numeric: Collection[str]) -> list[str]:
        """Our name for each header cell. A column whose name is given to another gets `source_` before it."""
        given = {column_name(theirs): ours for ours, theirs in self.columns.items()}
        plain = [column_name(cell) for cell in cells]
        if self.fps and "t" not in self.columns and "frame" in plain:
            given["frame"] = "t"
        present = {*plain, *(split_unit(cell)[0] for cell in cells)} if self.usual else set()
        for ours, choices in self.usual.items():
            given |= dict.fromkeys([name for name in map(column_name, choices) if name in present][:1], ours)
        renamed = []
        for name, cell in zip(plain, cells, strict=True):
            stem = split_unit(cell)[0]
            if name not in given and stem not in plain and (stem in numeric or stem in given):
                name = stem
            renamed.append(given.get(name, f"source_{name}" if name in given.values() else name))
        return renamed

    def require(self, cells: Sequence[object], layouts: Layouts, numeric: Collection[str]) -> None:
        """Raise unless the header holds one of the `layouts`, with the options that would mend it."""
        names = self.rename(cells, numeric)
        lacking = all(share_missing(names, layout) for layout in layouts)
        if lacking and not self.header and _are_values(cells):
            order = ", with the columns in the file's order, such as frame,track,x,y or track,t,x,y"
            takes_one = "t" in layouts[0] and not self.usual
            advice = f"`passerby import` takes --header NAME,NAME,...{order}" if takes_one else "add one"
            raise InputError(f"no header: expected {','.join(layouts[0])} but found {len(cells)} values; {advice}")
        for ours, theirs in self.columns.items():
            if ours not in names:
                raise InputError(f"no column {theirs!r} to read as {ours}; {suggest(theirs, map(column_name, cells))}")
        try:
            require_columns(names, layouts)
        except InputError as error:
            raise InputError(f"{error}{'' if self.usual else _advice(names, layouts)}") from None

    def convert(self, column: pd.Series, cell: object) -> pd.Series:
        """`t` in seconds, `heading` in radians, or another column in metres, by the options or its header `cell`."""
        stated = split_unit(cell)[1]
        if column.name == "heading":
            return radians(column, stated)
        if stated and self.usual:
            return TableOptions().convert(column, cell)
        units, given = (PER_SECOND, self.time_unit) if column.name == "t" else (PER_METRE, self.unit)
        given = None if stated in units and given == 1 / units[stated] else given
        if stated and (stated not in units or given not in (None, stated) or (self.fps and column.name == "t")):
            raise InputError(f"the column {cell!r} is in {stated}, which does not fit {column.name} or the options")
        unit = given or stated
        if column.name == "t":
            return seconds(column, lookup("time unit", str(unit), units) if unit else self.fps)
        if isinstance(unit, float | int):
            return numbers(column) * unit
        return numbers(column) / lookup("unit", unit, units) if unit else numbers(column)


def column_name(cell: object) -> str:
    """A header cell in its normal form: `Human X (m)` is `human_x`."""
    return re.sub(
        r"[\s-]+", "_", _OUR_UNITS.sub("", str(cell).replace("\u200b", "").strip().lstrip("#").strip().lower())
    )


def require_columns(names: Sequence[str], layouts: Layouts) -> None:
    """Raise unless `names` hold one of the `layouts`, naming what the closest one lacks."""
    closest = min(layouts, key=lambda layout: share_missing(names, layout))
    if missing := [name for name in closest if name not in names]:
        found = ",".join(names)[:200]
        raise InputError(f"no column {', '.join(missing)}: expected {','.join(closest)} but found {found}")
    if twice := [name for name in closest if names.count(name) > 1]:
        raise InputError(f"column {twice[0]} appears twice")


def share_missing(names: Sequence[str], layout: Sequence[str]) -> float:
    """How much of the layout is not among the names."""
    return sum(name not in names for name in layout) / len(layout)


def split_unit(cell: object) -> tuple[str, str | None]:
    """A header cell's name and unit: `X (Millimeters)` is x in mm."""
    match = _WITH_UNIT.fullmatch(str(cell).strip().lower()[:100])
    return (column_name(match[1]), UNIT_WORDS[match[2]]) if match else (column_name(cell), None)


def id_columns(names: Iterable[str]) -> list[str]:
    """The names that may be those of a column of ids."""
    return [name for name in names if re.fullmatch(f"{_LOOKS_LIKE['track']}|encounter", name)]


def _are_values(cells: Sequence[object]) -> bool:
    """Whether a line is a row of data: it has two numbers, as a position has, which no header does."""
    return sum(bool(re.fullmatch(r"[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?", str(cell).strip())) for cell in cells) >= 2


def _advice(names: Sequence[str], layouts: Layouts) -> str:
    closest = min(layouts, key=lambda layout: share_missing(names, layout))
    if "t" not in closest or not share_missing(names, closest):
        return ""
    options = []
    for ours in (name for name in closest if name not in names):
        like = [name for name in names if re.fullmatch(_LOOKS_LIKE.get(ours, ours), split_unit(name)[0])]
        if ours == "t" and not like and "frame" in names:
            options.append("--fps RATE")
        else:
            options.append(f"--column {ours}={like[0] if len(like) == 1 and like[0].isidentifier() else 'NAME'}")
    return f"; try `passerby import` with {' '.join(options)}"
