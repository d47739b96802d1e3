"""An observation as one row of numbers, for learners that take no dict."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray


def flat_observation(observation: Mapping[str, Any]) -> NDArray[np.float32]:
    """Join the arrays of an observation, in the alphabetical order of their keys.

    `tracks` is left out, since an id is only a name, and grows without limit.

    Args:
        observation: That of a single or of a vector environment, with the keys of any wrappers.

    Returns:
        One row of float32 numbers, or a row for each environment.
    """
    environments = np.shape(observation["robot"])[:-1]
    parts = [np.reshape(observation[key], (*environments, -1)) for key in sorted(observation) if key != "tracks"]
    return np.concatenate(parts, axis=-1, dtype=np.float32)
