"""Fit a traffic model on earlier data, and test it and its baselines on later data."""

import copy
from dataclasses import dataclass

import numpy as np
import pandas as pd

from passerby.core.errors import InputError
from passerby.dynamics.traffic.clock import DAY, DAY_SLOTS, HOUR_SLOTS, SLOT, WEEK_SLOTS, LocalClock
from passerby.dynamics.traffic.model import TrafficModel
from passerby.dynamics.traffic.observations import Observations
from passerby.dynamics.traffic.places import TrafficInput
from passerby.experiments.glossary.measures import NOT_NEGATIVE
from passerby.experiments.statistics import mean_with_interval
from passerby.experiments.traffic import scores
from passerby.experiments.traffic.baselines import MODEL, NO_TIME, SHUFFLED, TrafficMethod, predictors
from passerby.experiments.traffic.trips import relative_to_shortest, route_intrusions
from passerby.scenarios.values import whole_number
from passerby.tracks import Dataset, Tracks

_UNITS = {"day": DAY_SLOTS, "hour": HOUR_SLOTS, "five minutes": 1}  # slots; the longest of which there are enough
_ENOUGH = 4  # units: two to fit, and two for an interval


@dataclass(frozen=True, eq=False)
class TrafficResults:
    """What `evaluate_traffic` found. `low` and `high` bound 95% intervals over the later units of time.

    Attributes:
        model: The model, fitted on the earlier data.
        unit: The unit of time by which the data were split, such as "day".
        train: The number of earlier units.
        test: The number of later units.
        likelihoods: `method,measure,mean,low,high`, for the log-likelihood in an hour and the model's lead in it.
        curves: `method,share,mean,low,high`: the traffic met in this share of the moments, as a multiple of the mean.
        rhythm: `hour,seen,predicted,watched`: later traffic as a multiple of the mean, and the hours watched earlier.
        routes: `method,measure,mean,low,high`, relative to the shortest routes. It is None without whole tracks.
    """

    model: TrafficModel
    unit: str
    train: int
    test: int
    likelihoods: pd.DataFrame
    curves: pd.DataFrame
    rhythm: pd.DataFrame
    routes: pd.DataFrame | None


