"""Every command by the wall clock, start-up included, on a small input and on ten times that, with peak memory.

python benchmarks/commands.py    # once compiled
"""

import os
import subprocess
import time
from tempfile import TemporaryDirectory

# Each {small|large} is replaced by one of the two. Later commands read what earlier ones wrote.
COMMANDS = """
--help
scenario list
simulate office --days {1|10} --out office{1|10}
simulate encounters --encounters {60|600} --out staged{1|10}
export office{1|10} --format csv --out tracks{1|10}.csv
import tracks{1|10}.csv --out imported{1|10}
relations office{1|10} --tracks --calculus qtc_c --out relations{1|10}.csv
behaviours fit office{1|10} --out behaviours{1|10}
behaviours predict behaviours{1|10} office{1|10} --out predicted{1|10}.csv
behaviours evaluate office{1|10} --out behaviour-report{1|10}
encounters find office{1|10} --out found{1|10}
encounters fit staged{1|10} --out encounters{1|10}
encounters classify encounters{1|10} staged{1|10} --out classified{1|10}.csv
encounters evaluate staged{1|10} --out encounter-report{1|10}
view office{1|10} --out replay{1|10}.html
policies evaluate corridor --policy reactive --episodes {20|200} --out policies{1|10}
"""


def measure(line, size, folder):
    pieces = line.replace("}", "{").split("{")
    words = "".join(piece.split("|")[size] if n % 2 else piece for n, piece in enumerate(pieces)).split()
    start = time.perf_counter()
    process = subprocess.Popen(["passerby", *words], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    return "failed" if status else f"{time.perf_counter() - start:.1f} s, {usage.ru_maxrss / 1024:,.0f} MB"


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        for command in COMMANDS.strip().splitlines():
            found = [measure(command, size, scratch) for size in range(1 + ("{" in command))]
            print(f"{' '.join(command.split()[:2]):24}", *found, sep=" | ", flush=True)
