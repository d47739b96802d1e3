"""Find the encounters in a long recording, and name them where the truth is known."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from passerby.core.arrays import Floats, Points, changes
from passerby.core.errors import InputError
from passerby.tracks.dataset import Dataset, as_paths
from passerby.tracks.paths import MAX_GAP, Encounters, Tracks

WITHIN = 2.0  # m; the two must come this close
REACH = 5.0  # m; an encounter lasts while they are this close
_LONGEST, _SHORTEST = 10.0, 1.0  # s on either side of the closest approach, and s in all
_PARALLEL = 0.7  # the cosine beyond which two ways count as the same, or as opposite
_AROUND = 2.0  # s before and after the closest approach, at which true positions are compared; chosen by hand
_MOVED = 0.3  # m; someone who moves less during the approach counts as standing still


def kinds_by_heading(human_way: Any, robot_way: Any) -> NDArray[np.str_]:
    """Classify encounters by the angle between the two directions of travel.

    Args:
        human_way: the human's direction as x + iy, of any length; one number or an array.
        robot_way: the robot's direction, in the same form.

    Returns:
        "head_on", "overtaking" or "crossing" for each pair of directions.
    """
    alignment = np.cos(np.angle(human_way) - np.angle(robot_way))
    return np.select([alignment < -_PARALLEL, alignment > _PARALLEL], ["head_on", "overtaking"], "crossing")


def kind_of_pass(human: Points, robot: Points, human_way: complex, robot_way: complex) -> str:
    """Label one encounter, by `kinds_by_heading` and by who is ahead before and after it.

    Args:
        human: the human's positions as x + iy, in metres.
        robot: the robot's positions at the same times.
        human_way: the human's direction of travel; 0 for one who stands still.
        robot_way: the robot's direction of travel; 0 if it stands still.

    Returns:
        "head_on", "crossing", "human_overtakes", "robot_overtakes" or "other".
    """
    if not (human_way and robot_way):
        return "other"
    kind = kinds_by_heading(human_way, robot_way).item()
    before, after = ((robot - human)[[0, -1]] * np.conj(human_way)).real
    if kind == "crossing":
        return "crossing"
    if before > 0 > after:
        return "head_on" if kind == "head_on" else "human_overtakes"
    return "robot_overtakes" if before < 0 < after and kind == "overtaking" else "other"


def find_encounters(dataset: Dataset, *, source: str = "tracks", within: float = WITHIN) -> Dataset:
    """Cut out an encounter for each time that someone came near the robot.

    Args:
        dataset: data with the robot's poses. If it has the truth, the encounters are labelled from that.
        source: "tracks" (the default) for what the robot saw, or "truth" for the whole paths.
        within: how close the two must come, in metres. The default is 2.

    Returns:
        A copy with an `encounters` table, in which `group` is the person and `track` is the source track.

    Raises:
        InputError: if the robot's poses are missing, or nobody came near.
    """
    if "robot" not in dataset and "encounters" in dataset:
        raise InputError("these data already are encounters; give them as they are to `encounters fit` or `classify`")
    if "robot" not in dataset:
        raise InputError(
            "there are no encounters in these data, and no robot poses to find them with; "
            "`passerby import` takes those as --robot NAME or --robot-poses FILE"
        )
    robot = dataset.robot.sort_values("t")
    robot_t, robot_at = robot["t"].to_numpy(), (robot["x"] + 1j * robot["y"]).to_numpy()
    truth = dict(_paths(dataset.truth.rename(columns={"person": "track"}))) if "truth" in dataset else {}
    person_of = dataset.labels.set_index("track")["person"] if "labels" in dataset and source == "tracks" else None
    if source not in ("tracks", "truth") or source not in dataset:
        raise InputError(f"cannot find encounters in {source!r}: it must be tracks, or truth if the data have that")
    found: list[pd.DataFrame] = []
    for name, (t, human) in truth.items() if source == "truth" else _paths(dataset.tracks):
        other = _at(t, robot_t, robot_at)
        for rows, closest in close_passes(t, np.abs(human - other), within):
            person = name if person_of is None else person_of.get(name)
            details = {"group": person, "track": name}
            if truth:
                known = pd.notna(person) and person in truth
                details["label"] = _true_kind(truth[person], (robot_t, robot_at), t[closest]) if known else "other"
            found.append(encounter_table(len(found), t[rows], human[rows], other[rows], **details))
    if not found:
        raise InputError(f"no encounters: nobody came within {within:g} m of the robot for {_SHORTEST:g} s")
    table = pd.concat(found, ignore_index=True).infer_objects()
    return replace(
        dataset, tables={**dataset.tables, "encounters": table.drop(columns=["track"] * (source == "truth"))}
    )


def with_encounters(dataset: Dataset) -> Dataset:
    """The dataset itself if it has encounters, and otherwise the result of `find_encounters`."""
    return dataset if "encounters" in dataset else find_encounters(dataset)


def passes_between_people(dataset: Dataset) -> Encounters:
    """Encounters between the tracks themselves, for data without a robot: the later one stands in for it."""
    found: list[pd.DataFrame] = []
    present: list[tuple[Floats, Points]] = []
    for _, (t, path) in sorted(_paths(dataset.tracks), key=lambda item: item[1][0][0]):
        present = [(own_t, own) for own_t, own in present if own_t[-1] > t[0]]
        for own_t, own in present:
            other = _at(own_t, t, path)
            for rows, _ in close_passes(own_t, np.abs(own - other), WITHIN):
                found.append(encounter_table(len(found), own_t[rows], own[rows], other[rows]))
        present.append((t, path))
    if not found:
        raise InputError(f"no encounters: no two tracks came within {WITHIN:g} m of each other")
    return Encounters.from_table(pd.concat(found))


def close_passes(t: Floats, distance: Floats, within: float) -> Iterator[tuple[slice, int]]:
    """The rows of each stretch in reach that comes `within`, and the row of its closest approach."""
    if not (distance <= within).any():
        return
    starts = np.flatnonzero(changes(distance <= REACH) | (np.diff(t, prepend=t[0]) > MAX_GAP))
    for start, stop in zip(starts, [*starts[1:], len(t)], strict=True):
        closest = start + int(distance[start:stop].argmin())
        first, end = t.searchsorted([t[closest] - _LONGEST, t[closest] + _LONGEST]).clip(start, stop)
        if distance[closest] <= within and t[end - 1] - t[first] >= _SHORTEST:
            yield slice(first, end), int(closest)


def encounter_table(number: int, t: Floats, human: Points, robot: Points, **details: Any) -> pd.DataFrame:
    """The rows of one encounter."""
    columns = [number, t, human.real, human.imag, robot.real, robot.imag]
    return pd.DataFrame(dict(zip(Encounters.columns(), columns, strict=True)) | details)


def _at(when: Floats, t: Floats, path: Points) -> Points:
    """The path at these rising times, and far away beyond its ends. Only the rows around them are looked at."""
    rows = slice(max(t.searchsorted(when[0]) - 1, 0), t.searchsorted(when[-1]) + 1)
    return np.asarray(np.interp(when, t[rows], path[rows], left=1e9, right=1e9))


def _paths(table: pd.DataFrame) -> Iterator[tuple[Any, tuple[Floats, Points]]]:
    tracks = as_paths(table, Tracks)
    for track in tracks[tracks.chronological()]:
        yield track.ids[0], (track.t, track.xy[:, 0] + 1j * track.xy[:, 1])


def _true_kind(human: tuple[Floats, Points], robot: tuple[Floats, Points], when: float) -> str:
    """Label an encounter from where both really were before, at and after the closest approach."""
    paths = [
        _at(np.clip(when + _AROUND * np.array([-1.0, 0.0, 1.0]), one[0][0], one[0][-1]), *one) for one in (human, robot)
    ]
    ways = [(path[1] - path[0]) * (abs(path[1] - path[0]) >= _MOVED) for path in paths]
    return kind_of_pass(paths[0], paths[1], *ways)
