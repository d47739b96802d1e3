"""The parts of a traffic model as plain data, for its file."""

from typing import Any

import numpy as np
from scipy import sparse

from passerby.core.errors import InputError
from passerby.core.files.models import StoredModel
from passerby.dynamics.traffic.observations import Observations


def observation_arrays(observations: Observations) -> dict[str, Any]:
    """The arrays from which `stored_observations` makes them again."""
    arrays = {"slots": observations.slots, "everywhere": observations.everywhere, "metres": observations.metres}
    for name, table in (("seen", observations.seen), ("watched", observations.watched)):
        arrays |= {name: table.data, f"{name} places": table.indices.astype(np.int32), f"{name} rows": table.indptr}
    return arrays


def stored_observations(stored: StoredModel, places: int, directions: int) -> Observations:
    """The observations in a model file."""
    slots = stored.array("slots", np.int64, -1)

    def table(name: str, columns: int) -> sparse.csr_array:
        indices = stored.array(f"{name} places", np.int32, -1), stored.array(f"{name} rows", np.int32, len(slots) + 1)
        found = sparse.csr_array((stored_amounts(stored, name, -1), *indices), shape=(len(slots), columns))
        found.check_format()
        return found

    everywhere, metres = stored_amounts(stored, "everywhere", len(slots)), float(stored_amounts(stored, "metres"))
    return Observations(slots, table("seen", places * directions), table("watched", places), everywhere, metres)


def stored_amounts(stored: StoredModel, key: str, *shape: int) -> Any:
    """An array of numbers that cannot be negative."""
    if ((array := stored.array(key, np.float64, *shape)) < 0).any():
        raise InputError(f"the model is damaged: its {key} are negative")
    return array
