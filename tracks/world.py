"""The place where a dataset was recorded, and its form as GeoJSON."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import shapely
from shapely.geometry import mapping, shape

from passerby.core.errors import InputError, reading
from passerby.core.files.inputs import note_input
from passerby.core.files.json_input import documents, opening
from passerby.core.files.output import PathLike
from passerby.tracks.formats import soma
from passerby.tracks.tables.cells import numbers, one_spelling
from passerby.tracks.tables.cleaning import MAX_COORDINATE
from passerby.tracks.tables.columns import require_columns
from passerby.tracks.tables.reader import read_table

LANDMARK_COLUMNS = ("name", "type", "x", "y")
_REQUIRED = [("name", "x", "y")]


def as_landmarks(table: pd.DataFrame) -> pd.DataFrame:
    """A checked `name,type,x,y` table. A landmark without a type is its own type."""
    require_columns(list(table.columns), _REQUIRED)
    names = table["name"].astype("str")
    types = table["type"].astype("str").fillna(names) if "type" in table else names
    x, y = (numbers(table[axis]).to_numpy() for axis in "xy")
    if (incomplete := names.isna().to_numpy() | ~(np.isfinite(x) & np.isfinite(y))).any():
        raise InputError(f"line {table.index[incomplete.argmax()]}: a landmark needs a name, an x and a y")
    if (far := np.maximum(np.abs(x), np.abs(y)) > MAX_COORDINATE).any():
        raise InputError(f"the landmark {names[far].iloc[0]!r} is past the limit of {MAX_COORDINATE:g} m")
    if names.duplicated().any():
        raise InputError(f"two landmarks are named {names[names.duplicated()].iloc[0]!r}")
    return pd.DataFrame({"name": names.array, "type": types.array, "x": x, "y": y})


def read_landmarks(path: PathLike) -> pd.DataFrame:
    """Read landmarks from a file.

    Args:
        path: A `name,type,x,y` table, in which `type` is optional, or a SOMA export.

    Returns:
        A `name,type,x,y` table, in metres.
    """
    return read_places(path).landmarks


def read_places(path: PathLike) -> "World":
    """The same as a world, which also has the regions of a SOMA export."""
    note_input(path)
    with reading(path, ValueError):
        if opening(Path(path)):
            rows, regions = soma.places(documents(Path(path)))
            world = World(landmarks=landmark_table(rows), regions=regions)
        else:
            table = read_table(Path(path), _REQUIRED, numeric=("x", "y"))
            world = World(
                landmarks=as_landmarks(table.assign(type=one_spelling(table["type"])) if "type" in table else table)
            )
        if world.landmarks.empty:
            raise InputError("no landmarks: the file has no rows, or only regions")
        return world


def landmark_table(rows: list[tuple[str, str, float, float]]) -> pd.DataFrame:
    """The landmarks with these names, types and positions."""
    return as_landmarks(pd.DataFrame(rows, columns=LANDMARK_COLUMNS))


@dataclass(frozen=True, eq=False)
class World:
    """The place where a dataset was recorded. Coordinates are in metres.

    Attributes:
        walls: Lines that block walking and sight. By default none.
        furniture: Polygons that block only walking. By default none.
        landmarks: Named points, as a `name,type,x,y` table. By default none.
        regions: Named polygons. By default none.
    """

    walls: tuple[shapely.LineString, ...] = ()
    furniture: tuple[shapely.Polygon, ...] = ()
    landmarks: pd.DataFrame = field(default_factory=lambda: landmark_table([]))
    regions: Mapping[str, shapely.Polygon] = field(default_factory=dict)

    def updated(self, other: "World") -> Self:
        """Replace the walls, furniture, landmarks or regions with those of another world.

        Args:
            other: The world whose parts are preferred, where they are not empty.

        Returns:
            A new world.
        """
        return replace(self, **{name: part for name, part in vars(other).items() if len(part)})

    def to_geojson(self) -> dict[str, Any]:
        """Convert the world to GeoJSON.

        Returns:
            A feature collection in metres, whose features each have a `kind`.
        """
        points = self.landmarks[list(LANDMARK_COLUMNS)].itertuples(index=False)
        features = [
            *(_feature(wall, kind="wall") for wall in self.walls),
            *(_feature(piece, kind="furniture") for piece in self.furniture),
            *(_feature(shapely.Point(x, y), kind="landmark", name=n, type=t) for n, t, x, y in points),
            *(_feature(area, kind="region", name=name) for name, area in self.regions.items()),
        ]
        return {"type": "FeatureCollection", "features": features}

    @classmethod
    def from_geojson(cls, collection: Mapping[str, Any]) -> Self:
        """Make a world from GeoJSON.

        Args:
            collection: A feature collection as `to_geojson` gives it. A wall may also be a polygon, of which the
                outlines count.

        Returns:
            The world.
        """

        def of(kind: str) -> list[tuple[Any, Any]]:
            found = [feature for feature in collection["features"] if feature["properties"]["kind"] == kind]
            return [(feature["properties"], shape(feature["geometry"])) for feature in found]

        walls = [wall.boundary if wall.area else wall for _, wall in of("wall")]
        points = [(p["name"], p.get("type", p["name"]), point.x, point.y) for p, point in of("landmark")]
        return cls(
            walls=tuple(shapely.get_parts(walls)) if walls else (),
            furniture=tuple(piece for _, piece in of("furniture")),
            landmarks=landmark_table(points),
            regions={properties["name"]: area for properties, area in of("region")},
        )


def _feature(geometry: shapely.Geometry, **properties: str) -> dict[str, Any]:
    return {"type": "Feature", "properties": properties, "geometry": mapping(geometry)}
