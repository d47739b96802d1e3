"""What a policy meant to do, decision by decision, as a table of a recorded episode."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from passerby.core.arrays import Floats
from passerby.experiments.policies.protocol import Intention
from passerby.tracks import InputError
from passerby.tracks.dataset import TABLES

_MOST_FORECASTS = 60  # of one decision; the likeliest are kept, since more cannot be told apart on a map
_MOST_POINTS = 30  # of one path, evenly spread; enough for a curve of a few metres
_ROUNDING = 1e-6  # by which a probability may pass 1


class IntentionLog:
    """Asks a policy for its `intention` after each of its decisions, if it has that method."""

    def __init__(self) -> None:
        self._rows = [np.zeros((0, len(TABLES["episode_intentions"])))]

    def ask(self, policy: Any, decision: int) -> None:
        """Raises whatever the policy does, or InputError if it answers with something else than an `Intention`."""
        if not callable(getattr(policy, "intention", None)):
            return
        with _unchanged_generators():
            path, forecasts, probabilities = _checked(policy.intention())
        likeliest = np.argsort(-probabilities, kind="stable")[:_MOST_FORECASTS]
        lines = [(path, np.nan), *zip(forecasts[likeliest], probabilities[likeliest], strict=True)]
        for number, (line, probability) in enumerate(lines):
            kept = line[np.linspace(0, len(line) - 1, min(len(line), _MOST_POINTS)).round().astype(int)]
            self._rows.append(np.c_[np.tile([decision, number, probability], (len(kept), 1)), kept])

    def table(self, times: Floats) -> pd.DataFrame:
        """The table `episode_intentions`, given the time of each decision. `path` 0 is the robot's own."""
        table = pd.DataFrame(np.concatenate(self._rows), columns=TABLES["episode_intentions"]).astype({"path": int})
        return table.assign(t=times[table["t"].to_numpy(int)])


def _checked(answer: Any) -> Intention:
    try:
        path, forecasts, probabilities = (np.asarray(part, np.float64) for part in answer)
    except (TypeError, ValueError):
        raise InputError("it must return three arrays of numbers: path, forecasts and probabilities") from None
    path, forecasts = path if path.size else np.zeros((0, 2)), forecasts if forecasts.size else np.zeros((0, 0, 2))
    probabilities = probabilities if forecasts.size else np.zeros(0)
    if path.shape[1:] != (2,):
        raise InputError(f"its path must have the shape (moments, 2), not {path.shape}")
    if forecasts.shape[2:] != (2,):
        raise InputError(f"its forecasts must have the shape (paths, moments, 2), not {forecasts.shape}")
    if probabilities.shape != forecasts.shape[:1] or not (abs(probabilities - 0.5) <= 0.5 + _ROUNDING).all():
        raise InputError("it must give one probability from 0 to 1 for each forecast")
    if not (np.isfinite(path).all() and np.isfinite(forecasts).all()):
        raise InputError("its points must be finite")
    return Intention(path, forecasts, probabilities)


@contextmanager
def _unchanged_generators() -> Iterator[None]:
    """A scored episode never asks, so a draw from the global generators must not change the decisions that follow."""
    states = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002
