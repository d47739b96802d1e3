"""Behaviours as clusters of histograms: finding them, and placing new tracks among them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from passerby.core.arrays import Floats, Ints, changes
from passerby.qsr.behaviours.kmeans import cluster
from passerby.qsr.graphlets.codes import Bags, CodeBook


@dataclass(frozen=True, eq=False)
class Clusters:
    """Cluster centres over a code book's columns."""

    code_book: CodeBook
    centres: Floats
    rooted: bool  # shares are square-rooted, so that a few frequent graphlets do not drown the rest
    silhouettes: dict[int, float]  # of each k that was tried

    @classmethod
    def fit(cls, bags: Bags, code_book: CodeBook, ks: Iterable[int], *, rooted: bool, seed: int) -> "Clusters":
        """Grow the code book by these bags, and cluster their histograms."""
        code_book = code_book.grown(bags)
        centres, silhouettes = cluster(
            code_book.histograms(bags._replace(times=_shares(bags, rooted))), ks, seed, fewest=rooted
        )
        return cls(code_book, centres, rooted, silhouettes)

    def distances(self, bags: Bags) -> Floats:
        """From each track to each centre. Graphlets that are not in the code book add to every distance."""
        shares, first = _shares(bags, self.rooted), np.flatnonzero(changes(bags.track))
        squares = np.zeros((bags.tracks, 1)) + self._squares
        if len(first):
            terms = shares[:, None] * (shares[:, None] - 2 * self._by_column[self.code_book.columns(bags.code)])
            squares[bags.track[first]] += np.add.reduceat(terms, first)
        return np.asarray(np.sqrt(np.maximum(squares, 0.0)))

    @cached_property
    def _squares(self) -> Floats:
        return np.asarray((self.centres**2).sum(axis=1))

    @cached_property
    def _by_column(self) -> Floats:
        return np.vstack([self.centres.T, np.zeros(len(self.centres))])  # the last row is for column -1


def _shares(bags: Bags, rooted: bool) -> Floats:
    shares = bags.times / np.bincount(bags.track, bags.times)[bags.track]
    return np.asarray(np.sqrt(shares) if rooted else shares)


def spread_limits(distances: Floats, labels: Ints, count: int) -> Floats:
    """Rows of each cluster's mean distance to its centre, and the standard deviation of that."""
    sizes = np.bincount(labels, minlength=count).clip(1)
    mean = np.bincount(labels, distances, count) / sizes
    return np.array([mean, np.sqrt(np.bincount(labels, (distances - mean[labels]) ** 2, count) / sizes).clip(1e-6)])
