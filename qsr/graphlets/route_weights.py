"""How strongly a track's episodes speak for each landmark as its origin, and as its destination."""

import numpy as np

from passerby.core.arrays import Floats

WEIGHT_UNIT = 1e-4  # bags hold whole numbers, so they hold weights in this unit

# These four were tuned by hand on training data. benchmarks/tuning/behaviours.py compares them with other values.
DECAY = 5.0  # m of distance from the track's end, over which a landmark's weight falls by a factor of e
DECAY_SHARE = 0.25  # of the landmarks' mean distance, which replaces `DECAY` in a place so wide that it is more
SHARPNESS = 2.0  # the power of the metres walked, so that a landmark that is only passed counts for little
NORM = 1.25  # the order of the norm; under 2, tracks that may lead anywhere lie together, near zero


def route_weights(metres: Floats, distances: Floats) -> Floats:
    """Weigh the landmarks of each track against each other.

    Args:
        metres: how far each track went towards each landmark, or away from it, as [..., landmark, track].
        distances: from the same landmarks to the track's last pose, or to its first, in metres.

    Returns:
        Weights of the same shape. Those of a track have a norm of 1, or are all 0.
    """
    decay = np.maximum(DECAY, DECAY_SHARE * distances.mean(axis=-2, keepdims=True))
    weights = metres**SHARPNESS * np.exp(-distances / decay)
    norms = (weights**NORM).sum(axis=-2, keepdims=True) ** (1 / NORM)
    return np.asarray(weights / norms.clip(1e-300))
