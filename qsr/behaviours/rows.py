"""Arithmetic on the rows that are clustered, which are dense if they have few columns and sparse otherwise."""

from typing import TypeAlias

import numpy as np
from scipy import sparse

from passerby.core.arrays import Floats, Ints

Rows: TypeAlias = Floats | sparse.csr_array


def dense(rows: Rows) -> Floats:
    """The same rows as a NumPy array."""
    return np.asarray(rows.toarray() if isinstance(rows, sparse.sparray) else rows)


def cluster_sums(rows: Rows, labels: Ints, clusters: int) -> Floats:
    """The sum of each cluster's rows."""
    count = len(labels)
    return dense(sparse.csc_array((np.ones(count), labels, np.arange(count + 1)), shape=(clusters, count)) @ rows)
