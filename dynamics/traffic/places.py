"""The places that a traffic model tells apart, and how new data are counted in them."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeAlias, get_args

import numpy as np
import pandas as pd
import shapely

from passerby.core.arrays import Bools, Ints
from passerby.core.errors import InputError
from passerby.dynamics.traffic.clock import LocalClock
from passerby.dynamics.traffic.exposure import SensorCover, walkers, watched_by_robot, watched_everywhere
from passerby.dynamics.traffic.grid import MAX_SIDE, SIDE, TrafficGrid
from passerby.dynamics.traffic.observations import Kind, Observations, from_counts
from passerby.tracks.counts import checked_counts
from passerby.tracks.dataset import Dataset, as_paths
from passerby.tracks.paths import UNIX_TIMES, Tracks
from passerby.tracks.walked_floor import walked_floor
from passerby.tracks.world import World

TrafficData: TypeAlias = Dataset | Tracks | pd.DataFrame
MAX_REGIONS = 500  # each has a rhythm of its own, which takes a megabyte to fit
_ZONE = 8.0  # m; the side of a square that shares one rhythm, about a room
_MAX_ZONES = 64  # a larger place gets larger zones
_USUAL_SIGHT = SensorCover(8.0, math.pi)  # that of the first paper's robot
_WILD = 1e-4  # the share of poses that may lie off the grid on each side, as a tracker's jumps do


class TrafficInput(NamedTuple):
    """Data of any kind, read once."""

    kind: Kind
    tracks: Tracks | None
    counts: pd.DataFrame | None
    robot: pd.DataFrame | None
    world: World
    manifest: dict[str, Any]

    @classmethod
    def of(cls, data: "TrafficData | TrafficInput") -> "TrafficInput":
        """Raises InputError if there is nothing to learn from."""
        if isinstance(data, TrafficInput):
            return data
        dataset = data if isinstance(data, Dataset) else Dataset({})
        world, manifest = dataset.world, dict(dataset.manifest)
        if "counts" in dataset or (isinstance(data, pd.DataFrame) and "region" in data and "x" not in data):
            counts = checked_counts(data if isinstance(data, pd.DataFrame) else dataset.table("counts"))
            return cls("count" if "count" in counts else "present", None, counts, None, world, manifest)
        tracks = as_paths(data, Tracks)
        robot = dataset.table("robot", ["t", "x", "y", "heading"]) if "robot" in dataset else None
        if not len(tracks) and (robot is None or robot.empty):
            raise InputError("the data have no tracks and no poses of a robot, so nothing was watched")
        return cls("tracks", tracks, None, robot, world, manifest)

    @property
    def times(self) -> Any:
        """When the sensor is known to have been on (s)."""
        table = self.robot if self.counts is None else self.counts
        if table is not None:
            return table["t"].to_numpy()
        assert self.tracks is not None
        return self.tracks.t

    def clock(self, timezone: str | None) -> LocalClock:
        """The local time of the data, unless a `timezone` overrules it."""
        if self.manifest.get("source") == "simulation" or self.times.min() < UNIX_TIMES[0]:
            if timezone:
                raise InputError("a timezone would have no effect, because the data's times are not Unix times")
            return LocalClock()
        return LocalClock(timezone or self.manifest.get("observed", self.manifest).get("timezone", "UTC"))

    def sight(self, sensor_range: float | None, field_of_view: float | None) -> SensorCover:
        """The settings that are given, or else those of the data's scenario, or else the usual ones."""
        if self.robot is None and (sensor_range or field_of_view):
            raise InputError("a sensor's range or field of view would have no effect, because the data have no robot")
        own = self.manifest.get("scenario", {}).get("sensor", _USUAL_SIGHT._asdict())
        return SensorCover(min(sensor_range or own["range"], 2 * MAX_SIDE), field_of_view or own["field_of_view"])


