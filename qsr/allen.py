"""Allen's interval algebra."""

from enum import StrEnum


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
        return _ORDER[-1 - _ORDER.index(self)]


_ORDER = tuple(Allen)


def allen(a: tuple[int, int], b: tuple[int, int]) -> Allen:
    """The relation of two intervals of frames, each (first, last). Those in adjacent frames meet."""
    (a_first, a_last), (b_first, b_last) = a, b
    if a_last < b_first:
        return Allen.MEETS if a_last + 1 == b_first else Allen.BEFORE
    if b_last < a_first:
        return allen(b, a).converse
    return _ORDER[6 + 3 * _compare(a_first, b_first) + _compare(a_last, b_last)]


def _compare(a: int, b: int) -> int:
    return int(a > b) - int(a < b)
