"""Write a made-up recording in one of the public formats, for `commands.py` to import.

python benchmarks/sample_files.py FORMAT ROWS OUT
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

POSES, STEP = 100, 0.1  # in each walk, and seconds between them
OSAKA, ENGLAND = 1_351_040_000, 1_496_000_040  # Unix times at which the readers expect those recordings
REGIONS = 10


def walks(rows):
    """Straight walks at 1 m/s in a hall of 11 by 11 m, about ten at a time."""
    rng = np.random.default_rng(0)
    track, step = np.divmod(np.arange(rows), POSES)
    at = 5.5 + 5.5j + np.exp(1j * rng.uniform(0, 7, track[-1] + 1))[track] * (step - POSES / 2) * STEP
    return pd.DataFrame({"frame": 10 * track + step, "track": track, "x": at.real, "y": at.imag}).round(3)


def minutes(rows):
    minute, region = np.divmod(np.arange(rows), REGIONS)
    count = np.random.default_rng(0).poisson(0.5, rows)
    return pd.DataFrame({"region": region, "t": ENGLAND + 60 * minute, "seconds": 60, "count": count})


def atc(rows, out):
    table = walks(rows)
    table.assign(frame=OSAKA + table["frame"] * STEP, speed=1.0, angle=0.0).to_csv(out, header=False, index=False)


def ucy(rows, out):
    walks(rows).to_csv(out, sep="\t", header=False, index=False)


def edinburgh_days(rows, out):
    table = walks(rows)
    table.assign(x=table["x"] * 40, y=table["y"] * 40).astype(int).to_csv(out, header=False, index=False)


def mocap(rows, out):
    """Ten bodies that walk in a circle."""
    t = np.arange(rows // 10) / 100
    ways = {"X": np.cos, "Y": np.sin}
    bodies = {f"Body{n} {axis}": 3 * way(t / 3 + n) for n in range(10) for axis, way in ways.items()}
    pd.DataFrame({"Time": t, **bodies}).round(4).to_csv(out, index=False)


def counts(rows, out):
    minutes(rows).to_csv(out, index=False)


def birmingham(rows, out):
    table = minutes(rows)
    out.mkdir()
    for name, own in {"present": table[table["count"] > 0], "absent": table[table["count"] == 0]}.items():
        lines = [f"'{region}': {times.tolist()}\n" for region, times in own.groupby("region")["t"]]
        (out / f"{name}_activity.yaml").write_text("".join(lines))


def lincoln_corridor(rows, out):
    pd.DataFrame({"t": ENGLAND + np.arange(rows) * 2.5, "seen": 1}).to_csv(out, sep=" ", header=False, index=False)


WRITERS = {
    writer.__name__.replace("_", "-"): writer
    for writer in (atc, ucy, edinburgh_days, mocap, counts, birmingham, lincoln_corridor)
}

if __name__ == "__main__":
    WRITERS[sys.argv[1]](int(sys.argv[2]), Path(sys.argv[3]))