@dataclass(frozen=True, eq=False)
class Places:
    """A grid for tracks, or named regions for counts."""

    kind: Kind
    clock: LocalClock
    grid: TrafficGrid | None = None
    regions: tuple[str, ...] = ()
    world: World = field(default_factory=World)
    floor: shapely.Geometry | None = None  # where people walked, if there is no map

    def __len__(self) -> int:
        return len(self.regions if self.grid is None else self.grid)

    def including(self, recording: TrafficInput) -> Self:
        """The site with the places that this recording adds."""
        if recording.kind != self.kind:
            raise InputError(f"the model has learned from {self.kind!r} data, and these are {recording.kind!r} data")
        if recording.counts is not None:
            if len(regions := {*self.regions, *recording.counts["region"]}) > MAX_REGIONS:
                raise InputError(f"{len(regions)} regions are past the limit of {MAX_REGIONS}")
            return replace(self, regions=tuple(sorted(regions, key=lambda name: (len(name), name))))
        assert recording.tracks is not None
        tracks, solids = recording.tracks, [*self.world.walls, *self.world.furniture]
        if (own := [*recording.world.walls, *recording.world.furniture]) and own != solids:
            raise InputError("these data have another map than the model; fit a new model for them")
        corners = [shapely.get_coordinates(solids)]
        if len(tracks):
            corners.append(np.array([np.quantile(x, [_WILD, 1 - _WILD], method="nearest") for x in tracks.xy.T]).T)
        if recording.robot is not None:
            corners.append(recording.robot[["x", "y"]].agg(["min", "max"]).to_numpy())
        xy = np.vstack(corners)
        grid = self.grid or TrafficGrid.at(complex(*(corners[0] if solids else xy).min(axis=0)), self.world.walls)
        grid, floor = grid.covering(grid.local(xy)), self.floor
        if not self.world.walls and len(moving := tracks[tracks.moves()]):
            floor = walked_floor(moving) if floor is None else floor | walked_floor(moving)
        return replace(self, grid=grid, floor=floor)

    def numbers_of(self, earlier: "Places") -> Ints:
        """The number here of each place of an earlier site."""
        if self.grid and earlier.grid:
            return self.grid.cells(earlier.grid.centres)
        return np.asarray(pd.Index(self.regions).get_indexer(earlier.regions))

    def observe(
        self, recording: TrafficInput, sight: SensorCover, min_speed: float, min_displacement: float
    ) -> Observations:
        """What a recording saw and watched of these places."""
        if recording.counts is not None:
            return from_counts(recording.counts, list(self.regions), self.clock)
        assert self.grid
        assert recording.tracks is not None
        seen = walkers(recording.tracks, self.grid, min_speed, min_displacement)
        if recording.robot is None:
            return watched_everywhere(seen, recording.tracks.t, self.grid, self.clock)
        return watched_by_robot(seen, recording.robot, sight, self.grid, self.clock)

    def squares(self, side: float) -> Ints:
        """For each place, the number of the square of this side (m) that it lies in. A region is its own square."""
        if self.grid is None:
            return np.arange(len(self))
        rows, columns = np.indices(self.grid.shape) // round(side / SIDE)
        return np.asarray(rows * (columns.max() + 1) + columns).ravel()

    @cached_property
    def zones(self) -> Ints:
        """For each place, the number of the group of places that share its rhythm."""
        side = _ZONE
        while self.grid and self.squares(side).max() >= _MAX_ZONES:
            side += _ZONE / 2
        return self.squares(side)

    @cached_property
    def on_floor(self) -> Bools:
        """Which places are not known to be off the floor."""
        if self.grid is None or self.floor is None:
            return np.ones(len(self), bool)
        return np.asarray(shapely.contains_xy(self.floor, self.grid.on_map(self.grid.centres)))

    def to_json(self) -> dict[str, Any]:
        """The site as plain data."""
        grid = self.grid and [*np.array([self.grid.origin, self.grid.first]).view(np.float64), *self.grid.shape]
        floor = self.floor and shapely.geometry.mapping(self.floor)
        named = {"kind": self.kind, "timezone": self.clock.timezone, "regions": self.regions}
        return {**named, "grid": grid, "floor": floor, "world": self.world.to_geojson()}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        """The site that `to_json` described."""
        world, grid = World.from_geojson(data["world"]), None
        if data["kind"] not in get_args(Kind) or (data["kind"] == "tracks") != bool(data["grid"]):
            raise InputError("the model is damaged: its kind does not fit its places")
        if data["grid"]:
            x, y, column, row, rows, columns = data["grid"]
            grid = TrafficGrid(complex(x, y), complex(column, row), (int(rows), int(columns)), world.walls)
        floor = data["floor"] and shapely.geometry.shape(data["floor"])
        return cls(data["kind"], LocalClock(data["timezone"]), grid, tuple(data["regions"]), world, floor)
