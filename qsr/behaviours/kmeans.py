"""k-means, with k chosen by the silhouette."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.metrics import euclidean_distances, silhouette_score
from threadpoolctl import threadpool_limits

from passerby.core.arrays import Floats
from passerby.core.errors import InputError

SEARCH_ROWS = 2000  # k is chosen on a sample, since the silhouette is quadratic in the rows
_RESTARTS = 3  # of k-means for each k; the time grows with them
_STRONG = 0.7  # the silhouette above which Kaufman and Rousseeuw call a structure strong
_NEARLY = 0.1  # a silhouette this much below the best is nearly as good; tuned by hand


class Clustering(NamedTuple):
    """The centres, largest cluster first, and the silhouette of each k that was tried."""

    centres: Floats
    silhouettes: dict[int, float]


def cluster(rows: sparse.csr_array, ks: Iterable[int], seed: int, *, fewest: bool = False) -> Clustering:
    """Try each k that the rows allow, and fit the one with the best squared-Euclidean silhouette.

    Clean data fall into ever more tight little groups, so the silhouette is high for a few clusters and again for
    very many. With `fewest`, the smallest k that is nearly as good as such a strong best is taken.
    """
    sample = rows[np.random.default_rng(seed).permutation(rows.shape[0])[:SEARCH_ROWS]]
    used = np.unique(sample.indices)  # k-means holds dense centres, so spare it the empty columns
    sample = sample[:, used]
    distances = euclidean_distances(sample, squared=True)
    distinct = len(np.unique((distances < 1e-12).argmax(axis=1)))
    most = min(distinct, len(distances) - 1)
    if most < 2:
        raise InputError(f"too little to cluster: {rows.shape[0]} tracks, of {distinct} different kinds")
    with threadpool_limits(1, "openmp"):  # the fits are small, and on a busy machine their threads spin
        fits = {
            k: KMeans(k, n_init=_RESTARTS, random_state=seed).fit(sample) for k in sorted({min(k, most) for k in ks})
        }
    scores = {
        k: float(silhouette_score(distances, fit.labels_, metric="precomputed")) if k > 1 else 0.0
        for k, fit in fits.items()
    }
    best = max(scores, key=scores.__getitem__)
    if fewest and scores[best] >= _STRONG:
        best = min(k for k, score in scores.items() if score >= scores[best] - _NEARLY)
    start = np.zeros((best, rows.shape[1]))
    start[:, used] = fits[best].cluster_centers_
    final = KMeans(best, init=start, n_init=1).fit(rows)
    by_size = np.argsort(-np.bincount(final.labels_, minlength=best), kind="stable")
    return Clustering(np.maximum(final.cluster_centers_[by_size], 0.0), scores)
