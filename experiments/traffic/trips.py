"""Drive routes through recorded people, who cannot react, and count the intrusions."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from passerby.core.arrays import Floats, Points
from passerby.core.proxemics import PERSONAL_SPACE
from passerby.dynamics.traffic.exposure import SAMPLE, walkers
from passerby.dynamics.traffic.model import TrafficModel
from passerby.tracks.counts import recording_periods
from passerby.tracks.paths import Tracks

SHORTEST, EDGE = "shortest", "along the edge"
_LENGTHS = (20.0, 60.0)  # m of a trip by the shortest route, on a floor that is large enough
_SPEED = 0.7  # m/s
_STEP = 0.1  # m between the points at which a route is scored
_TRIES = 20  # for each trip


def route_intrusions(
    models: Mapping[str, TrafficModel], later: Mapping[int, Tracks], trips: int, detour: float, seed: int
) -> pd.DataFrame:
    """`method,trip,unit,intrusions,length` of each model's route, the shortest, and one that keeps to the floor's edge.

    Intrusions are the seconds of anyone, walking or not, within 1.2 m. They are the mean over all moments of a unit of
    `later` at which the trip could be made. The first model gives the floor.
    """
    model = next(iter(models.values()))
    grid, roadmap, crowds = model.grid, model.roadmap(), {}
    for unit, tracks in later.items():
        people = walkers(tracks, grid, 0.0, 0.0)
        starts, ends = recording_periods(tracks.t)
        if len(people.t):
            crowds[unit] = KDTree(_xy(people.at)), (ends - starts).sum() / SAMPLE
    rows = []
    for trip, shortest in enumerate(_trips(model, trips, seed)):
        ends = grid.on_map(shortest[[0, -1]])
        routes = {SHORTEST: shortest, EDGE: roadmap.route(shortest[0], shortest[-1], roadmap.clearance, detour)}
        routes |= {name: grid.local(one.route(*ends, detour=detour)) for name, one in models.items()}
        for name, route in routes.items():
            metres = np.append(0.0, np.abs(np.diff(route)).cumsum())
            path = KDTree(_xy(np.interp(np.arange(_STEP / 2, metres[-1], _STEP), metres, route)))
            for unit, (crowd, moments) in crowds.items():
                near = path.count_neighbors(crowd, PERSONAL_SPACE) / moments
                rows.append((name, trip, unit, near * _STEP / _SPEED, metres[-1]))
    return pd.DataFrame(rows, columns=["method", "trip", "unit", "intrusions", "length"])


def _trips(model: TrafficModel, count: int, seed: int) -> list[Points]:
    """The shortest routes between random points of the floor that can be reached from its busiest point."""
    roadmap, rng, found = model.roadmap(), np.random.default_rng(seed), list[Points]()
    nodes = roadmap.nodes[roadmap.reachable(roadmap.nodes[(roadmap.around @ model.rates_.mean.sum(axis=1)).argmax()])]
    least = min(_LENGTHS[0], np.hypot(*np.ptp(_xy(nodes), axis=0)) / 2)
    for start, goal in rng.choice(nodes, (_TRIES * count, 2)):
        route = roadmap.route(start, goal, np.zeros(len(roadmap.nodes)), 1.0)
        if least < np.abs(np.diff(route)).sum() <= _LENGTHS[1]:
            found.append(route)
        if len(found) == count:
            break
    return found


def _xy(at: Points) -> Floats:
    return np.column_stack([at.real, at.imag])


def relative_to_shortest(trips: pd.DataFrame, seed: int) -> pd.DataFrame:
    """`method,measure,mean,low,high`: totals over the shortest routes', with a bootstrap over both trips and units."""
    rng, rows = np.random.default_rng(seed), []
    by_trip, by_unit = (
        np.vstack([np.ones(n), rng.multinomial(n, np.full(n, 1 / n), 1000)]) for n in trips[["trip", "unit"]].nunique()
    )
    for measure in ("intrusions", "length"):
        totals = {
            name: (by_trip @ own.pivot(index="trip", columns="unit", values=measure).to_numpy() * by_unit).sum(axis=1)
            for name, own in trips.groupby("method", sort=False)
        }
        for name, total in totals.items():
            ratios = np.divide(total, totals[SHORTEST], out=np.ones_like(total), where=totals[SHORTEST] > 0)
            rows.append((name, measure, ratios[0], *np.quantile(ratios[1:], [0.025, 0.975])))
    return pd.DataFrame(rows, columns=["method", "measure", "mean", "low", "high"])
