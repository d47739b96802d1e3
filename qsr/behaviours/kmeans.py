"""k-means, with k chosen by the silhouette."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.metrics import euclidean_distances

from passerby.core.arrays import Floats, Ints
from passerby.core.errors import InputError
from passerby.core.threads import one_thread
from passerby.qsr.behaviours.rows import Rows, cluster_sums, dense
from passerby.qsr.behaviours.seeding import kmeans_plusplus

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
    if 2 * sample.nnz > np.prod(sample.shape):  # mostly full, as coordinates are
        sample = dense(sample)
    distances = euclidean_distances(sample, squared=True)
    distinct = len(np.unique((distances < 1e-12).argmax(axis=1)))
    most = min(distinct, len(distances) - 1)
    if most < 2:
        raise InputError(f"too little to cluster: {rows.shape[0]} tracks, of {distinct} different kinds")

    def seeds(given: Rows, k: int, random_state: np.random.RandomState) -> Floats:
        return dense(given[kmeans_plusplus(distances.__getitem__, len(distances), k, random_state)])

    with one_thread("openmp"):  # the fits are small, and on a busy machine their threads spin
        fits = {
            k: KMeans(k, init=seeds, n_init=_RESTARTS, random_state=seed).fit(sample)
            for k in sorted({min(k, most) for k in ks})
        }
    scores = {k: silhouette(distances, fit.labels_) if k > 1 else 0.0 for k, fit in fits.items()}
    best = max(scores, key=scores.__getitem__)
    if fewest and scores[best] >= _STRONG:
        best = min(k for k, score in scores.items() if score >= scores[best] - _NEARLY)
    start = np.zeros((best, rows.shape[1]))
    start[:, used] = fits[best].cluster_centers_
    final = KMeans(best, init=start, n_init=1).fit(rows)
    by_size = np.argsort(-np.bincount(final.labels_, minlength=best), kind="stable")
    return Clustering(np.maximum(final.cluster_centers_[by_size], 0.0), scores)


def silhouette(distances: Floats, labels: Ints) -> float:
    """The mean silhouette of two clusters or more. It is scikit-learn's, which goes through the rows one by one."""
    labels = np.unique(labels, return_inverse=True)[1]
    sizes, own = np.bincount(labels), (labels, np.arange(len(labels)))
    sums = cluster_sums(distances, labels, len(sizes))
    within = sums[own] / (sizes[labels] - 1).clip(1)
    sums[own] = np.inf
    between = (sums / sizes[:, None]).min(axis=0)
    return float(np.mean((sizes[labels] > 1) * (between - within) / np.maximum(between, within).clip(1e-300)))
