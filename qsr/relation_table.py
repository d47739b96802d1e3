"""Raw relations, frame by frame, between everything that is present together."""

import math
from collections.abc import Iterable, Iterator
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from passerby.core.arrays import Ints, Points, offsets_of, points, ranges
from passerby.core.errors import InputError
from passerby.core.files.csv_output import inert
from passerby.core.files.output import PathLike, staged
from passerby.qsr.calculi.alignment import CommonFrames, SceneObjects
from passerby.qsr.calculi.base import UNDEFINED, Calculus, frames_of
from passerby.qsr.calculi.registry import as_calculus
from passerby.tracks.dataset import Dataset, as_paths
from passerby.tracks.paths import Encounters, Tracks, path_order
from passerby.tracks.tables.cleaning import BOX_COLUMNS
from passerby.tracks.world import as_landmarks, landmark_table

_ROWS = 1 << 17  # in one part of the table, about


def relations(
    paths: Tracks | Encounters | Dataset | pd.DataFrame,
    calculus: Calculus | str,
    *,
    landmarks: pd.DataFrame | None = None,
    tolerance: float = 0.0,
    box: float | None = None,
) -> Iterator[pd.DataFrame]:
    """Compute the unsmoothed relations, frame by frame, between everything that is present together.

    It has both orders of each pair of tracks present together, and of each track and landmark. For
    `Encounters` it has the human and the robot, and a column `encounter`. A calculus of one object leaves `b`
    empty, and one of three adds `c`. A relation of motion carries the time of the
    later frame. Boxes are the `width,length` of a dataset's or a table's tracks, or else squares of side `box`,
    or else points.

    Args:
        paths: tracks or encounters, a dataset, or a `track,t,x,y` table.
        calculus: a calculus, or the name of a built-in one.
        landmarks: a `name,type,x,y` table of fixed objects to relate the tracks to. By default there are none.
        tolerance: metres per step below which a movement or a gap counts as none. The default is 0.
        box: for a calculus of boxes, the side in metres of objects that have no size. By default they are points.

    Returns:
        The table `t,a,b,relation` in parts, which `pandas.concat` joins.
    """
    calculus = as_calculus(calculus)
    if not 0 <= tolerance < math.inf:
        raise InputError(f"the tolerance must be 0 or more metres per step, not {tolerance}")
    if not 0 <= (box or 0) < math.inf:
        raise InputError(f"the side of a box must be 0 or more metres, not {box}")
    if box is not None and not calculus.of_boxes:
        raise InputError(f"{calculus.name} relates points, so the side of a box does not apply to it")
    if isinstance(paths, Encounters):
        if landmarks is not None:
            raise InputError("encounters relate the human and the robot only; for landmarks, relate the tracks")
        scene, names, groups = _of_encounters(paths, calculus, box)
    else:
        scene, names, groups = _of_tracks(paths, calculus, landmarks, box)
    frames = _ROWS // math.factorial(calculus.objects)

    def parts() -> Iterator[pd.DataFrame]:
        common_frames = (part for members in groups for part in scene.common_frames(members, frames))
        nobody = np.zeros((calculus.objects, 0), dtype=np.int64)
        first = next(
            common_frames, CommonFrames(nobody, nobody[0], scene.t[:0], [scene.values[:, :0]] * calculus.objects)
        )
        yield _table(first, names, calculus, tolerance)
        yield from (_table(part, names, calculus, tolerance) for part in common_frames)

    return parts()


def write_relations(parts: Iterable[pd.DataFrame], out: PathLike, *, force: bool = False) -> int:
    """Write what `relations` gives as CSV.

    Names that a spreadsheet would take for a formula get a leading apostrophe. Relations are written as they are.

    Args:
        parts: the parts of the table.
        out: the file to write.
        force: whether to replace an existing file. The default is not to.

    Returns:
        The number of rows.
    """
    rows = 0
    with staged(out, force=force) as partial, partial.open("wb") as file:
        for number, part in enumerate(parts):
            columns, quoting = {"t": pa.array(part["t"])}, "none"  # Arrow quotes either all text or none
            for name, column in part.drop(columns="t").items():
                words = list(map(str, column.cat.categories.tolist()))
                words = words if name == "relation" else inert(pd.DataFrame({name: words}))[name].tolist()
                quoting = "needed" if set("".join(words)) & set(',"\r\n') else quoting
                codes = column.cat.codes.to_numpy()
                columns[name] = pa.array(words, pa.string()).take(pa.array(codes, mask=codes < 0))
            if number == 0:
                file.write(f"{','.join(part)}\n".encode())
            options = csv.WriteOptions(include_header=False, quoting_style=quoting, batch_size=1 << 13)
            csv.write_csv(pa.table(columns).select(list(part)), file, options)
            rows += len(part)
    return rows


Names = dict[str, NDArray[Any]]  # each object's "name", and its "encounter" if it has one


