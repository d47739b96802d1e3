"""The traffic model: a map of mean rates, times a rhythm for each zone."""

import copy
import math
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from passerby.core.arrays import Floats, Ints, points
from passerby.core.errors import InputError, lookup
from passerby.core.files.models import save_model, stored_model
from passerby.core.files.output import PathLike
from passerby.core.proxemics import PERSONAL_SPACE
from passerby.dynamics.traffic.appearances import from_behind_walls
from passerby.dynamics.traffic.clock import DAY_SLOTS, WEEK_SLOTS, Moment
from passerby.dynamics.traffic.grid import HEADINGS, SIDE, TrafficGrid, direction_of
from passerby.dynamics.traffic.observations import Observations
from passerby.dynamics.traffic.places import Places, TrafficData, TrafficInput
from passerby.dynamics.traffic.rates import Rates, cell_rates, region_rates
from passerby.dynamics.traffic.rhythm import Rhythm, dispersion, fit_rhythm
from passerby.dynamics.traffic.routes import Roadmap
from passerby.dynamics.traffic.storage import observation_arrays, stored_amounts, stored_observations
from passerby.tracks.world import World

ROBOT_RADIUS = 0.305  # m; that of the first paper's robot
_ROUNDS = 2  # of fitting the map and the rhythm in turn, each with the other taken out
_USUAL_SPEED = 1.3  # m/s; of walkers, until one has been seen
_JITTER = 0.2  # m/s
_ROUTE_STEP = 0.5  # m, at most, between the points of a route
_LIMITS = {
    "sensor_range": (SIDE, math.inf),
    "field_of_view": (0.01, 6.2832),
    "min_speed": (0, 2),
    "min_displacement": (0, 100),
    "smoothing": (0, 100),
}


