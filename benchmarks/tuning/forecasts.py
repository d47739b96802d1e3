"""Search for `ForecasterSettings`, one number at a time: python benchmarks/tuning/forecasts.py [SECONDS]

It reads ATC up to 14:00 and the first six days of Edinburgh from PASSERBY_DATA, and simulates the office. Later hours
and days are left for the results. The loss is the mean ADE, as a share of constant velocity's. The settings of the
samples' drift do not move it; they are set by the coverage that is printed at the start and at the end.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np

from passerby.core.arrays import norm
from passerby.dynamics.forecasts import Forecaster
from passerby.dynamics.forecasts.settings import ForecasterSettings
from passerby.dynamics.forecasts.walks import Walks
from passerby.experiments.forecasts.baselines import ConstantVelocity
from passerby.experiments.forecasts.windows import Horizon, fragments, split_in_time, windows
from passerby.sim import simulate
from passerby.tracks import Tracks, as_paths, load

ATC_UNTIL, EDINBURGH_UNTIL = 1351054800, 6 * 86400  # s on the data's clocks
WINDOWS = 1500  # from each case, at most
SHARES = ("trend_share", "latest_share", "link_inertia", "leaving_weight", "reverse_weight")  # which cannot pass 1


def cases(sources):
    """For each source, whole and in fragments: the name, the walks, the world, the windows, the times and CV's ADE."""
    for name, data, until in sources:
        tracks = as_paths(data, Tracks)
        train, test = split_in_time(tracks[tracks.t[tracks.first] < until])
        horizon = Horizon.suiting(test, None, None, None)
        seen, future, _ = windows(test, horizon, 0)
        every = len(seen) // WINDOWS + 1
        seen, future = seen[::every], future[::every]
        baseline = norm(ConstantVelocity().paths(seen, horizon.times, 0)[:, 0] - future).mean()
        for kind, part in [("whole", train), ("fragments", fragments(train, 0))][: 1 if data.world.walls else 2]:
            yield f"{name} {kind}", Walks.of(part[part.moves()]), data.world, seen, future, horizon.times, baseline


def scores(settings, prepared, samples=0):
    """For each case: ADE and minADE as shares, and the 90% region's coverage at the first, middle and last time."""
    found = {}
    for name, walks, world, seen, future, times, baseline in prepared:
        paths = Forecaster(settings=settings).fit_walks(walks, world).paths(seen, times, samples)
        errors = norm(paths - future[:, None])
        found[name] = [errors[:, 0].mean() / baseline]
        if samples:
            inside = errors[:, 0] <= np.sort(norm(paths[:, 1:] - paths[:, :1]), axis=1)[:, -2]
            found[name] += [errors[:, 1:].mean(axis=2).min(axis=1).mean() / baseline]
            found[name] += list(inside.mean(axis=0)[[0, len(times) // 2, -1]])
    return {name: np.round(values, 4).tolist() for name, values in found.items()}


def search(best, prepared, seconds):
    """Multiply and divide each setting in turn, for as long as that helps, by a factor that shrinks each round."""
    deadline, factor = time.monotonic() + seconds, 1.6
    least = np.mean(list(scores(best, prepared).values()))
    while time.monotonic() < deadline:
        for name in (name for name in ForecasterSettings._fields if "drift" not in name):
            for change in (factor, 1 / factor):
                start = best
                while time.monotonic() < deadline:
                    value = float(f"{getattr(best, name) * change:.2g}")
                    trial = best._replace(**{name: min(value, 1.0) if name in SHARES else value})
                    if (loss := np.mean(list((found := scores(trial, prepared)).values()))) > least - 3e-4:
                        break
                    best, least = trial, loss
                    print(f"{name} = {getattr(best, name)}: {loss:.4f}", *found.values(), flush=True)
                if best is not start:
                    break
        factor **= 0.7
    return best


if __name__ == "__main__":
    folder, office = Path(os.environ["PASSERBY_DATA"]), simulate("office", days=20, seed=0, workers=1)
    atc, edinburgh = load(folder / "atc"), load(folder / "edinburgh-days")
    prepared = list(
        cases([("ATC", atc, ATC_UNTIL), ("Edinburgh", edinburgh, EDINBURGH_UNTIL), ("office", office, 1e18)])
    )
    print(scores(ForecasterSettings(), prepared, 20))
    best = search(ForecasterSettings(), prepared, float(sys.argv[1]) if len(sys.argv) > 1 else 600)
    print(best, scores(best, prepared, 20), sep="\n")
