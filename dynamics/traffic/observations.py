"""What was seen and what was watched, by time slot and place. This is all that a traffic model keeps of its data."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import pandas as pd
from scipy import sparse

from passerby.core.arrays import Floats, Ints, owners, ranges
from passerby.dynamics.traffic.clock import SLOT, LocalClock

Kind = Literal["tracks", "count", "present"]


@dataclass(frozen=True, eq=False)
class Observations:
    """A place is a cell of a grid, or a region."""

    slots: Ints  # of each row, in rising order
    seen: sparse.csr_array  # [slot, place * directions + direction]: seconds of walkers or of presence, or a count
    watched: sparse.csr_array  # [slot, place]: seconds
    everywhere: Floats  # [slot]: more seconds, in which every place was watched
    metres: float = 0.0  # that the people who were seen walked

    @property
    def places(self) -> int:
        """The number of places."""
        return int(self.watched.shape[1])

    @property
    def directions(self) -> int:
        """The number of directions of travel, which is 1 for regions."""
        return int(self.seen.shape[1]) // self.places

    def seen_by_place(self) -> Floats:
        """[place, direction]: all that was seen."""
        return np.asarray(self.seen.sum(axis=0)).reshape(self.places, -1)

    def seen_by_group(self, groups: Ints) -> Floats:
        """[slot, group]: what was seen in each group of places."""
        members = groups.repeat(self.directions)
        return np.asarray((self.seen @ _membership(members, np.ones(len(members)))).toarray())

    def expected(self, rates: Floats, groups: Ints) -> Floats:
        """[slot, group]: what would have been seen in each group of places, at these rates for each second."""
        watched = (self.watched @ _membership(groups, rates)).toarray()
        return np.asarray(watched + np.outer(self.everywhere, np.bincount(groups, rates)))

    def exposure(self, weights: Floats | None = None, groups: Ints | None = None) -> Floats:
        """The seconds for which each place was watched, perhaps with `weights` by [slot, its group]."""
        if weights is None or groups is None:
            return np.asarray(self.watched.sum(axis=0) + self.everywhere.sum())
        return np.asarray(
            (self.watched.T @ weights)[np.arange(self.places), groups] + (self.everywhere @ weights)[groups]
        )

    def seconds(self) -> Floats:
        """[slot]: for how long anything was watched, judged by the place that was watched longest."""
        return np.asarray(self.watched.max(axis=1).toarray().ravel() + self.everywhere)

    def rows(self, rows: Ints) -> Self:
        """The observations of some of the slots."""
        return type(self)(self.slots[rows], self.seen[rows], self.watched[rows], self.everywhere[rows], self.metres)

    def without_exposure(self) -> Self:
        """The same, as if every place had been watched all through every slot."""
        return replace(self, watched=sparse.csr_array(self.watched.shape), everywhere=np.full(len(self.slots), SLOT))

    def renumbered(self, new: Ints, places: int) -> Self:
        """The same among more `places`, where `new` has the number of each present one."""
        columns = (new[:, None] * self.directions + np.arange(self.directions)).ravel()
        seen = self.seen @ _membership(columns, np.ones(len(columns)), places * self.directions)
        return replace(self, seen=seen, watched=self.watched @ _membership(new, np.ones(len(new)), places))

    def __add__(self, other: Self) -> Self:
        slots, rows = np.unique(np.append(self.slots, other.slots), return_inverse=True)
        merge = _membership(rows, np.ones(len(rows))).T.tocsr()
        return type(self)(
            slots,
            merge @ sparse.vstack([self.seen, other.seen], format="csr"),
            merge @ sparse.vstack([self.watched, other.watched], format="csr"),
            merge @ np.append(self.everywhere, other.everywhere),
            self.metres + other.metres,
        )


def _membership(groups: Ints, weights: Floats, count: int | None = None) -> sparse.csr_array:
    shape = (len(groups), count or groups.max() + 1)
    return sparse.csr_array((weights, groups, np.arange(len(groups) + 1)), shape=shape)


def in_slots(starts: Floats, ends: Floats) -> tuple[Ints, Floats, Floats]:
    """Periods cut at the edges of slots: for each piece, the number of its period, its start and its seconds."""
    first = (starts // SLOT).astype(np.int64)
    pieces = np.ceil(ends / SLOT).astype(np.int64) - first
    period, edge = owners(pieces), ranges(first, pieces) * SLOT
    begins = np.maximum(edge, starts[period])
    return period, begins, np.minimum(edge + SLOT, ends[period]) - begins


def from_counts(counts: pd.DataFrame, regions: list[str], clock: LocalClock) -> Observations:
    """The observations of a checked table of counts or presence. Rows of other regions are left out."""
    counts = counts[counts["region"].isin(regions)]
    t, seconds = counts["t"].to_numpy(), counts["seconds"].to_numpy()
    rate = counts["count"].to_numpy() / seconds if "count" in counts else counts["present"].to_numpy()
    period, begins, watched = in_slots(t, t + seconds)
    slots, row = np.unique(clock.slots(begins), return_inverse=True)
    at, shape = (row, pd.Index(regions).get_indexer(counts["region"])[period]), (len(slots), len(regions))
    seen = sparse.csr_array((rate[period] * watched, at), shape=shape)
    return Observations(slots, seen, sparse.csr_array((watched, at), shape=shape), np.zeros(len(slots)))
