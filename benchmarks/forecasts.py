"""Forecasts on later hours and days, and beside CLiFF-LHMP: python benchmarks/forecasts.py [PEER.py]

PASSERBY_DATA names the public recordings. PEER.py runs CLiFF-LHMP as `PEER.py OBSERVED.csv OUT.csv SECONDS`: it reads
`track,t,x,y`, and writes `track,sample,t,x,y` with 20 samples and their geometric median as sample 0.
"""

import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from passerby.core.arrays import norm, points
from passerby.dynamics.forecasts import Forecaster
from passerby.experiments.forecasts import evaluate_forecasts
from passerby.qsr import BehaviourModel
from passerby.tracks import Dataset, Tracks, as_paths, load

SPLITS = {"atc": 1351054800, "edinburgh-days": 6 * 86400}  # s on the data's clocks: 14:00, and the seventh day
PEER_WINDOWS, ROUNDS = 60, 2  # in each round; the rounds alternate the peer with ours


def split(name):
    data = load(Path(os.environ["PASSERBY_DATA"]) / name)
    tracks = as_paths(data, Tracks)
    early = tracks.t[tracks.first] < SPLITS[name]
    return [Dataset({"tracks": tracks[part].to_table()}, data.world) for part in (early, ~early)]


def run_peer(script, seen):
    """Its paths, and the CPU seconds that it took."""
    with TemporaryDirectory() as folder:
        seen.to_table().to_csv(f"{folder}/seen.csv", index=False)
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run([sys.executable, script, f"{folder}/seen.csv", f"{folder}/out.csv", "20"], check=True)
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        return pd.read_csv(f"{folder}/out.csv")[["x", "y"]].to_numpy().reshape(len(seen), 21, 20, 2), seconds


def beside_peer(script, training, result):
    """Both on the same windows. The peer's start-up is timed on one window, and is taken off."""
    forecaster, rows = Forecaster().fit(training), []
    chosen = np.linspace(0, len(result.windows.future) - 1, PEER_WINDOWS * ROUNDS).astype(int)
    for part in chosen.reshape(-1, ROUNDS).T:
        seen, future = result.windows.observed[part], result.windows.future[part]
        theirs, seconds = run_peer(script, seen)
        seconds = (seconds - run_peer(script, seen[:1])[1]) / (len(seen) - 1)
        start = time.process_time()
        forecaster.paths(result.windows.observed, result.horizon.times, 20)
        batch = (time.process_time() - start) / len(result.windows.observed)
        tracks, start = list(seen), time.process_time()
        ours = np.concatenate([forecaster.paths(track, result.horizon.times, 20) for track in tracks])
        single = (time.process_time() - start) / len(seen)
        baseline = norm(result.paths["constant-velocity"][part, 0] - future).mean()
        for name, paths, cost in (
            ("CLiFF-LHMP", theirs, seconds),
            ("default", ours, batch),
            ("one by one", ours, single),
        ):
            ade = norm(paths - future[:, None]).mean(axis=2)
            rows.append((name, ade[:, 0].mean(), ade[:, 1:].min(axis=1).mean(), baseline, 1000 * cost))
    print(pd.DataFrame(rows, columns=["predictor", "ADE", "minADE", "CV's ADE", "ms"]).groupby("predictor").mean())


def through_a_model(training, result):
    """The share of outcomes in the best 90% of a target area, and the time of a live update and of its forecast."""
    model = BehaviourModel(n_behaviours=8, check_place=False).fit(training)
    seen, future = result.windows.observed[::3], points(result.windows.future[::3])
    for column in (result.horizon.times.searchsorted(3.0), -1):
        seconds, held = result.horizon.times[column], []
        for grid, truth in zip(model.target_areas(seen, seconds=seconds), future[:, column], strict=True):
            if grid:
                row, across, inside = grid.cells(np.array(truth))
                held.append(inside and grid.values[grid.values > grid.values[row, across]].sum() < 0.9)
        print(f"90% of a target area at {seconds:g} s holds {np.mean(held):.3f}")
    live, costs = model.live(), []
    for number, track in enumerate(seen[:300]):
        live.update(number, track.t[:-1], track.xy[:-1])
        start = time.process_time()
        live.update(number, track.t[-1:], track.xy[-1:])
        middle = time.process_time()
        live.forecast(number, result.horizon.times, 20)
        costs.append((middle - start, time.process_time() - middle))
    print("median ms of a live update, and of a forecast with 20 samples:", (1000 * np.median(costs, axis=0)).round(2))


if __name__ == "__main__":
    for name in SPLITS:
        training, test = split(name)
        for fragments in (True, False):
            result = evaluate_forecasts(training, test, fragments=fragments)
            print(f"\n{name}, {fragments=}: {len(result.windows.future)} windows, intervals over {result.units}")
            print(result.scores.set_index(["measure", "predictor"]).sort_index().round(3).to_string())
        through_a_model(training, result)
        if name == "atc" and len(sys.argv) > 1:
            beside_peer(sys.argv[1], training, result)
