"""Every command by the wall clock, start-up included, on a small input and on ten times that, with peak memory.

python benchmarks/commands.py                                # all rows
python benchmarks/commands.py traffic "behaviours fit"       # the rows whose names contain one of these
python benchmarks/commands.py --release OLD/bin/passerby     # instead, the ratios to a release that is installed there

Each row first runs once on the small input, untimed, so that its code is compiled. The memory is that of the largest
process.
"""

import argparse
import math
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

SMALL, LARGE = 0, 1
BRIEF, REPEATS = 4.0, 3  # a ratio of jobs under so many seconds is noisy, so it is of the best of so many runs
UNSET = {"PYTHONDONTWRITEBYTECODE"}  # with it, a checkout would parse its sources at each start, and a release not


class Row(NamedTuple):
    """Each {small|large} in the command is replaced by one of the two. The last word is the output."""

    command: str
    compared: tuple[int, ...] = ()  # the sizes at which the release is timed too
    note: str = ""  # tells apart the rows of one command
    cold: bool = False  # whether it starts with an empty cache of compiled code

    @property
    def name(self):
        words = [word for word in self.command.split()[:2] if "{" not in word]
        return " ".join(words) + f" ({self.note})" * bool(self.note)

    @property
    def sizes(self):
        return (SMALL, LARGE) if "{" in self.command else (SMALL,)

    def words(self, size):
        pieces = self.command.replace("}", "{").split("{")
        return "".join(piece.split("|")[size] if n % 2 else piece for n, piece in enumerate(pieces)).split()


FORMATS = {  # the suffix and the options of each, for 100,000 and for a million rows from sample_files.py
    "atc": (".csv", ""),
    "ucy": (".txt", "--fps 10"),
    "edinburgh-days": (".csv", "--format edinburgh-days"),
    "mocap": (".csv", ""),
    "counts": (".csv", ""),
    "birmingham": ("", ""),
    "lincoln-corridor": (".txt", ""),
}
SAMPLES = [Row(f"{name} {{100000|1000000}} {name}{{1|10}}{suffix}") for name, (suffix, _) in FORMATS.items()]
ROWS = [
    Row("--help"),
    Row("scenario generate --family department --desks {2|20} --out generated{1|10}.yaml"),
    Row("simulate office --days 1 --out first", (SMALL,), "first run", cold=True),
    Row("simulate office --seconds 600 --out brief", (SMALL,), "ten minutes"),
    Row("simulate office --days {1|10} --out office{1|10}"),
    Row("simulate encounters --encounters {60|600} --out staged{1|10}"),
    Row("simulate department --days {1|10} --out department{1|10}"),
    Row("export office{1|10} --format csv --out tracks{1|10}.csv"),
    Row("import tracks{1|10}.csv --out imported{1|10}", note="table"),
    *(
        Row(f"import {name}{{1|10}}{suffix} {options} --out from-{name}{{1|10}}", note=name)
        for name, (suffix, options) in FORMATS.items()
    ),
    Row("relations office{1|10} --tracks --calculus qtc_c --out relations{1|10}.csv"),
    Row("behaviours fit office{1|10} --out behaviours{1|10}", (SMALL,)),
    Row("behaviours predict behaviours{1|10} office{1|10} --out predicted{1|10}.csv", (SMALL,)),
    Row("behaviours evaluate office{1|10} --out behaviour-report{1|10}", (SMALL, LARGE)),
    Row("behaviours study routes --seeds 1 --out route-study", note="routes"),
    Row("behaviours study ablation --seeds 1 --out ablation-study", note="ablation"),
    Row("forecasts predict behaviours{1|10} office{1|10} --seconds 4 --step 0.5 --samples 20 --out paths{1|10}.csv"),
    Row("forecasts evaluate office{1|10} --out forecast-report{1|10}"),
    Row("traffic fit department{1|10} --out traffic{1|10}"),
    Row("traffic route traffic{1|10} --start 11,6.3 --goal 37,0.6 --time 14:00 --out route{1|10}.csv"),
    Row("traffic plan traffic{1|10} department --aim avoid --out avoid{1|10}.yaml", note="avoid"),
    Row("traffic plan traffic{1|10} department --aim observe --out observe{1|10}.yaml", note="observe"),
    Row("traffic evaluate department{1|10} --out traffic-report{1|10}"),
    Row("encounters find office{1|10} --out found{1|10}"),
    Row("encounters fit staged{1|10} --out encounters{1|10}", (SMALL,)),
    Row("encounters classify encounters{1|10} staged{1|10} --out classified{1|10}.csv", (SMALL,)),
    Row("encounters evaluate staged{1|10} --out encounter-report{1|10}", (SMALL, LARGE)),
    Row("encounters reenact staged{1|10} --out reenacted{1|10}"),
    Row("view office{1|10} --out replay{1|10}.html", (SMALL,)),
    Row("policies evaluate corridor --policy reactive --episodes {100|1000} --out policies{1|10}", (LARGE,)),
    Row("policies benchmark --policy reactive --episodes {2|20} --data none --out ranking{1|10}"),
]


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


