"""Time `passerby import` on large tables, each in a fresh process, with its peak memory.

python benchmarks/importing.py [ROWS [CASE ...]]
"""

import multiprocessing
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

CASES = {
    "plain": lambda table: table,
    "by-time": lambda table: table.sort_values("t"),
    "shuffled": lambda table: table.sample(frac=1.0, random_state=0),
    "named": lambda table: table.assign(track="person_" + table["track"].astype("str")),
    "nanoseconds": lambda table: table.assign(t=(table["t"] * 1e9).astype("int64") + 1_700_000_000 * 10**9),
    "iso-dates": lambda table: table.assign(t=pd.to_datetime((table["t"] * 1000).round() + 1.7e12, unit="ms")),
    "decimal-commas": lambda table: table.assign(**{c: table[c].astype("str").str.replace(".", ",") for c in "txy"}),
    "encounters": lambda table: table.set_axis(["encounter", "t", "human_x", "human_y"], axis=1).assign(
        robot_x=table["y"], robot_y=table["x"], label="head_on"
    ),
    "flawed": lambda table: pd.concat([table.assign(x=table["x"].mask(table.index % 997 == 0)), table[::991]]),
}


def write(case, rows, file):
    """Tracks of 250 poses at 25 Hz, about ten at a time."""
    rng = np.random.default_rng(0)
    track, step = np.divmod(np.arange(rows), 250)
    start, way = rng.uniform(0, 30, (2, track[-1] + 1)), np.exp(1j * rng.uniform(0, 7, track[-1] + 1))
    at = (start[0] + 1j * start[1])[track] + way[track] * step * 0.05
    table = pd.DataFrame({"track": track, "t": (track + step * 0.04).round(2), "x": at.real, "y": at.imag}).round(4)
    csv.write_csv(pa.Table.from_pandas(CASES[case](table), preserve_index=False), file)


def measure(*arguments):
    began = time.perf_counter()
    command = [sys.executable, "-c", "from passerby.cli import main; main()", *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        sys.exit(f"{arguments} failed")
    seconds = {"seconds": time.perf_counter() - began, "CPU seconds": used.ru_utime + used.ru_stime}
    return seconds | {"peak GB": used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9}


if __name__ == "__main__":
    rows, results = int(float(sys.argv[1])) if sys.argv[1:] else 10**7, {}
    for case in sys.argv[2:] or CASES:
        with TemporaryDirectory() as folder:
            # Written by another process, since a child's peak memory starts at its parent's.
            writer = multiprocessing.Process(target=write, args=(case, rows, file := Path(folder, "tracks.csv")))
            writer.start()
            writer.join()
            results[case] = {"MB": file.stat().st_size / 1e6, **measure("import", file, "--out", Path(folder, "out"))}
    print(f"{rows:,} rows\n{pd.DataFrame(results).T.round(2)}")
