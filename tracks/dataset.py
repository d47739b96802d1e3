"""The Dataset, which holds simulated and recorded data alike, and its folder."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from passerby.core.arrays import Floats
from passerby.core.errors import InputError, reading
from passerby.core.files.inputs import note_input
from passerby.core.files.json_input import read_json
from passerby.core.files.output import PathLike, staged
from passerby.core.files.versions import check_version
from passerby.tracks.paths import Encounters, Paths, Tracks
from passerby.tracks.tables.cleaning import clean
from passerby.tracks.tables.columns import require_columns
from passerby.tracks.world import World

FORMAT_VERSION = 1
TABLES = {
    "tracks": Tracks.columns(),
    "robot": ("t", "x", "y", "heading"),
    "truth": ("person", "t", "x", "y"),
    "labels": ("track",),
    "encounters": Encounters.columns(),
    "walks": ("walk", "person", "start", "end"),
    "patrol": ("start", "end", "activity"),
    "spans": ("track", "person", "start", "end"),
    "counts": ("region", "t", "seconds"),
    "episode_events": ("kind", "start", "end", "seconds", "t", "x", "y", "person", "distance", "tracked"),
    "episode_goals": ("t", "x", "y", "radius"),
    "episode_intentions": ("t", "path", "probability", "x", "y"),
}

P = TypeVar("P", bound=Paths)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Tracks and related tables, simulated or recorded, with the place where they were made.

    Attributes:
        tables: Each table by name, in memory or as a Parquet file. A file is read each time it is asked for.
        world: The walls, furniture, landmarks and regions. By default it is empty.
        manifest: Facts about where the data came from, such as the format or the seed.
        sources: The files and folders that it was read from. Saving will not overwrite them.
    """

    tables: Mapping[str, pd.DataFrame | Path]
    world: World = field(default_factory=World)
    manifest: Mapping[str, Any] = field(default_factory=dict)
    sources: tuple[Path, ...] = ()

    @classmethod
    def from_table(
        cls, table: pd.DataFrame, world: World | None = None, *, dropped: Mapping[str, int] | None = None
    ) -> Self:
        """Make a dataset from a table with the columns of `tracks` or of `encounters`.

        Args:
            table: A row for each pose, in metres and seconds.
            world: The place. By default it is empty.
            dropped: The numbers of rows that a reader has already left out, by reason. By default none.

        Returns:
            The dataset, with rows sorted by time, repeated rows merged and incomplete rows dropped.
        """
        require_columns(list(table.columns), [Tracks.columns(), Encounters.columns()])
        if set(Encounters.columns()) <= set(table.columns):
            encounters, cleaned = clean(table, Encounters)
            human = encounters[["encounter", "t", "human_x", "human_y"]].set_axis(Tracks.columns(), axis=1)
            tables = {"tracks": human, "encounters": encounters}
        else:
            tracks, cleaned = clean(table, Tracks)
            tables = {"tracks": tracks}
        counts = {reason: rows for reason, rows in {**(dropped or {}), **cleaned}.items() if rows}
        return cls(tables, world or World(), {"dropped_rows": counts})

    @classmethod
    def open(cls, folder: PathLike) -> Self:
        """Open a dataset folder.

        Args:
            folder: A folder that `save` or the simulator wrote.

        Returns:
            The dataset. Its tables stay on disk until they are asked for.
        """
        folder = Path(folder).absolute()
        with reading(folder / "manifest.json", ValueError, KeyError, TypeError):
            manifest = read_json(folder / "manifest.json")
            check_version(manifest["format_version"], FORMAT_VERSION)
        world = World()
        if (geojson := folder / "world.geojson").exists():
            with reading(geojson, Exception):
                world = World.from_geojson(read_json(geojson))
        files = {name: folder / f"{name}.parquet" for name in TABLES}
        tables = {name: file for name, file in files.items() if name == "tracks" or file.exists()}
        for name, file in tables.items():
            with reading(file, ValueError):
                require_columns(pq.read_schema(file).names, [TABLES[name]])
        return cls(tables, world, manifest, (note_input(folder),))

    def save(self, out: PathLike, *, force: bool = False) -> None:
        """Write a folder that pandas opens without Passerby.

        Args:
            out: The folder to write.
            force: Whether to replace an existing output. By default it is refused.
        """
        inputs = [source for source in self.sources if not self._has_all_of(source)]
        with staged(out, force=force, inputs=inputs) as folder:
            folder.mkdir()
            for name in self.tables:
                self.table(name).to_parquet(folder / f"{name}.parquet", index=False)
            write_description(folder, self.world, self.manifest)

    def _has_all_of(self, folder: Path) -> bool:
        """Whether each table of a dataset folder is here unchanged, so that saving over it would lose nothing."""
        unchanged = {table.resolve() for table in self.tables.values() if isinstance(table, Path)}
        stored = {file.resolve() for name in TABLES if (file := folder / f"{name}.parquet").exists()}
        return bool(stored) and stored <= unchanged

    def with_robot(self, poses: Floats) -> Self:
        """Add the robot's poses.

        Args:
            poses: Rows of t (s), x, y (m) and heading (rad). Incomplete rows are dropped, and one row is kept for
                each time.

        Returns:
            A copy with a `robot` table, or this dataset if no row is complete.
        """
        robot = pd.DataFrame(poses[np.isfinite(poses).all(axis=1)], columns=TABLES["robot"])
        robot = robot.drop_duplicates("t").sort_values("t", ignore_index=True)
        return replace(self, tables={**self.tables, "robot": robot}) if len(robot) else self

    def __contains__(self, name: str) -> bool:
        return name in self.tables

    def __repr__(self) -> str:
        return f"<Dataset of {', '.join(f'{name} ({self.rows(name):,} rows)' for name in self.tables)}>"

    def _repr_html_(self) -> str:
        from passerby.tracks.notebook import dataset_html  # only notebooks need Jinja2

        return dataset_html(self.tables, {name: self.rows(name) for name in self.tables}, self.world, self.manifest)

    def table(self, name: str, columns: list[str] | None = None) -> pd.DataFrame:
        """Get one table.

        Args:
            name: The name of the table, such as "tracks" or "walks".
            columns: The columns to read. By default all.

        Returns:
            The table, in metres, seconds and radians.
        """
        if name not in self.tables:
            raise InputError(f"the data has no {name} table; it has {', '.join(self.tables)}")
        source = self.tables[name]
        if not isinstance(source, Path):
            return source if columns is None else source[columns]
        with reading(source, ValueError):
            # Column by column, so that Arrow and pandas never both hold the whole table.
            with pq.ParquetFile(source) as file:
                table = file.read(columns, use_pandas_metadata=False).to_pandas(self_destruct=True)
            pa.default_memory_pool().release_unused()
            return table

    def rows(self, name: str) -> int:
        """Count the rows of a table, without reading it.

        Args:
            name: The name of the table.

        Returns:
            The number of rows.
        """
        source = self.tables[name]
        return int(pq.read_metadata(source).num_rows) if isinstance(source, Path) else len(source)

    @property
    def tracks(self) -> pd.DataFrame:
        """`track,t,x,y`: what the robot saw."""
        return self.table("tracks")

    @property
    def robot(self) -> pd.DataFrame:
        """`t,x,y,heading`: where the robot was."""
        return self.table("robot")

    @property
    def truth(self) -> pd.DataFrame:
        """`person,t,x,y`: everyone, seen or not. A rest is stored as its two ends."""
        return self.table("truth")

    @property
    def labels(self) -> pd.DataFrame:
        """`track,person,activity,origin,destination,is_false`: what each track really was."""
        return self.table("labels")

    @property
    def encounters(self) -> pd.DataFrame:
        """`encounter,t,human_x,human_y,robot_x,robot_y,label`."""
        return self.table("encounters")


def as_paths(data: Dataset | pd.DataFrame | Paths, kind: type[P]) -> P:
    """Get the tracks or encounters of a dataset or a table as arrays.

    Args:
        data: A dataset, a clean table, or paths that are already of that kind.
        kind: `Tracks` or `Encounters`.

    Returns:
        The paths, in order of first appearance.
    """
    if isinstance(data, kind):
        return data
    if isinstance(data, Dataset):
        paths = kind.from_table(data.table(f"{kind.KEY}s", list(kind.columns())))
        pa.default_memory_pool().release_unused()
        return paths
    if isinstance(data, pd.DataFrame):
        return kind.from_table(data)
    raise InputError(f"expected a Dataset, a DataFrame or {kind.__name__}, not {type(data).__name__}")


def write_description(folder: Path, world: World, manifest: Mapping[str, Any]) -> None:
    """Write the files of a dataset folder that are not tables."""
    if (geojson := world.to_geojson())["features"]:
        (folder / "world.geojson").write_text(json.dumps(geojson), encoding="utf-8")
    stamped = {**manifest, "format_version": FORMAT_VERSION, "package_version": version("passerby")}
    (folder / "manifest.json").write_text(json.dumps(stamped, indent=1), encoding="utf-8")
