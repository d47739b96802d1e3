"""The time that a replay takes to write, and its size: for 3 and 30 days of the office, an episode and a GIF."""

import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from passerby.report import write_replay
from passerby.sim import simulate

if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        small, large = (simulate("office", days=days, out=folder / str(days)) for days in (3, 30))
        episode = simulate("corridor", seconds=120)
        episode = replace(episode, manifest={**episode.manifest, "episode": {"policy": "scripted"}})
        write_replay(small, folder / "warm.html")
        for name, data in {
            "3 days.html": small,
            "30 days.html": large,
            "episode.html": episode,
            "3 days.gif": small,
        }.items():
            began = time.perf_counter()
            write_replay(data, folder / name)
            print(f"{name:14}{time.perf_counter() - began:6.2f} s{(folder / name).stat().st_size / 1e3:8,.0f} kB")
