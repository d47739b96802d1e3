"""Allen's interval algebra."""

from enum import StrEnum

import numpy as np

from passerby.core.arrays import Ints


class Allen(StrEnum):
    """The 13 relations, in an order that puts each one opposite its converse."""

    BEFORE = "before"
    MEETS = "meets"
    OVERLAPS = "overlaps"
    FINISHED_BY = "finished_by"
    CONTAINS = "contains"
    STARTS = "starts"
    EQUALS = "equals"
    STARTED_BY = "started_by"
    DURING = "during"
    FINISHES = "finishes"
    OVERLAPPED_BY = "overlapped_by"
    MET_BY = "met_by"
    AFTER = "after"

    @property
    def converse(self) -> "Allen":
        """The relation of b to a, where this is that of a to b."""
        return ORDER[-1 - ORDER.index(self)]


ORDER = tuple(Allen)


def allen(a: tuple[int, int], b: tuple[int, int]) -> Allen:
    """Relate two intervals of frames. Intervals in adjacent frames meet.

    Args:
        a: the first and the last frame of one interval.
        b: those of the other.

    Returns:
        The relation of a to b.
    """
    return ORDER[int(allen_codes(*np.array([*a, *b])))]


def allen_codes(a_first: Ints, a_last: Ints, b_first: Ints, b_last: Ints) -> Ints:
    """The same for many pairs, as positions in `ORDER`."""
    apart = [a_last + 1 < b_first, a_last < b_first, b_last + 1 < a_first, b_last < a_first]
    return np.select(apart, [0, 1, 12, 11], 6 + 3 * np.sign(a_first - b_first) + np.sign(a_last - b_last))
