"""The time that a replay takes to write, and its size: for 3 and 30 days of the office, and for two policies' runs."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from passerby.experiments.policies import evaluate_policies
from passerby.report import write_replay
from passerby.sim import simulate

if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        small, large = (simulate("office", days=days, out=folder / str(days)) for days in (3, 30))
        results = evaluate_policies("corridor", ["reactive", "stopping"], episodes=20, workers=1)
        worst = results.worst("reactive")
        write_replay(small, folder / "warm.html")
        write_replay(results.replays(worst)[0].dataset, folder / "warm episode.html")

        began = time.perf_counter()
        (replay,) = results.replays(worst)
        print(f"{'recording two runs':20}{time.perf_counter() - began:6.2f} s")
        for name, (data, beside) in {
            "3 days.html": (small, None),
            "30 days.html": (large, None),
            "one run.html": (replay.dataset, None),
            "two runs.html": (replay.dataset, replay.beside),
            "3 days.gif": (small, None),
            "two runs.gif": (replay.dataset, replay.beside),
        }.items():
            began = time.perf_counter()
            write_replay(data, folder / name, beside=beside)
            print(f"{name:20}{time.perf_counter() - began:6.2f} s{(folder / name).stat().st_size / 1e3:8,.0f} kB")