def _of_encounters(
    paths: Encounters, calculus: Calculus, box: float | None
) -> tuple[SceneObjects, Names, Iterable[Ints]]:
    if calculus.objects > 2:
        raise InputError(f"{calculus.name} relates three objects, but an encounter has two; relate the tracks")
    at = np.append(points(paths.xy[:, :2]), points(paths.xy[:, 2:]))
    values = np.array([at, _squares(len(at), box)] if calculus.of_boxes else [at])
    scene = SceneObjects(offsets_of(np.tile(paths.lengths, 2)), np.tile(paths.t, 2), values)
    names = {"name": np.array(["human", "robot"], object).repeat(len(paths)), "encounter": np.tile(paths.ids, 2)}
    pairs = np.arange(2 * len(paths)).reshape(2, -1)
    return scene, names, [pairs if calculus.objects == 2 else pairs.T.reshape(1, -1)]


def _of_tracks(
    data: Tracks | Dataset | pd.DataFrame, calculus: Calculus, landmarks: pd.DataFrame | None, box: float | None
) -> tuple[SceneObjects, Names, Iterable[Ints]]:
    tracks, fixed = as_paths(data, Tracks), landmark_table([]) if landmarks is None else as_landmarks(landmarks)
    values = [np.append(points(tracks.xy), points(fixed[["x", "y"]].to_numpy()))]
    if calculus.of_boxes:
        table = data.tracks if isinstance(data, Dataset) else data
        has_sizes = isinstance(table, pd.DataFrame) and table.columns.isin(BOX_COLUMNS).any()
        sizes = _sizes(table, box) if has_sizes else _squares(len(tracks.t), box)
        values.append(np.append(sizes, _squares(len(fixed), box)))
    scene = SceneObjects(tracks.offsets, tracks.t, np.array(values))
    names = np.append(tracks.ids.astype(object), fixed["name"].to_numpy(object))
    return scene, {"name": names}, scene.groups(calculus.objects)


def _squares(count: int, box: float | None) -> Points:
    return np.full(count, (box or 0.0) * (1 + 1j))


def _sizes(table: pd.DataFrame, box: float | None) -> Points:
    """In the order of the rows of `Tracks`; NaN where one is missing, unless there is a `box`."""
    if not set(BOX_COLUMNS) <= set(table):
        raise InputError("a box needs both the columns width and length, but the tracks have only one")
    sizes = table[list(BOX_COLUMNS)].astype(np.float64).fillna(np.nan if box is None else box).to_numpy()
    if (wrong := ((sizes < 0) | np.isinf(sizes)).any(axis=1)).any():
        track, t = (table[name].iloc[wrong.argmax()] for name in ("track", "t"))
        raise InputError(f"track {track} has a negative or infinite width or length at t = {t}")
    return points(sizes[path_order(pd.factorize(table["track"])[0], table["t"].to_numpy(np.float64))])


def _table(common_frames: CommonFrames, names: Names, calculus: Calculus, tolerance: float) -> pd.DataFrame:
    """Each group in each of its orders, and each of those through its frames."""
    members, lengths, t, values = common_frames
    before = [value[0] for value in values]
    if calculus.of_motion:
        starts, lengths = offsets_of(lengths)[:-1], np.maximum(lengths - 1, 0)
        now = ranges(starts + 1, lengths)
        t, values, before = t[now], [value.take(now, axis=1) for value in values], [at[now - 1] for at in before]
    orders = np.array(list(permutations(range(len(members)))))
    codes = np.empty((len(orders), len(t)), dtype=np.int32)
    for code, order in zip(codes, orders, strict=True):
        sizes = [values[i][1] if calculus.of_boxes else 0j for i in order]
        code[:] = calculus.codes(frames_of([values[i][0] for i in order], [before[i] for i in order], sizes, tolerance))
        if calculus.of_boxes:
            code[np.isnan(sum(sizes))] = UNDEFINED

    runs = lengths.repeat(len(orders))
    cells = ranges((offsets_of(lengths)[:-1, None] + len(t) * np.arange(len(orders))).ravel(), runs)
    present, places = np.unique(members.T[:, orders].reshape(-1, len(members)), return_inverse=True)

    def column(kind: str, place: int) -> pd.Categorical:
        word, words = pd.factorize(names[kind][present])
        return pd.Categorical.from_codes(word[places[:, place]], words).repeat(runs)

    table: dict[str, Any] = {"encounter": column("encounter", 0)} if "encounter" in names else {}
    table["t"] = np.tile(t, len(orders))[cells]
    table |= {"abc"[place]: column("name", place) for place in range(len(members))}
    table.setdefault("b", pd.Categorical.from_codes(np.full(len(cells), -1, np.int8), []))
    table["relation"] = pd.Categorical(calculus.all_labels).take(codes.ravel()[cells])
    return pd.DataFrame(table, copy=False)
