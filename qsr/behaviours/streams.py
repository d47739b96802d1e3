"""Streams: clusters that are only pieces or lanes of one straight flow, as in a one-way corridor."""

from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from passerby.core.arrays import Ints, Points, changes
from passerby.dynamics.flow import STEP, STRIDE, Samples

_BRANCH = np.radians(75)  # clusters that meet at a smaller angle may feed each other; at a larger one they cross
_PARALLEL = np.radians(15)  # from the mean direction, for a cluster to be part of a stream
_TOUCHING = 1.5  # m between samples of clusters that meet; about the width of a lane and the gap beside it
_SAMPLES = 300  # of each cluster, which bounds the time


def track_ends(samples: Samples) -> tuple[Points, Points]:
    """Where each track begins and ends. A sample lies at the end of the step that gave its velocity."""
    first = samples.take(changes(samples.track))
    return first.at - first.velocity * (STRIDE * STEP), samples.latest().at


def streams(samples: Samples, clusters: Ints, count: int) -> Ints:
    """Number the clusters so that those of one stream share a number.

    Clusters that meet form a group. It is a stream if they all go the same way, so that nobody has a choice of route.

    Args:
        samples: of the training tracks.
        clusters: the cluster of each track.
        count: the number of clusters, each of which has a track.
    """
    starts, ends = track_ends(samples)
    ways = np.zeros(count, np.complex128)
    np.add.at(ways, clusters, np.sign(ends - starts))
    floors = [samples.at[clusters[samples.track] == cluster, None].view(np.float64) for cluster in range(count)]
    trees = [KDTree(floor[:: len(floor) // _SAMPLES + 1]) for floor in floors]
    meet = np.zeros((count, count), dtype=bool)
    for a, b in combinations(range(count), 2):
        if abs(np.angle(ways[a] * np.conj(ways[b]))) < _BRANCH:
            meet[a, b] = trees[a].count_neighbors(trees[b], _TOUCHING) > 0
    groups, numbers = connected_components(meet, directed=False)[1], np.arange(count)
    for group in np.unique(groups):
        own = np.flatnonzero(groups == group)
        if (np.abs(np.angle(ways[own] * np.conj(ways[own].sum()))) < _PARALLEL).all():
            numbers[own] = own[0]
    return np.asarray(np.unique(numbers, return_inverse=True)[1])
