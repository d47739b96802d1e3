import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("PASSERBY_DATA"):
        pytest.skip("PASSERBY_DATA does not name the folder of public recordings")
    return Path(os.environ["PASSERBY_DATA"]).resolve()
