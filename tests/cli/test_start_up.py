"""A small job is mostly imports, so these commands must leave out the slow libraries that they do not need."""

import json
import subprocess
import sys

from passerby.qsr import EncounterClassifier
from passerby.tracks import Dataset

SLOW = ["hmmlearn", "matplotlib", "networkx", "scipy.optimize", "scipy.stats", "sklearn"]
SCRIPT = """
import json, sys
from passerby.cli import app
for command in sys.argv[1:]:
    app(command.split(), standalone_mode=False)
print(json.dumps(list(sys.modules)))
"""


def test_models_are_used_without_the_libraries_that_train_them(office, corridor, tmp_path):
    Dataset({"tracks": office.tracks.query("track < 400")}, office.world).save(tmp_path / "office")
    corridor.save(tmp_path / "corridor")
    EncounterClassifier().fit(corridor).save(tmp_path / "kinds")
    commands = [
        "behaviours fit office --out routes",
        "behaviours predict routes office --out behaviours.csv",
        "forecasts predict routes office --seconds 1 --step 1 --out paths.csv",
        "encounters classify kinds corridor --reject --out kinds.csv",
    ]
    run = subprocess.run(
        [sys.executable, "-c", SCRIPT, *commands], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert len(list(tmp_path.glob("*.csv"))) == 3
    assert not set(SLOW) & set(json.loads(run.stdout.splitlines()[-1]))
