"""Time each calculus alone and as a table of relations, and then the `relations` command.

OMP_NUM_THREADS=1 python benchmarks/calculi.py
"""

import json
import resource
import subprocess
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import pandas as pd

from passerby.qsr import CALCULI, Frames, relations
from passerby.tracks import Dataset

FRAMES = 1_000_000


def cpu_seconds(work):
    return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=3))


def crowd(tracks, poses, together):
    """Random walks of boxes at 25 Hz, with about so many present at once."""
    rng = np.random.default_rng(0)
    xy = rng.uniform(0, 5, (tracks, 1, 2)) + rng.normal(0, 0.04, (tracks, poses, 2)).cumsum(axis=1)
    frames = np.arange(tracks)[:, None] * poses // together + np.arange(poses)
    table = {"track": np.arange(tracks).repeat(poses), "t": frames.ravel() * 0.04}
    return pd.DataFrame(table).assign(x=xy[..., 0].ravel(), y=xy[..., 1].ravel(), width=0.6, length=1.2)


def time_calculi():
    a, b, c, a_step, b_step, a_size, b_size = np.random.default_rng(0).uniform(0, 3, (7, FRAMES * 2)).view(complex)
    frames = Frames(a, b, a - (a_step - 1.5 - 1.5j) / 30, b - (b_step - 1.5 - 1.5j) / 30, 0.01, a_size, b_size, c)
    table = crowd(1000, 60, 10)
    print("Millions of pair-frames per CPU second: alone, and from a table of tracks to one of relations")
    for name, calculus in CALCULI.items():
        rows = sum(map(len, relations(table, name)))
        alone = cpu_seconds(lambda calculus=calculus: calculus.codes(frames))
        whole = cpu_seconds(lambda name=name: sum(map(len, relations(table, name))))
        print(f"{name:12} {FRAMES / alone / 1e6:6.1f} {rows / whole / 1e6:6.1f}")


def time_command():
    for tracks, poses in [(1_000, 60), (10_000, 60), (100_000, 6)]:
        with tempfile.TemporaryDirectory() as scratch:
            data, out = Path(scratch, "data"), Path(scratch, "out.csv")
            Dataset({"tracks": crowd(tracks, poses, 10)}).save(data)
            command = ["passerby", "relations", data, "--calculus", "qtc_c", "--out", out, "--json"]
            before, start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
            rows = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["rows"]
            wall, cpu = time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        print(f"relations, {tracks:,} tracks of {poses} poses: {rows:,} rows in {wall:.1f} s ({cpu:.1f} s of CPU)")


if __name__ == "__main__":
    time_calculi()
    time_command()
