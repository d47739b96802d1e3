"""Graphlets as integers, and the code book that turns bags of them into histograms.

A graphlet is one object and up to three consecutive episodes. Its Allen relations follow from that
(meets, meets, before), so the object and the episodes' states are the digits of one number.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from passerby.qsr.episodes import Episodes
from passerby.tracks.arrays import Ints

MAX_EPISODES = 3


class Graphlet(NamedTuple):
    """A graphlet in words: the object, and each episode's relations in order of time."""

    object: str
    episodes: tuple[tuple[str, ...], ...]


class Bags(NamedTuple):
    """Every graphlet of some tracks: whose it is, and its code."""

    track: Ints
    code: Ints
    tracks: int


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


def graphlet_parts(codes: Ints, states: int) -> tuple[Ints, Ints]:
    """Each code's object, and a row of its episodes' states that is padded with -1."""
    places = (states + 1) ** np.arange(MAX_EPISODES, -1, -1)
    return codes // places[0], codes[:, None] // places[1:] % (states + 1) - 1


class CodeBook:
    """The graphlets seen so far. Each keeps its column as the book grows."""

    def __init__(self, codes: Ints | None = None) -> None:
        self._index = pd.Index([] if codes is None else codes, dtype=np.int64)

    def __len__(self) -> int:
        return len(self._index)

    @property
    def codes(self) -> Ints:
        """The graphlet of each column."""
        return np.asarray(self._index)

    def grown(self, bags: Bags) -> "CodeBook":
        """This book, followed by the graphlets that are new to it."""
        return CodeBook(np.concatenate([self.codes, np.setdiff1d(pd.unique(bags.code), self.codes)]))

    def histograms(self, bags: Bags) -> sparse.csr_array:
        """A row of counts for each track. Graphlets that are not in the book are left out."""
        column = self._index.get_indexer(bags.code)
        known = column >= 0
        cells = (bags.track[known].astype(np.int32), column[known].astype(np.int32))
        return sparse.csr_array((np.ones(len(cells[0])), cells), shape=(bags.tracks, len(self)))
