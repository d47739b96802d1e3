"""Greedy k-means++ (Arthur and Vassilvitskii 2007), which chooses the rows that k-means starts from.

It draws the same rows as scikit-learn's. That one cannot use distances that are already known, and is slow to import.
"""

from collections.abc import Callable

import numpy as np

from passerby.core.arrays import Floats, Ints


def kmeans_plusplus(distances: Callable[[Ints], Floats], rows: int, k: int, random: np.random.RandomState) -> Ints:
    """Choose rows that lie far apart.

    Args:
        distances: gives the squared distances from each of some rows to all the rows.
        rows: the number of rows.
        k: how many to choose.
        random: the source of random numbers.

    Returns:
        The numbers of the chosen rows.
    """
    chosen, trials = np.empty(k, np.int64), 2 + int(np.log(k))
    chosen[0] = random.choice(rows, p=np.full(rows, 1 / rows))
    nearest = distances(chosen[:1])[0]
    for number in range(1, k):
        candidates = nearest.cumsum().searchsorted(random.uniform(size=trials) * nearest.sum()).clip(max=rows - 1)
        after = np.minimum(nearest, distances(candidates))
        best = after.sum(axis=1).argmin()
        chosen[number], nearest = candidates[best], after[best]
    return chosen
