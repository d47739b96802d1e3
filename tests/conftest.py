import os
import runpy
from pathlib import Path

import pytest
from hypothesis import settings

from passerby.scenarios import Scenario, load_scenario
from passerby.sim import simulate

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def faults_of_report():
    return runpy.run_path(str(Path(__file__).with_name("report") / "reading.py"))["faults"]


@pytest.fixture(autouse=True)
def reports_explain_themselves(request):
    """Whichever test makes Passerby write one of its own reports, that report is read as a new user would read it."""
    folder = request.getfixturevalue("tmp_path") if "tmp_path" in request.fixturenames else None
    faults = request.getfixturevalue("faults_of_report")
    yield
    for page in folder.rglob("report.html") if folder else ():
        text = page.read_bytes() if page.is_file() else b""
        users_own = b"<h1>My study" in text  # the manual's example
        if (b"<pre>passerby" in text or b'class="about"' in text) and not users_own:
            assert faults(page) == [], page


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("PASSERBY_DATA"):
        pytest.skip("PASSERBY_DATA does not name the folder of public recordings")
    return Path(os.environ["PASSERBY_DATA"]).resolve()


@pytest.fixture(scope="session")
def office():
    return simulate("office", days=3, seed=7)


@pytest.fixture(scope="session")
def corridor():
    return simulate("corridor", encounters=120, seed=7)


@pytest.fixture(scope="session")
def staged():
    return simulate("encounters", encounters=600, seed=7)


@pytest.fixture
def hall():
    """Makes a scenario in a bare 12 by 6 m hall, with a robot standing at its west end and a faultless tracker."""

    def make(**changes):
        faults = ["noise", "drift", "heading_drift", "misses", "confirmation", "breaks", "switches", "false_tracks"]
        places = {"west": [1.5, 3], "east": [11, 3], "south": [6, 0.8], "north": [6, 5.2]}
        base = {
            "run": {"seconds": 120},
            "world": {
                "walls": [[[0, 0], [12, 0], [12, 6], [0, 6], [0, 0]]],
                "landmarks": {name: {"at": at, "radius": 0} for name, at in places.items()},
            },
            "people": {"walker": {"route": ["south", "north"]}},
            "robot": {"patrol": [{"at": [0.6, 1], "heading": 0}]},
            "sensor": {"range": 20},
            "tracker": dict.fromkeys(faults, 0),
        }
        overrides = {key.replace("__", "."): value for key, value in changes.items()}
        return load_scenario(Scenario.model_validate(base), overrides)

    return make