class Program:
    """One `passerby`, with a folder of its own. The release takes its datasets from `ours`."""

    def __init__(self, executable, folder, ours=None):
        self.executable, self.folder, self.ours = executable, folder, ours
        unset = UNSET | {"PYTHONPATH"} if ours else UNSET
        self.environment = {name: value for name, value in os.environ.items() if name not in unset}
        (folder / "none").mkdir(parents=True)  # no public recordings, so that the times do not depend on them

    def measure(self, row, size):
        words = row.words(size)
        for word in words[1:-1]:
            self.provide(word, size)
        with TemporaryDirectory() as cache:
            environment = self.environment | ({"NUMBA_CACHE_DIR": cache} if row.cold else {})
            return timed([self.executable, *words, *["--force"] * ("--out" in words)], self.folder, environment)

    def warm_up(self, row):
        if not row.cold:
            self.measure(row, SMALL)

    def provide(self, name, size):
        """Make an input, if it is the output of a row that has not been run."""
        makers = [row for row in (*SAMPLES, *ROWS) if row.words(size)[-1] == name]
        if not makers or (self.folder / name).exists():
            return
        if makers[0] in SAMPLES:
            script = Path(__file__).resolve().with_name("sample_files.py")
            timed([sys.executable, script, *makers[0].words(size)], self.folder, self.environment)
        elif self.ours and makers[0].command.startswith("simulate"):
            self.ours.provide(name, size)
            (self.folder / name).symlink_to(self.ours.folder / name)
        else:
            self.measure(makers[0], size)


def timed(command, folder, environment):
    """This script imports no library, since a child's peak memory starts at its parent's."""
    with (log := folder / "log").open("w") as stream:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=stream, stderr=stream)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if process.returncode:
        print(f"failed: {' '.join(map(str, command))}\n{log.read_text()[-500:]}", file=sys.stderr)
        return Timing(math.nan, math.nan, math.nan)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Timing(seconds, usage.ru_utime + usage.ru_stime, megabytes)


def print_times(rows, ours):
    print("| Command | Small (s) | Ten times that (s) | CPU (s) | Peak memory (MB) |\n|---|---|---|---|---|")
    for row in rows:
        ours.warm_up(row)
        found = [ours.measure(row, size) for size in row.sizes]
        times = [f"{one.seconds:.1f}" for one in found] + [""] * (2 - len(found))
        cpu = " and ".join(f"{one.cpu_seconds:.1f}" for one in found)
        memory = " and ".join(f"{one.megabytes:,.0f}" for one in found)
        print(f"| {row.name} | {' | '.join(times)} | {cpu} | {memory} |", flush=True)


def print_ratios(rows, ours, release):
    print("| Command | Input | Ours (s) | The release (s) | Ratio | Ratio of CPU time |\n|---|---|---|---|---|---|")
    for row in rows:
        ours.warm_up(row)
        release.warm_up(row)
        for size in row.compared:
            runs = [(ours.measure(row, size), release.measure(row, size))]
            while len(runs) < REPEATS and max(runs[0]).seconds < BRIEF:
                runs.append((ours.measure(row, size), release.measure(row, size)))
            new, old = map(min, zip(*runs, strict=True))
            numbers = new.seconds, old.seconds, new.seconds / old.seconds, new.cpu_seconds / old.cpu_seconds
            cells = row.name, ("small", "ten times that")[size], *(f"{number:.2f}" for number in numbers)
            print(f"| {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help="parts of the names of the rows to time; by default all")
    parser.add_argument("--release", type=Path, help="the `passerby` of a release, to compare with")
    options = parser.parse_args()
    offered = [row for row in ROWS if row.compared or not options.release]
    rows = [row for row in offered if any(name in row.name for name in options.names or [""])]
    if not rows:
        parser.error(f"no such row; choose from {', '.join(row.name for row in offered)}")
    with TemporaryDirectory() as scratch:
        ours = Program(Path(sys.executable).with_name("passerby"), Path(scratch, "ours"))
        if options.release:
            print_ratios(rows, ours, Program(options.release.absolute(), Path(scratch, "release"), ours))
        else:
            print_times(rows, ours)


if __name__ == "__main__":
    main()
