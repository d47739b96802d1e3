"""k-means whose k follows the data: begin with many clusters, and merge them while that costs little.

Each merge is Ward's, and k-means runs again after it. The result is then improved as in breathing k-means (Fritzke
2020): centres are added, and merged away again. This finds nearly the same clusters from any seed.
"""

import numpy as np
from scipy import sparse

from passerby.core.arrays import Floats, Ints
from passerby.qsr.behaviours.rows import Rows, cluster_sums, dense
from passerby.qsr.behaviours.seeding import kmeans_plusplus

# Both are mean squared distances between route weights. They were tuned by hand on training data, and
# benchmarks/tuning/behaviours.py compares them with other values.
MERGE_COST = 0.006  # a merge that adds more than this to the tracks' mean would join two common routes
SPREAD = 0.3  # the most that the mean may become; it is this that gives a larger building more clusters

_FIRST_CLUSTERS = 80  # at the start; doubled until there are many more than will remain
_BREATHS, _ADDED = 3, 20  # times that centres are added, and how many; seeds agree better, and the time grows
_DIGITS = 10  # of a squared distance; the rest is rounding error
_LEAST_TRACKS = 5  # in a cluster, when k follows the data; fewer are not yet a habit
_SEARCH_ROWS = 12_000  # evenly spaced tracks on which clusters are merged, which bounds the time
_DENSE_COLUMNS = 256  # up to here, dense arithmetic is the faster
_ROUNDS, _LAST_ROUNDS = 4, 50  # of k-means after each merge, and at the end


def merged_centres(weights: sparse.csr_array, k: int | None, seed: int) -> Floats:
    """Cluster the rows into `k` clusters, or as many as differ if that is fewer. With None, the rows decide."""
    rows: Rows = weights.toarray() if weights.shape[1] <= _DENSE_COLUMNS else weights
    sample = rows[:: rows.shape[0] // _SEARCH_ROWS + 1]
    first, random = max(_FIRST_CLUSTERS, 2 * (k or 0)), np.random.RandomState(seed)
    while True:
        centres = _merge(sample, _spread_rows(sample, first, random), k)
        if 2 * len(centres) <= first:
            break
        first *= 2
    for _ in range(_BREATHS):
        other = _merge(sample, np.vstack([centres, _spread_rows(sample, _ADDED, random)]), k)
        centres = min(centres, other, key=lambda found: _loss(sample, found, 0.0 if k else MERGE_COST))
    return _k_means(rows, centres, _LAST_ROUNDS)[0]


def nearest_centres(rows: Rows, centres: Floats) -> Ints:
    """Each row's cluster. Rounding makes equal centres tie, so that only the first of them is used."""
    distances = rows @ (-2 * centres.T)  # squared, and less the row's own square
    distances += (centres**2).sum(axis=1)
    distances *= 10**_DIGITS
    return np.asarray(np.rint(distances, out=distances).argmin(axis=1))


def _spread_rows(rows: Rows, count: int, random: np.random.RandomState) -> Floats:
    squares = (rows * rows).sum(axis=1)

    def distances(some: Ints) -> Floats:
        return np.asarray(np.maximum(squares[some, None] - 2 * dense(rows[some] @ rows.T) + squares, 0.0))

    return dense(rows[kmeans_plusplus(distances, len(squares), min(count, len(squares)), random)])


def _loss(rows: Rows, centres: Floats, price: float) -> float:
    """The mean squared distance to the centres after k-means, less a constant, plus a price for each centre."""
    centres, sizes = _k_means(rows, centres, _LAST_ROUNDS)
    return round(float(price * len(centres) - sizes @ (centres**2).sum(axis=1) / rows.shape[0]), _DIGITS)


def _merge(rows: Rows, centres: Floats, k: int | None) -> Floats:
    count, squares = rows.shape[0], (rows * rows).sum()
    while True:
        centres, sizes = _k_means(rows, centres, _ROUNDS)
        if len(centres) <= (k or 1):
            return centres
        norms = (centres**2).sum(axis=1)
        costs = (norms[:, None] + norms - 2 * centres @ centres.T) / (1 / sizes[:, None] + 1 / sizes) / count
        np.fill_diagonal(costs, np.inf)
        cost, spread = costs.min(), (squares - sizes @ norms) / count
        if k is None and (cost > MERGE_COST or spread + cost > SPREAD):
            if sizes.min() >= min(_LEAST_TRACKS, count // 3):
                return centres
            costs[sizes > sizes.min()] = np.inf
        pair = list(np.unravel_index(costs.argmin(), costs.shape))
        centres[pair[0]] = np.average(centres[pair], axis=0, weights=sizes[pair])
        centres = np.delete(centres, pair[1], axis=0)


def _k_means(rows: Rows, centres: Floats, rounds: int) -> tuple[Floats, Ints]:
    """Lloyd's rounds, which drop empty clusters. scikit-learn's cost more to set up than these take."""
    labels = sizes = np.zeros(0, np.int64)
    for _ in range(rounds):
        if np.array_equal(labels, labels := nearest_centres(rows, centres)):
            break
        sizes = np.bincount(labels, minlength=len(centres))
        sums, sizes = cluster_sums(rows, labels, len(centres))[sizes > 0], sizes[sizes > 0]
        centres = sums / sizes[:, None]
    return centres, sizes
