"""Behaviours as clusters of histograms: finding them, and placing new tracks among them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import sparse

from passerby.core.arrays import Floats, Ints, changes
from passerby.dynamics.flow import Samples
from passerby.qsr.behaviours.merging import merged_centres, nearest_centres
from passerby.qsr.behaviours.streams import streams
from passerby.qsr.graphlets.codes import Bags, CodeBook
from passerby.qsr.graphlets.route_weights import WEIGHT_UNIT

# What a histogram holds: each count's share; the root of that, so that a few frequent graphlets do not drown the
# rest; or the bag's own route weights.
Scale = Literal["shares", "roots", "weights"]


@dataclass(frozen=True, eq=False)
class Clusters:
    """Cluster centres over a code book's columns. A behaviour has one centre, or several if it is a stream."""

    code_book: CodeBook
    centres: Floats
    scale: Scale
    behaviours: Ints  # of each centre, in rising order
    silhouettes: dict[int, float] = field(default_factory=dict)  # of each k that was tried

    @classmethod
    def of_counts(cls, bags: Bags, code_book: CodeBook, ks: Iterable[int], scale: Scale, seed: int) -> "Clusters":
        """Grow the code book by these bags, and cluster their histograms with the best of these k."""
        from passerby.qsr.behaviours.kmeans import cluster  # scikit-learn is slow to import, and routes need none

        code_book = code_book.grown(bags)
        centres, silhouettes = cluster(_histograms(code_book, bags, scale), ks, seed, fewest=scale == "roots")
        return cls(code_book, centres, scale, np.arange(len(centres)), silhouettes)

    @classmethod
    def of_routes(cls, bags: Bags, samples: Samples, code_book: CodeBook, k: int | None, seed: int) -> "Clusters":
        """The same for route weights. Without a `k`, the tracks decide. The largest behaviour comes first."""
        code_book = code_book.grown(bags)
        rows = _histograms(code_book, bags, "weights")
        centres = merged_centres(rows, k, seed)
        used, labels = np.unique(nearest_centres(rows, centres), return_inverse=True)
        groups = np.arange(len(used)) if k else streams(samples, labels, len(used))
        sizes, earliest = np.bincount(groups[labels]), np.unique(groups[labels], return_index=True)[1]
        behaviours = np.argsort(np.lexsort((earliest, -sizes)))[groups]
        order = np.argsort(behaviours, kind="stable")
        return cls(code_book, centres[used[order]], "weights", behaviours[order])

    @cached_property
    def means(self) -> Floats:
        """The mean centre of each behaviour."""
        return np.asarray(np.add.reduceat(self.centres, self._firsts) / np.bincount(self.behaviours)[:, None])

    def distances(self, bags: Bags) -> Floats:
        """From each track to each behaviour's nearest centre. Unknown graphlets add to every distance."""
        values, first = _values(bags, self.scale), np.flatnonzero(changes(bags.track))
        squares = np.zeros((bags.tracks, 1)) + self._squares
        if len(first):
            terms = values[:, None] * (values[:, None] - 2 * self._by_column[self.code_book.columns(bags.code)])
            squares[bags.track[first]] += np.add.reduceat(terms, first)
        return np.asarray(np.sqrt(np.maximum(np.minimum.reduceat(squares, self._firsts, axis=1), 0.0)))

    @cached_property
    def _firsts(self) -> Ints:
        return np.flatnonzero(changes(self.behaviours))

    @cached_property
    def _squares(self) -> Floats:
        return np.asarray((self.centres**2).sum(axis=1))

    @cached_property
    def _by_column(self) -> Floats:
        return np.vstack([self.centres.T, np.zeros(len(self.centres))])  # the last row is for column -1


def _histograms(code_book: CodeBook, bags: Bags, scale: Scale) -> sparse.csr_array:
    return code_book.histograms(bags._replace(times=_values(bags, scale)))


def _values(bags: Bags, scale: Scale) -> Floats:
    if scale == "weights":
        return np.asarray(bags.times * WEIGHT_UNIT)
    shares = bags.times / np.bincount(bags.track, bags.times)[bags.track]
    return np.asarray(np.sqrt(shares) if scale == "roots" else shares)


def spread_limits(distances: Floats, labels: Ints, count: int) -> Floats:
    """Rows of each cluster's mean distance to its centre, and the standard deviation of that."""
    sizes = np.bincount(labels, minlength=count).clip(1)
    mean = np.bincount(labels, distances, count) / sizes
    return np.array([mean, np.sqrt(np.bincount(labels, (distances - mean[labels]) ** 2, count) / sizes).clip(1e-6)])
