import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from passerby.qsr.behaviours import merging


def test_adding_centres_and_merging_again_finds_tighter_clusters(monkeypatch):
    rows = np.random.default_rng(0).random((500, 4))

    def spreads():
        found = (merging.merged_centres(sparse.csr_array(rows), 15, seed) for seed in range(4))
        return np.array([cdist(rows, centres, "sqeuclidean").min(axis=1).mean() for centres in found])

    improved = spreads()
    monkeypatch.setattr(merging, "_BREATHS", 0)
    assert (improved <= spreads() + 1e-9).all()
    assert improved.mean() < spreads().mean()
