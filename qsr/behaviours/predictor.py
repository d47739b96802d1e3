"""What a fitted behaviour model says of a block of tracks. Batch and live calls both come here."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from passerby.core.arrays import Bools, Floats, Ints
from passerby.dynamics.flow import Flow, Samples, landmarks_ahead
from passerby.dynamics.novelty import RECENT_SAMPLES, Novelty
from passerby.qsr.behaviours.clusters import Clusters
from passerby.qsr.behaviours.descriptions import phrases
from passerby.qsr.graphlets.codes import Bags, Graphlet
from passerby.qsr.graphlets.encoder import Encoder
from passerby.tracks.paths import Tracks

UNCLASSIFIED = -1
_TIE_BREAK = 0.01  # the power of the prior; so small that it only decides between equal landmarks


class BehaviourPredictions(NamedTuple):
    """A row for each track. One that is too short to classify has the behaviour `UNCLASSIFIED`, and NaN."""

    behaviour: Ints
    distances: Floats  # to each behaviour's centre
    destination: Ints  # the number of a landmark
    probabilities: Floats  # of each landmark; NaN from a model without samples
    novelty: Floats


@dataclass(frozen=True, eq=False)
class BehaviourPredictor:
    """In the `published` method, or without `samples`, the clusters alone name the destination and the novelty.

    They cannot tell how often they are right, so probabilities always come from the chained samples.
    """

    encoder: Encoder
    clusters: Clusters
    limits: Floats  # see `spread_limits`
    samples: Samples | None = field(repr=False)
    published: bool

    @cached_property
    def flow(self) -> Flow | None:
        """Where people go next, which holds only in the building where it was learned."""
        return None if self.published else self._chain

    @cached_property
    def _chain(self) -> Flow | None:
        return None if self.samples is None else Flow(self.samples, self.encoder.points)

    @cached_property
    def novelty(self) -> Novelty | None:
        """How rare each way of walking is, in that building."""
        return None if self.samples is None or self.published else Novelty(self.samples)

    @cached_property
    def graphlets(self) -> list[Graphlet]:
        """The code book in words."""
        return self.encoder.decode(self.clusters.code_book.codes)

    def assign(self, bags: Bags, frames: Tracks, eligible: Bools) -> tuple[Ints, Floats]:
        """Each track's behaviour, and its distances to the centres. This costs far less than `predict`."""
        distances = self.clusters.distances(bags)
        classified = eligible & (np.bincount(bags.track, minlength=bags.tracks) > 0) & (frames.lengths > 1)
        return np.where(classified, distances.argmin(axis=1), UNCLASSIFIED), distances

    def predict(self, bags: Bags, frames: Tracks, eligible: Bools) -> BehaviourPredictions:
        """Predict the behaviour, destination and novelty of a block of tracks.

        Args:
            bags: the tracks' graphlets.
            frames: the tracks, resampled with `flow.STEP` and `flow.SMOOTHING`. The last few seconds are enough.
            eligible: which tracks moved far enough, and began in the model's region.

        Returns:
            A row for each track.
        """
        behaviour, distances = self.assign(bags, frames, eligible)
        classified = behaviour != UNCLASSIFIED
        destinations, novelty = np.full((bags.tracks, len(self.encoder.points)), np.nan), np.full(bags.tracks, np.nan)
        destination = np.zeros(bags.tracks, np.int64)
        if classified.any():
            samples = Samples.of(frames, RECENT_SAMPLES)
            samples, chosen = samples.take(classified[samples.track]), behaviour[classified]
            if self._chain:
                destinations[classified] = self._chain.probabilities(samples.latest())
            if self.novelty:
                chances = destinations[classified]
                novelty[classified] = self.novelty.score(samples)
            else:
                # Being ahead only decides between landmarks that the behaviour nears alike, as those of a type.
                chances = self._neared[chosen] * landmarks_ahead(samples.latest(), self.encoder.points) ** _TIE_BREAK
                chances /= chances.sum(axis=1, keepdims=True)
                novelty[classified] = (distances[classified].min(axis=1) - self.limits[0, chosen]) / self.limits[
                    1, chosen
                ]
            destination[classified] = self.encoder.likeliest(chances)
        return BehaviourPredictions(behaviour, distances, destination, destinations, novelty)

    @cached_property
    def _neared(self) -> Floats:
        words = [self.encoder.objects[word] for word in self.encoder.object_of]
        said = [phrases(centre, self.graphlets) for centre in self.clusters.means]
        return np.array([[strength["nears", word] + 1e-9 for word in words] for strength in said])
