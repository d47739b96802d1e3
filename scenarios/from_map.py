"""Turn a SLAM map into a scenario that runs as it is: walls, and proposed landmarks, people and a patrol."""

import re
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from passerby.core.arrays import Points
from passerby.core.errors import InputError
from passerby.core.files.output import PathLike
from passerby.scenarios.office_life import AMENITIES, landmark, office_scenario, rounded
from passerby.scenarios.placement import Space, cramped_placement, roomy_placement
from passerby.scenarios.schema import Scenario, Walking
from passerby.scenarios.tracing import outlines, read_floor
from passerby.tracks.world import as_landmarks, read_landmarks

_MAX_DESKS, _FLOOR_PER_DESK = 20, 12.0  # as many desks as the built-in office has; m² for each, chosen by hand
_MIN_AREA = 2.0  # m² that can be walked; less does not hold a robot, a desk and an exit
_SITES_PER_DESK = 3  # where not everything fits, the other sites are places to go to
_OFF_FLOOR = 1.0  # m; the simulator moves a landmark no further than this, to free floor
_MISSPELT = 0.86  # difflib's likeness; above that of `painter` to `printer`, and below that of `desks` to `desk`
_OFFICE_TYPES = ("desk", *AMENITIES)


def scenario_from_map(path: PathLike, *, landmarks: pd.DataFrame | PathLike | None = None) -> Scenario:
    """The scenario for a ROS map_server map, in the map's own frame.

    A cramped floor gets a smaller robot, and as many people and landmarks as fit.

    Args:
        path: The map's YAML file.
        landmarks: Your own, as a `name,type,x,y` table (m) or a file of them; by default none. Any type that office
            life needs and they lack is proposed, away from the thoroughfares. The proposals are for you to edit.

    Returns:
        Office life on that floor.
    """
    space = Space(read_floor(path))
    too_small = InputError(
        f"{path}: at {space.floor.resolution:g} m a pixel, a person {2 * Walking().radius:g} m wide can walk on only "
        f"{space.area:.1f} m² of the map, which is too little for a robot, a desk and an exit"
    )
    if space.area < _MIN_AREA:
        raise too_small
    marks = {} if landmarks is None else _own_landmarks(landmarks, space.points)
    given = {mark["type"] for mark in marks.values()}
    taken = np.array([complex(*mark["at"]) for mark in marks.values()], dtype=np.complex128)
    amenities = [kind for kind in AMENITIES if kind not in given]
    desks = 0 if "desk" in given else int(np.clip(space.area / _FLOOR_PER_DESK, 2, _MAX_DESKS))

    placement = roomy_placement(space, len(amenities) + desks, taken)
    if placement is None or len(placement.sites) < len(amenities) + bool(desks):
        placement = cramped_placement(space, len(amenities) + desks, taken)
        if placement is None or len(placement.sites) < ("exit" in amenities) + bool(desks):
            raise too_small
        fit = len(placement.sites)
        amenities = amenities[: fit - min(desks, max(fit // _SITES_PER_DESK, 1))]
        # Desks get the remotest sites, so that few have to squeeze past someone who is sitting.
        placement = placement._replace(sites=np.roll(placement.sites, len(amenities)))
    for number, at in enumerate(placement.sites):
        kind = amenities[number] if number < len(amenities) else "desk"
        name = f"desk_{number + 1 - len(amenities)}" if kind == "desk" else kind
        marks[f"proposed_{name}" if name in marks else name] = landmark(kind, rounded(at))
    world = {**outlines(space.floor), "landmarks": marks}
    return office_scenario(f"Office life on the map {Path(path).name}.", world, placement.patrol, **placement.robot)


def _own_landmarks(source: pd.DataFrame | PathLike, floor: Points) -> dict[str, dict[str, Any]]:
    table = as_landmarks(source) if isinstance(source, pd.DataFrame) else read_landmarks(source)
    marks = {}
    for name, kind, x, y in table.itertuples(index=False):
        if (away := np.abs(floor - complex(x, y)).min()) > _OFF_FLOOR:
            raise InputError(
                f"the landmark {name!r} at ({x:g}, {y:g}) is {away:.1f} m from any floor that people can reach; "
                "give positions in metres, in the map's frame"
            )
        marks[name] = landmark(_office_type(name, kind), [x, y])
    return marks


def _office_type(name: str, kind: str) -> str:
    """`Meeting Table`, and `desk_3` without a type, are of the office's types. Any other type stays as it is."""
    tidy = re.sub(r"[\W_]+", "_", kind.lower()).rstrip("_0123456789")
    if tidy in _OFFICE_TYPES:
        return tidy
    for ours in _OFFICE_TYPES:
        if sorted(tidy) == sorted(ours) or SequenceMatcher(None, tidy, ours).ratio() >= _MISSPELT:
            raise InputError(
                f"the landmark {name!r} has the type {kind!r}; did you mean {ours!r}? "
                "If it is something else, give it a type that differs more"
            )
    return kind
