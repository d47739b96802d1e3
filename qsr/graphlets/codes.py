"""Graphlets as integers, and the code book that turns bags of them into histograms.

The paper's graphlet is one object and up to three consecutive episodes. Its Allen relations follow from
that (meets, meets, before), so the object and the episodes' states are the digits of one number. A joint
graphlet is two objects, one episode with each, and the Allen relation of those; its number is negative.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from passerby.core.arrays import Ints, changes, offsets_of, owners, ranges
from passerby.qsr.calculi.allen import ORDER, Allen, allen_codes
from passerby.qsr.graphlets.episodes import Episodes

MAX_EPISODES = 3
MAX_OBJECTS = 10_000
MAX_STATES = 50_000  # with both, every code fits in 63 bits


class Graphlet(NamedTuple):
    """A graphlet in words.

    Attributes:
        object: the landmark's name or type.
        episodes: the relations of each episode, in order of time.
        joined: for a graphlet over two objects, the Allen relation to the other part, and that part.
    """

    object: str
    episodes: tuple[tuple[str, ...], ...]
    joined: "tuple[Allen, Graphlet] | None" = None  # how that episode relates to one with a second object


class Bags(NamedTuple):
    """How often each of some tracks has each graphlet, in order of track."""

    track: Ints
    code: Ints
    times: NDArray[Any]
    tracks: int

    @classmethod
    def of(cls, track: Ints, code: Ints, tracks: int) -> "Bags":
        """Count graphlets that are listed once for each time they occur."""
        order = np.argsort(code)
        order = order[np.argsort(track[order].astype(np.min_scalar_type(tracks)), kind="stable")]
        first = np.flatnonzero(changes(track[order], code[order]))
        return cls(
            track[order[first]], code[order[first]], np.append(first[1:], len(code))[: len(first)] - first, tracks
        )

    def blocks(self, tracks: int) -> Iterator["Bags"]:
        """The bags of this many tracks at a time."""
        for start in range(0, self.tracks, tracks):
            rows = slice(*self.track.searchsorted([start, start + tracks]))
            yield Bags(self.track[rows] - start, self.code[rows], self.times[rows], min(tracks, self.tracks - start))

    @classmethod
    def joined(cls, parts: list["Bags"]) -> "Bags":
        """The tracks of each part in turn."""
        starts, none = offsets_of(np.array([part.tracks for part in parts], dtype=np.int64)), np.zeros(0, np.int64)
        track = np.concatenate([none, *(part.track + start for part, start in zip(parts, starts, strict=False))])
        code, times = (np.concatenate([none, *(getattr(part, name) for part in parts)]) for name in ("code", "times"))
        return cls(track, code, times, int(starts[-1]))


def graphlet_codes(episodes: Episodes, objects: Ints, states: int) -> tuple[Ints, Ints]:
    """Each graphlet's sequence and code, where sequence `i` relates a track to `objects[i]`."""
    sequence, digit = episodes.sequence, episodes.state + 1  # a digit of 0 is no episode
    code = objects[sequence]
    sequences, codes = [], []
    for extra in range(MAX_EPISODES):
        later = digit[extra:]
        code = code[: len(later)] * (states + 1) + later
        unbroken = sequence[: len(later)] == sequence[extra:]
        sequences.append(sequence[extra:][unbroken])
        codes.append(code[unbroken] * (states + 1) ** (MAX_EPISODES - 1 - extra))
    return np.concatenate(sequences), np.concatenate(codes)


def episode_codes(objects: Ints, state: Ints, states: int) -> Ints:
    """The codes of graphlets that have one episode."""
    return np.asarray((objects * (states + 1) + state + 1) * (states + 1) ** (MAX_EPISODES - 1))


def graphlet_parts(code: int, states: int) -> tuple[int, list[int]]:
    """A code's object, and its episodes' states."""
    digits = [code // (states + 1) ** place % (states + 1) for place in reversed(range(MAX_EPISODES))]
    return code // (states + 1) ** MAX_EPISODES, [digit - 1 for digit in digits if digit]


def joint_codes(episodes: Episodes, objects: Ints, states: int, tracks: int) -> tuple[Ints, Ints]:
    """The same for each two episodes with different objects that leave no frame between them.

    Sequence `i` must belong to track `i % tracks`.
    """
    rank, track = np.divmod(episodes.sequence, max(tracks, 1))
    origin = track * (episodes.last.max(initial=0) + 3)  # one line of frames, with the tracks well apart
    first, last, word = (
        origin + episodes.first,
        origin + episodes.last,
        objects[episodes.sequence] * states + episodes.state,
    )
    pairs = [np.zeros((2, 0), dtype=np.int64)]
    for mine, theirs in combinations([np.flatnonzero(rank == r) for r in np.unique(rank)], 2):
        start = np.searchsorted(last[theirs], first[mine] - 1)
        counts = np.searchsorted(first[theirs], last[mine] + 1, "right") - start
        pairs.append(np.stack([mine[owners(counts)], theirs[ranges(start, counts)]]))
    a, b = np.concatenate(pairs, axis=1)
    relation = allen_codes(first[a], last[a], first[b], last[b])
    converse = len(ORDER) - 1 - relation
    swap = (word[b] < word[a]) | ((word[b] == word[a]) & (converse < relation))  # one spelling for each
    a, b, relation = np.where(swap, b, a), np.where(swap, a, b), np.where(swap, converse, relation)
    return episodes.sequence[a], -1 - ((word[a] * MAX_OBJECTS * states + word[b]) * len(ORDER) + relation)


def joint_parts(code: int, states: int) -> tuple[tuple[int, int], Allen, tuple[int, int]]:
    """A joint code's first object and state, its relation, and its second object and state."""
    words, relation = divmod(-1 - code, len(ORDER))
    a, b = divmod(words, MAX_OBJECTS * states)
    return divmod(a, states), ORDER[relation], divmod(b, states)


class CodeBook:
    """The graphlets seen so far, as `codes`. Each keeps its column as the book grows.

    Args:
        codes: the code of each graphlet, in the order of the columns. By default the book is empty.
    """

    def __init__(self, codes: Ints | None = None) -> None:
        self.codes = np.zeros(0, np.int64) if codes is None else codes
        order = np.argsort(self.codes)
        self._columns, self._sorted = np.append(order, -1), np.append(self.codes[order], np.iinfo(np.int64).max)

    def __len__(self) -> int:
        return len(self.codes)

    def grown(self, bags: Bags) -> "CodeBook":
        """Add graphlets to a copy of this book.

        Args:
            bags: the graphlets of some tracks.

        Returns:
            A book with these columns, followed by the graphlets that are new.
        """
        return CodeBook(np.concatenate([self.codes, np.setdiff1d(bags.code, self.codes)]))

    def columns(self, codes: Ints) -> Ints:
        """Look up graphlets.

        Args:
            codes: their codes.

        Returns:
            Each graphlet's column, or -1 if it is not in the book.
        """
        place = self._sorted.searchsorted(codes)
        return np.where(self._sorted[place] == codes, self._columns[place], -1)

    def histograms(self, bags: Bags) -> sparse.csr_array:
        """Count graphlets by column. Those that are not in the book are left out.

        Args:
            bags: the graphlets of some tracks.

        Returns:
            A sparse row of counts for each track.
        """
        column = self.columns(bags.code)
        known = column >= 0
        starts = offsets_of(np.bincount(bags.track[known], minlength=bags.tracks))
        cells = bags.times[known].astype(np.float64), column[known].astype(np.int32), starts.astype(np.int32)
        return sparse.csr_array(cells, shape=(bags.tracks, len(self))).sorted_indices()
