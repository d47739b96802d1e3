import numpy as np
import pandas as pd
import pytest


def _plaza(folder, seed):
    """For 20 minutes, people cross a square between its four gates. There is no map, robot or landmark."""
    rng, gates, parts = np.random.default_rng(seed), np.array([7, 7j, -7, -7j]), []
    for track in range(300):
        start, end = rng.choice(gates, 2, replace=False) + rng.normal(0, 0.7, (2, 2)) @ [1, 1j]
        at = np.linspace(start, end, int(abs(end - start) / 0.3))
        times = 4 * track + np.arange(len(at)) / 4
        parts.append(pd.DataFrame({"track": track, "t": times, "x": at.real, "y": at.imag}))
    pd.concat(parts).to_csv(file := folder / "plaza.csv", index=False)
    return file


@pytest.fixture(scope="session")
def plaza(tmp_path_factory):
    return _plaza(tmp_path_factory.mktemp("today"), 0)


@pytest.fixture(scope="session")
def plaza_yesterday(tmp_path_factory):
    return _plaza(tmp_path_factory.mktemp("yesterday"), 1)