def evaluate_traffic(
    data: Dataset, model: TrafficModel | None = None, *, trips: int = 60, detour: float = 1.15, seed: int = 0
) -> TrafficResults:
    """Fit on the first half of the days, or of the hours of a short recording, and test on the rest.

    Args:
        data: Tracks, or counts or presence by region.
        model: A model whose settings are used. By default the usual ones.
        trips: The number of routes to test, if the data have whole tracks and no robot. Default 60.
        detour: The greatest length of those routes, as a multiple of the shortest. Default 1.15.
        seed: Chooses the trips and the shuffled control. Default 0.

    Returns:
        The scores of the model and of the baselines.
    """
    model, recording = copy.copy(model or TrafficModel()), TrafficInput.of(data)
    clock, trips = recording.clock(model.timezone), whole_number("trips", trips, 0, 10_000)
    unit, numbers = _units(np.unique(clock.slots(recording.times)))
    first_test = numbers[(len(numbers) + 1) // 2] * _UNITS[unit]
    earlier, later = split(recording, clock, first_test)
    site, train = model.fit(earlier).site, model.observations_
    test = model.observe(later)
    test = test.rows(np.flatnonzero(test.expected(np.ones(len(site)), site.zones).any(axis=1)))
    if not (train.seen.sum() and test.seen.sum()):
        raise InputError("nobody was seen walking in one half of the data, or the halves share no place")
    tested, units = np.unique(test.slots // _UNITS[unit], return_inverse=True)
    methods = predictors(model, seed)
    found = scores.log_likelihoods(methods, site, train, test, units)
    lead = found[found["method"] == MODEL]["value"].to_numpy()[found["unit"]] - found["value"]
    found = pd.concat([found.assign(measure="log-likelihood"), found.assign(measure="the model's lead", value=lead)])
    curves, routes = scores.encounter_curves(methods, site, test, units, seed), None
    if trips and later.tracks is not None and later.robot is None:
        own = clock.slots(later.tracks.t[later.tracks.first]) // _UNITS[unit]
        crowds = {int(number): later.tracks[own == number] for number in np.unique(own)}
        driven = route_intrusions({MODEL: model, SHUFFLED: model.shuffled(seed)}, crowds, trips, detour, seed)
        routes = relative_to_shortest(driven, seed) if len(driven) else None
    return TrafficResults(
        model,
        unit,
        int((numbers * _UNITS[unit] < first_test).sum()),
        len(tested),
        mean_with_interval(found, ["method", "measure"]),
        mean_with_interval(curves, ["method", "share"], limits=NOT_NEGATIVE),
        _daily_rhythm(model, methods, test),
        routes,
    )


def _units(slots: np.ndarray) -> tuple[str, np.ndarray]:
    for name, length in _UNITS.items():
        if len(numbers := np.unique(slots // length)) >= _ENOUGH:
            return name, numbers
    raise InputError(f"the data are too short to test on later ones; they need {_ENOUGH * SLOT / 60:g} minutes or more")


def split(recording: TrafficInput, clock: LocalClock, slot: int) -> tuple[TrafficInput, TrafficInput]:
    """The parts of a recording before a slot of local time, and from then on."""
    times = np.unique(recording.times // SLOT) * SLOT
    after = times[clock.slots(times) >= slot][0]
    cut = after - (clock.slots(after)[0] - slot) * SLOT
    robot = recording.robot
    if robot is not None:  # a rest across the cut is stored as its two ends, and each part needs an end of its own
        before, beyond = robot[robot["t"] < cut].nlargest(1, "t"), robot[robot["t"] >= cut].nsmallest(1, "t")
        resting = (before[["x", "y"]].to_numpy() == beyond[["x", "y"]].to_numpy()).all()
        if resting and before["t"].item() // DAY == beyond["t"].item() // DAY:
            robot = pd.concat([robot, before.assign(t=cut - 1e-3), before.assign(t=cut)]).sort_values("t")

    def part(late: bool) -> TrafficInput:
        counts, poses = (
            None if rows is None else rows[(rows["t"] >= cut) == late] for rows in (recording.counts, robot)
        )
        tracks = None if recording.tracks is None else _poses_of(recording.tracks, cut, late)
        return recording._replace(tracks=tracks, counts=counts, robot=poses)

    return part(False), part(True)


def _poses_of(tracks: Tracks, cut: float, late: bool) -> Tracks:
    early = np.add.reduceat(tracks.t < cut, tracks.first, dtype=np.int64)
    pieces = tracks.cut(early, tracks.lengths - early) if late else tracks.cut(np.zeros_like(early), early)
    return pieces[pieces.lengths > 0]


def _daily_rhythm(model: TrafficModel, methods: dict[str, TrafficMethod], test: Observations) -> pd.DataFrame:
    site, train = model.site, model.observations_
    sums = {
        "seen": test.seen_by_group(site.zones),
        "predicted": test.expected(methods[MODEL].rates, site.zones) * methods[MODEL].level[test.slots % WEEK_SLOTS],
        "usual": test.expected(methods[NO_TIME].rates, site.zones),
    }
    table = pd.DataFrame(
        {name: np.bincount(test.slots % DAY_SLOTS, v.sum(axis=1), DAY_SLOTS) for name, v in sums.items()}
    )
    table = table[["seen", "predicted"]].div(table["usual"].where(table["usual"] > 0), axis=0)
    watched = np.bincount(train.slots % DAY_SLOTS, train.seconds(), DAY_SLOTS) / 3600
    return table.assign(hour=(np.arange(DAY_SLOTS) + 0.5) / HOUR_SLOTS, watched=watched)[["hour", *table, "watched"]]