@dataclass(eq=False)
class TrafficModel:
    """How many people to expect at a place, at a time of day and week, and going which way.

    It divides what was seen by how long each place could be seen. A place that was never watched gets the mean of the
    others, with a large uncertainty.

    Methods take `places` as rows of x, y (m), or as names for a model of regions. They take `time` as seconds on the
    data's clock, as text such as "14:30" or "tue 14:30", or as several times in seconds, whose mean is used. Without a
    time they give the mean over the times that were recorded.

    Attributes:
        sensor_range: How far the robot sees (m). By default that of the data's scenario, or else 8.
        field_of_view: How wide it sees (rad). By default that of the data's scenario, or else pi.
        timezone: A name such as "Europe/London", for data in Unix time. By default the data's own, or else UTC.
        min_displacement: A track that moves less is ignored, as false or as someone who stands (m). Default 0.3.
        min_speed: Someone slower is not counted (m/s). By default 0.2 in a robot's tracks, whose jitter looks like
            slow motion, and 0 in whole tracks, where a route should also avoid those who pause.
        smoothing: Rounds of smoothing along the direction of travel. Default 1, from `benchmarks/tuning/traffic.py`.
    """

    sensor_range: float | None = None
    field_of_view: float | None = None
    timezone: str | None = None
    min_displacement: float = 0.3
    min_speed: float | None = None
    smoothing: int = 1

    def __post_init__(self) -> None:
        for name, (low, high) in _LIMITS.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise InputError(f"{name} must be from {low:g} to {high:g}, not {value}")
        self._site: Places | None = None
        self._shuffle: int | None = None

    def fit(self, data: TrafficData | TrafficInput) -> Self:
        """Learn from these data alone.

        Args:
            data: Tracks, with the robot's poses if a robot recorded them; or counts or presence by region.

        Returns:
            This model.
        """
        return self._learn(TrafficInput.of(data), None)

    def partial_fit(self, data: TrafficData) -> Self:
        """Learn from these data as well as from all earlier ones.

        Args:
            data: More data of the same kind, of the same place and on the same clock.

        Returns:
            This model.
        """
        return self._learn(TrafficInput.of(data), self._site)

    @property
    def site(self) -> Places:
        """The places that the model tells apart, and its clock."""
        if self._site is None:
            raise InputError("the traffic model has not been fitted yet")
        return self._site

    @property
    def grid(self) -> TrafficGrid:
        """The cells of a model of tracks."""
        if self.site.grid is None:
            raise InputError("this model has regions without positions; routes, plans and maps need a model of tracks")
        return self.site.grid

    @property
    def speed(self) -> float:
        """The mean speed of the walkers who were seen (m/s)."""
        return self._speed

    def density(self, places: ArrayLike, time: Moment = None, *, heading: ArrayLike | None = None) -> Floats:
        """Look up the expected traffic.

        Args:
            places: Points or regions.
            time: When. By default the mean over all times.
            heading: Count only those who walk within 22.5° of the compass direction nearest to this (rad), given
                once or for each point. By default everyone.

        Returns:
            For each point, the walkers in a square metre. For each region, the count in a second or the probability
            of presence.
        """
        rates = self._rates_at(places, time)
        if heading is not None:
            if self.site.grid is None:
                raise InputError("counts by region have no directions, so a heading cannot be given")
            return rates[np.arange(len(rates)), direction_of(np.exp(1j * np.asarray(heading)))]
        return np.asarray(rates.sum(axis=1).clip(max=1 if self.site.kind == "present" else math.inf))

    def density_grid(self, time: Moment = None) -> tuple[Floats, Floats]:
        """Look up the expected traffic in every cell.

        Args:
            time: When. By default the mean over all times.

        Returns:
            The centres (m) by row, column and axis, and the walkers in a square metre by row, column and direction.
            The eight directions go anticlockwise from that of x.
        """
        shape, rates = self.grid.shape, self.rates_.mean * self.levels(time)[self.site.zones, None] / SIDE**2
        return self.grid.on_map(self.grid.centres).reshape(*shape, 2), rates.reshape(*shape, -1)

    def uncertainty(self, places: ArrayLike, time: Moment = None) -> Floats:
        """Say how far `density` may be from the true mean.

        Args:
            places: Points or regions.
            time: When. By default the mean over all times.

        Returns:
            The approximate standard deviation for each place, in the unit of `density`.
        """
        in_space = np.append(self.rates_.spread, self.rates_.spread.max())[self._numbers(places)]
        in_time = 0.0 if time is None else self.rhythm_.spread[self._week_slots(time)].mean()
        return np.asarray(self.density(places, time) * np.sqrt((1 + in_space**2) * (1 + in_time**2) - 1))

    def watched(self, places: ArrayLike) -> Floats:
        """Say how long each place has been in view.

        Args:
            places: Points or regions.

        Returns:
            The seconds for each place.
        """
        return np.append(self._exposure, 0.0)[self._numbers(places)]

    def nearby(self, places: ArrayLike, time: Moment = None) -> Floats:
        """Predict the intrusions of a robot, in each second that it spends at a point.

        Args:
            places: Points.
            time: When. By default the mean over all times.

        Returns:
            For each point, the expected number of walkers within 1.2 m and behind no wall.
        """
        return np.asarray(self.grid.within(self.grid.local(_xy(places)), PERSONAL_SPACE) @ self._densities(time))

    def encounter_rate(self, places: ArrayLike, velocity: ArrayLike, time: Moment = None) -> Floats:
        """Predict how often a moving robot meets someone new. It meets fewer when it goes with the flow.

        Args:
            places: Points.
            velocity: The robot's x and y velocity (m/s), given once or for each point.
            time: When. By default the mean over all times.

        Returns:
            For each point, the walkers who come within 1.2 m in a second.
        """
        closing = np.abs(self.speed * HEADINGS - points(_xy(velocity))[:, None])
        return np.asarray(2 * PERSONAL_SPACE * (self._rates_at(places, time) * closing).sum(axis=1))

    def appearances(self, places: ArrayLike, time: Moment = None) -> Floats:
        """Predict where people step out from behind walls, as at corners and doors.

        Args:
            places: Points where the robot might be.
            time: When. By default the mean over all times.

        Returns:
            For each point, the walkers in a second who come into sight within 3 m of it.
        """
        flow = self.density_grid(time)[1].reshape(len(self.grid), -1) * self.speed
        return from_behind_walls(self.grid, self.grid.local(_xy(places)), flow)

    def route(
        self,
        start: ArrayLike,
        goal: ArrayLike,
        time: Moment = None,
        *,
        detour: float = 1.15,
        radius: float = ROBOT_RADIUS,
    ) -> Floats:
        """Find the route on which the robot can expect the fewest intrusions.

        Args:
            start: x, y (m).
            goal: x, y (m).
            time: When. By default the mean over all times.
            detour: The greatest length, as a multiple of the shortest route's. Default 1.15.
            radius: Of the robot (m). Default 0.305.

        Returns:
            Rows of x, y from the start to the goal, at most 0.5 m apart.
        """
        roadmap, ends = self.roadmap(radius), self.grid.local(_xy([start, goal]))
        corners = roadmap.route(ends[0], ends[1], roadmap.around @ self._densities(time), detour)
        pieces = np.ceil(np.abs(np.diff(corners)).round(6) / _ROUTE_STEP)
        route = self.grid.on_map(np.interp(np.arange(pieces.sum() + 1), np.append(0, pieces.cumsum()), corners))
        route[[0, -1]] = _xy([start, goal])
        return route

    def shuffled(self, seed: int = 0) -> Self:
        """Make a control, which expects as much traffic but at the wrong places and times.

        Args:
            seed: Chooses the permutations. Default 0.

        Returns:
            A new model, which stays shuffled when it learns more.
        """
        control = copy.copy(self)
        control._shuffle = seed
        return control._estimate(self.site, self.observations_)

    def within(self, world: World) -> Self:
        """Move the model onto another map of the same place, such as one with new furniture.

        Args:
            world: The walls and furniture that routes must keep clear of.

        Returns:
            A new model with the same rates.
        """
        site = replace(self.site, world=world, floor=None if world.walls else self.site.floor)
        return copy.copy(self)._keep(site, self.observations_, self.rates_, self.rhythm_)

    def summary(self) -> dict[str, Any]:
        """Describe what the model has learned from.

        Returns:
            The facts that `traffic fit` prints.
        """
        site, observations = self.site, self.observations_
        facts = {
            "data": site.kind,
            "days": len(np.unique(observations.slots // DAY_SLOTS)),
            "timezone": site.clock.timezone,
        }
        if site.grid is None:
            return facts | {"regions": len(site), "hours_watched": float(self._exposure.sum()) / 3600}
        area = float(np.count_nonzero(self._exposure * site.on_floor)) * SIDE**2
        return facts | {"area_watched_m2": area, "hours_of_walking_seen": float(observations.seen.sum()) / 3600}

    def levels(self, time: Moment = None) -> Floats:
        """Look up the rhythm.

        Args:
            time: When. By default the mean over all times.

        Returns:
            For each zone, its traffic as a multiple of its mean.
        """
        if time is None:
            return np.ones(self.site.zones.max() + 1)
        return np.asarray(self.rhythm_.level[self._week_slots(time)].mean(axis=0))

    def roadmap(self, radius: float = ROBOT_RADIUS) -> Roadmap:
        """Build the graph on which routes are searched, or recall it.

        Args:
            radius: Of the robot (m). Default 0.305.

        Returns:
            The nodes on which the robot fits.
        """
        grid = self.grid
        if not SIDE / 4 <= radius <= 2:
            raise InputError(f"the robot's radius must be from {SIDE / 4:g} to 2 m, not {radius}")
        if radius not in self._roadmaps:
            self._roadmaps[radius] = Roadmap(grid, self.site.world, self.site.floor, radius)
        return self._roadmaps[radius]

    def observe(self, recording: TrafficInput, site: Places | None = None) -> Observations:
        """Count what a recording saw and watched, without learning from it.

        Args:
            recording: The data.
            site: The places to count in. By default the model's.

        Returns:
            The sums by time slot and place.
        """
        sight = recording.sight(self.sensor_range, self.field_of_view)
        usual = 0.0 if recording.robot is None else _JITTER
        min_speed = usual if self.min_speed is None else self.min_speed
        return (site or self.site).observe(recording, sight, min_speed, self.min_displacement)

    def save(self, out: PathLike, *, force: bool = False) -> None:
        """Write the model as plain data, from which it can go on learning.

        Args:
            out: The file to write.
            force: Whether to replace an existing file. Default False.
        """
        header = {"settings": asdict(self), "site": self.site.to_json(), "shuffle": self._shuffle}
        fitted = dict(
            zip(("rates", "rate spreads", "levels", "level spreads"), (*self.rates_, *self.rhythm_), strict=True)
        )
        save_model("traffic", header, fitted | observation_arrays(self.observations_), out, force=force)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a model. This runs no code from the file.

        Args:
            path: A file that `save` or `traffic fit` wrote.

        Returns:
            The model.
        """
        with stored_model("traffic", path) as stored:
            model, site = cls(**stored.header["settings"]), Places.from_json(stored.header["site"])
            model._shuffle, directions = stored.header["shuffle"], len(HEADINGS) if site.grid else 1
            mean = stored_amounts(stored, "rates", len(site), directions)
            rates = Rates(mean, stored_amounts(stored, "rate spreads", len(site)))
            level = stored_amounts(stored, "levels", WEEK_SLOTS, site.zones.max() + 1)
            rhythm = Rhythm(level, stored_amounts(stored, "level spreads", WEEK_SLOTS))
            return model._keep(site, stored_observations(stored, len(site), directions), rates, rhythm)

    def _learn(self, recording: TrafficInput, earlier: Places | None) -> Self:
        empty = earlier or Places(recording.kind, recording.clock(self.timezone), world=recording.world)
        site = empty.including(recording)
        observations = self.observe(recording, site)
        if earlier:
            observations += self.observations_.renumbered(site.numbers_of(earlier), len(site))
        if not observations.exposure().any():
            raise InputError("the data last no time, so nothing was watched")
        return self._estimate(site, observations)

    def _estimate(self, site: Places, observations: Observations) -> Self:
        rates, rhythm = self.estimates(site, observations)
        if self._shuffle is not None:
            rng = np.random.default_rng(self._shuffle)
            places = _permutation(len(site), np.flatnonzero(site.on_floor & (observations.exposure() > 0)), rng)
            times = _permutation(DAY_SLOTS, np.unique(observations.slots % DAY_SLOTS), rng)
            times = (np.arange(0, WEEK_SLOTS, DAY_SLOTS)[:, None] + times).ravel()
            rates, rhythm = Rates(*(part[places] for part in rates)), Rhythm(*(part[times] for part in rhythm))
        return self._keep(site, observations, rates, rhythm)

    def estimates(self, site: Places, observations: Observations, rounds: int = _ROUNDS) -> tuple[Rates, Rhythm]:
        """Fit a map and a rhythm with this model's settings, without keeping them.

        Args:
            site: The places.
            observations: What was seen and watched there.
            rounds: How often the rhythm is fitted. With 0 there is none. Default 2.

        Returns:
            The mean rates, and the rhythm.
        """
        seen, by_zone = observations.seen_by_place(), observations.seen_by_group(site.zones)
        rhythm = Rhythm(np.ones((WEEK_SLOTS, by_zone.shape[1])), np.ones(WEEK_SLOTS))

        def mean_rates() -> Rates:
            exposure = observations.exposure(rhythm.level[observations.slots % WEEK_SLOTS], site.zones)
            if site.grid:
                return cell_rates(seen, exposure, site.grid.neighbours, self.smoothing)
            steady = observations.expected(region_rates(seen, exposure, 1.0).mean[:, 0], site.zones)
            return region_rates(seen, exposure, dispersion(by_zone, steady))

        for _ in range(rounds):
            rhythm = fit_rhythm(
                observations.slots, by_zone, observations.expected(mean_rates().mean.sum(axis=1), site.zones)
            )
        return mean_rates(), rhythm

    def _keep(self, site: Places, observations: Observations, rates: Rates, rhythm: Rhythm) -> Self:
        self._site, self.observations_, self.rates_, self.rhythm_ = site, observations, rates, rhythm
        self._exposure, self._roadmaps = observations.exposure(), dict[float, Roadmap]()
        self._weekdays = np.unique(observations.slots % WEEK_SLOTS // DAY_SLOTS)
        self._speed = observations.metres / observations.seen.sum() if observations.metres else _USUAL_SPEED
        self._unseen = np.average(rates.mean, axis=0, weights=self._exposure > 0)
        return self

    def _week_slots(self, time: Any) -> Ints:
        return self.site.clock.week_slots(time, self._weekdays)

    def _numbers(self, places: Any) -> Ints:
        """The number of each place, or -1 off the grid."""
        if self.site.grid:
            return self.site.grid.cells(self.site.grid.local(_xy(places)))
        numbers = {name: number for number, name in enumerate(self.site.regions)}
        return np.array([lookup("region", str(name), numbers) for name in np.ravel(places)], np.int64)

    def _rates_at(self, places: ArrayLike, time: Moment) -> Floats:
        numbers = self._numbers(places)
        rates = self.rates_.mean[numbers] * self.levels(time)[self.site.zones[numbers], None]
        rates[numbers < 0] = self._unseen
        return np.asarray(rates / (SIDE**2 if self.site.grid else 1))

    def _densities(self, time: Moment) -> Floats:
        return np.asarray(self.rates_.mean.sum(axis=1) * self.levels(time)[self.site.zones] / SIDE**2)


def _xy(places: Any) -> Floats:
    xy = np.atleast_2d(np.asarray(places, dtype=np.float64))
    if xy.ndim != 2 or xy.shape[1] != 2 or not np.isfinite(xy).all():
        raise InputError("points must be rows of two finite numbers, x and y")
    return xy


def _permutation(count: int, moved: Ints, rng: np.random.Generator) -> Ints:
    order = np.arange(count)
    order[moved] = rng.permutation(moved)
    return order
