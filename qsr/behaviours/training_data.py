"""What a behaviour model keeps of its training tracks, so that it can learn on from them."""

from typing import Any, NamedTuple

import numpy as np

from passerby.core.arrays import Bools, offsets_of, owners
from passerby.core.files.models import StoredModel
from passerby.dynamics import flow
from passerby.dynamics.flow import Samples
from passerby.dynamics.forecasts.walks import Walks
from passerby.qsr.graphlets.codes import Bags
from passerby.qsr.graphlets.encoder import BLOCK, Encoder
from passerby.tracks.paths import Tracks


def encoder_and_flow_frames(encoder: Encoder, tracks: Tracks) -> tuple[Tracks, Tracks]:
    """The encoder's frames, and those that `flow` takes its samples from. By default they are the same object."""
    own = encoder.frames(tracks)
    shared = (encoder.encoding.step, encoder.encoding.smoothing) == (flow.STEP, flow.SMOOTHING)
    return own, own if shared else tracks.resample(flow.STEP, flow.SMOOTHING)


class TrainingData(NamedTuple):
    """Each track's graphlets and its samples. Every track has some of both. The forecaster learns from `walks`."""

    bags: Bags
    samples: Samples
    walks: Walks

    @classmethod
    def gather(cls, encoder: Encoder, tracks: Tracks, usable: Bools) -> tuple["TrainingData", Bools]:
        """Encode the usable tracks, and say which of all the tracks were kept: some do not last long enough."""
        parts, kept, done = [], usable.copy(), 0
        for block in tracks.blocks(BLOCK) if len(tracks) else [tracks]:
            chosen = kept[done : done + len(block)]
            done, block = done + len(block), block[chosen]
            own, frames = encoder_and_flow_frames(encoder, block)
            lasts = (own.lengths > 1) & (frames.lengths > 1)
            bags = encoder.bags(block[lasts], own[lasts])
            parts.append(cls(bags, Samples.of(frames[lasts]).moving(), Walks.of(block[lasts])))
            chosen[chosen.copy()] = lasts
        return cls.joined(parts), kept

    @classmethod
    def joined(cls, parts: list["TrainingData"]) -> "TrainingData":
        """The tracks of each part in turn."""
        starts = offsets_of(np.array([part.bags.tracks for part in parts]))
        shifted = [part.samples._replace(track=part.samples.track + n) for part, n in zip(parts, starts, strict=False)]
        samples = Samples(*(np.concatenate(column) for column in zip(*shifted, strict=True)))
        return cls(Bags.joined([part.bags for part in parts]), samples, Walks.joined([part.walks for part in parts]))

    def arrays(self) -> dict[str, Any]:
        """As a model file holds it."""
        return {
            "bag_sizes": np.bincount(self.bags.track),
            "bags": np.array([self.bags.code, self.bags.times]),
            "sample_counts": np.bincount(self.samples.track),
            "samples": np.array(self.samples[1:]),
            **self.walks.arrays(),
        }

    @classmethod
    def restored(cls, stored: StoredModel) -> "TrainingData":
        """The inverse of `arrays`."""
        sizes = stored.array("bag_sizes", int, -1)
        counts = stored.array("sample_counts", int, len(sizes))
        code, times = stored.array("bags", int, 2, sizes.sum())
        at, velocity, trend = stored.array("samples", complex, 3, counts.sum())
        samples = Samples(owners(counts), at, velocity, trend)
        return cls(Bags(owners(sizes), code, times, len(sizes)), samples, Walks.restored(stored, samples))
