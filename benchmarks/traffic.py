"""Measure the traffic model against a simulation's truth and against recorded people.

    python benchmarks/traffic.py peaks DATA_FOLDER/lincoln-corridor    # how strong the day's peaks are
    python benchmarks/traffic.py routes DATA_FOLDER/atc                # each hour, fitted on all earlier ones
    python benchmarks/traffic.py rates                                 # the correlation with the true rates
    python benchmarks/traffic.py patrols [SCENARIO]                    # planned patrols, by default in the department
    python benchmarks/traffic.py speed DATASET                         # of fitting, and of routes

No setting was tuned on these seeds.
"""

import resource
import sys
import time
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from passerby.dynamics import TrafficModel
from passerby.dynamics.traffic.clock import DAY, DAY_SLOTS, SLOT, LocalClock
from passerby.dynamics.traffic.patrols import standing_places
from passerby.experiments.statistics import mean_with_interval
from passerby.experiments.traffic import plan_patrol, plans, trips, truth
from passerby.scenarios import load_scenario
from passerby.sim import simulate
from passerby.tracks import Tracks, as_paths, load

SEED, DAYS = 100, 10


def peaks(corridor):
    """Traffic in the quarters of a day that are the quietest and the busiest on the other days, in seven hours."""
    counts = load(corridor).table("counts")
    lincoln = counts.groupby(LocalClock("Europe/London").slots(counts["t"]))["count"].mean()
    poses = truth.walking_poses(simulate("department", days=7, seed=SEED))
    department = poses.groupby(poses["t"] // SLOT).size()
    rows = []
    for name, traffic, hours in (("Lincoln", lincoln, (11, 18)), ("department", department, (9.5, 16.5))):
        table = traffic.groupby([traffic.index // DAY_SLOTS, traffic.index % DAY_SLOTS]).sum().unstack()
        table = table.loc[:, hours[0] * 12 : hours[1] * 12 - 1]
        for day, own in table.iterrows():
            ranked = own[table.drop(day).mean().sort_values().index].dropna() / own.mean()
            quarter = len(ranked) // 4
            rows += [(name, "quietest", ranked.iloc[:quarter].mean()), (name, "busiest", ranked.iloc[-quarter:].mean())]
        print(name, "highest five minutes of the mean day:", round(table.mean().max() / table.mean().mean(), 2))
    return mean_with_interval(pd.DataFrame(rows, columns=["place", "quarter", "value"]), ["place", "quarter"])


def routes(atc):
    """The oracle has the same floor, but is fitted on the very hour that it is tested on."""
    tracks, tables = as_paths(load(atc), Tracks), {}
    hours = LocalClock("Asia/Tokyo").slots(tracks.t[tracks.first]) % DAY_SLOTS // 12
    for hour in set(hours) - {9, 10, 12}:  # the copy has only a tenth of hour 12
        model, later = TrafficModel().fit(tracks[hours < hour]), tracks[hours == hour]
        oracle = TrafficModel().fit(later)
        oracle._site = replace(oracle.site, floor=model.site.floor)
        models = {"model": model, "shuffled": model.shuffled(), "oracle": oracle}
        quarter = later.t[later.first] % 3600 // 900
        driven = trips.route_intrusions(models, {q: later[quarter == q] for q in range(4)}, 60, 1.15, SEED)
        tables[hour] = trips.relative_to_shortest(driven, SEED).query("method != 'shortest'")
    return pd.concat(tables).sort_index()


def rates():
    """Under the default rounds, and under a patrol that never rests and goes the other way round."""
    stops = [
        {"at": stop.at, "heading": stop.heading, "observe": 90} for stop in load_scenario("department").robot.patrol
    ]
    rows = []
    for seed in range(SEED, SEED + 3):
        for name, changes in (("rounds", {}), ("continuous", {"robot.patrol": stops[::-1]})):
            data = simulate("department", days=5, seed=seed, overrides=changes)
            model = TrafficModel().fit(data)
            true, watched = truth.true_density(model, data), model.observations_.exposure() >= truth.WELL_WATCHED
            raw = model.observations_.seen_by_place().sum(axis=1)
            found = {
                "model": truth.correlation(model, true),
                "model, 10 to 30 minutes": truth.correlation(model, true, most=1800),
                "raw counts": np.corrcoef(raw[watched], true[watched])[0, 1],
                "shuffled": truth.correlation(model.shuffled(seed), true),
            }
            rows += [(name, method, value) for method, value in found.items()]
    return mean_with_interval(pd.DataFrame(rows, columns=["patrol", "method", "value"]), ["patrol", "method"])


def best_parking(model, scenario, data):
    """In hindsight, the place and heading with the most true walks in view."""
    poses = pd.merge_asof(
        data.truth.iloc[::5].sort_values("t"),
        data.table("walks", ["walk", "person", "start", "end"]).astype({"person": "int32"}).sort_values("start"),
        left_on="t",
        right_on="start",
        by="person",
    ).query("t <= end")
    grid, sensor = model.grid, scenario.sensor
    cells = grid.cells(grid.local(poses[["x", "y"]].to_numpy()))
    crossed = sparse.csr_array((np.ones(len(cells), np.float32), (cells, poses["walk"].to_numpy(int))))
    crossed.resize(len(grid), crossed.shape[1])
    taken = data.world.landmarks[["x", "y"]].to_numpy()
    places, found = standing_places(model, scenario.robot.radius, np.array(scenario.robot.patrol[0].at), taken), []
    for heading in np.arange(-4, 4) * np.pi / 4:
        visible = grid.visible(places, sensor.range, np.full(len(places), np.exp(1j * heading)), sensor.field_of_view)
        walks = np.diff((visible @ crossed).indptr)
        found.append((walks.max(), {"at": grid.on_map(places[walks.argmax()]).tolist(), "heading": heading}))
    return load_scenario(scenario, {"robot.patrol": [max(found, key=lambda pair: pair[0])[1]]})


def evenly_spaced(scenario, days, seed):
    """The default rounds, shifted so that over the days they begin at every phase of the timetable."""
    clock, rounds = scenario.clock, scenario.robot.rounds
    starts = clock.start(0) % DAY + np.arange(rounds) * clock.steps * clock.step / rounds
    for day, delay in enumerate((np.arange(days) + 0.5) / days * 1200):  # the pattern repeats after 20 minutes
        changes = {"robot.patrol.0.departures": [plans.time_of_day(start + delay) for start in starts]}
        yield truth.patrol_scores(simulate(scenario, days=1, seed=seed + day, overrides=changes))


def compare(scenario, seed, days):
    """The scores of each patrol on each later day. All patrols meet the same people."""
    first = simulate(scenario, days=DAYS, seed=seed)
    model, later = TrafficModel().fit(first), seed * 1000
    patrols = {
        "avoid": plan_patrol(model, scenario),
        "avoid, shuffled": plan_patrol(model.shuffled(seed), scenario),
        "observe": plan_patrol(model, scenario, "observe"),
        "best parking": best_parking(model, scenario, first),
        "default": scenario,
        "avoid, moments only": plan_patrol(model, scenario, detour=1.0),
        "observe, shuffled": plan_patrol(model.shuffled(seed), scenario, "observe"),
    }
    scores = {"evenly spaced": pd.concat(evenly_spaced(scenario, days, later), ignore_index=True)}
    for name, patrol in patrols.items():
        runs = (truth.patrol_scores(simulate(patrol, days=1, seed=later + day)) for day in range(days))
        scores[name] = pd.concat(runs, ignore_index=True)
    return scores


def ratios(scores):
    """Each patrol's mean, and its ratio to a rival's with a bootstrap over the rows."""
    rows, count = [], len(scores["avoid"])
    draws = np.random.default_rng(0).integers(count, size=(2000, count))
    for measure, rival in (("intrusions", "evenly spaced"), ("walks", "best parking")):
        theirs = scores[rival][measure].to_numpy()
        for name, table in scores.items():
            own = table[measure].to_numpy()
            low, high = np.quantile(own[draws].sum(axis=1) / theirs[draws].sum(axis=1), [0.025, 0.975])
            rows.append((measure, name, own.mean(), own.sum() / theirs.sum(), low, high))
    return pd.DataFrame(rows, columns=["measure", "patrol", "in a day", "ratio", "low", "high"])


def patrols(scenario="department"):
    return ratios(compare(load_scenario(scenario), SEED, 8))


def speed(path):
    data, started = load(path), time.process_time()
    model = TrafficModel().fit(data)
    found = {"fit (CPU s)": time.process_time() - started}
    found["peak memory (MB)"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    started, roadmap, times = time.process_time(), model.roadmap(), []
    found["roadmap (CPU s)"] = time.process_time() - started
    nodes = roadmap.nodes[roadmap.reachable(roadmap.nodes[(roadmap.around @ model.rates_.mean.sum(axis=1)).argmax()])]
    for start, goal in model.grid.on_map(np.random.default_rng(0).choice(nodes, (101, 2))):
        started = time.process_time()
        model.route(start, goal, "14:00")
        times.append(1000 * (time.process_time() - started))
    return pd.Series(found | {"median route (ms)": np.median(times[1:]), "slowest route (ms)": max(times[1:])})


if __name__ == "__main__":
    parts = {part.__name__: part for part in (peaks, routes, rates, patrols, speed)}
    print(parts[sys.argv[1]](*sys.argv[2:]).round(3).to_string())
