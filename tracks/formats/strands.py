"""The trajectories that the STRANDS robots stored in MongoDB, the first paper's format, with any SOMA map."""

import math
import re
from array import array
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from passerby.core.errors import InputError, reading
from passerby.core.files.json_input import SUFFIXES, documents, opening
from passerby.tracks.dataset import Dataset
from passerby.tracks.formats import soma
from passerby.tracks.formats.mongo import fields_of, number, position, scalar
from passerby.tracks.formats.reader import Reader
from passerby.tracks.formats.recordings import files_in
from passerby.tracks.world import World, landmark_table

_OUR_FIELDS = re.compile(r'"(trajectory|roi_id|posearray|config|sequence_id)"\s*:')


def files(path: Path) -> list[Path]:
    """The `mongoexport` files of trajectories or of SOMA documents."""
    return [file for file in files_in(path, *SUFFIXES) if _OUR_FIELDS.search(opening(file))]


def read(path: Path) -> Dataset:
    """The tracks, with the chunks of each joined; the robot's poses; and the SOMA objects and regions."""
    ids, lengths, people, robot, others = [], [], array("d"), array("d"), []
    for file in files(path) if path.is_dir() else [path]:
        with reading(file.name if path.is_dir() else None):
            for line, document in documents(file):
                if "trajectory" not in document and "uuid" not in document:
                    others.append((line, document))
                    continue
                with fields_of("trajectory", line):
                    poses = [(_stamp(pose), *position(pose)) for pose in document["trajectory"]]
                    ids.append(str(scalar(document["uuid"])))
                    lengths.append(len(poses))
                    people.extend(value for pose in poses for value in pose)
                    if len(seen_from := document.get("robot") or []) == len(poses):  # it has no stamps of its own
                        for (t, _, _), pose in zip(poses, seen_from, strict=True):
                            robot.extend((t, *position(pose), _heading(pose)))
    landmarks, regions = soma.places(others)
    if not ids:
        raise InputError("no trajectories here; give a SOMA map with --landmarks, or in one folder with them")
    table = pd.DataFrame(np.reshape(people, (-1, 3)), columns=["t", "x", "y"])
    table.insert(0, "track", pd.array(ids, "str").repeat(lengths))
    world = World(landmarks=landmark_table(landmarks), regions=regions)
    return Dataset.from_table(table, world).with_robot(np.reshape(robot, (-1, 4)))


def _stamp(pose: Any) -> float:
    stamp = pose["header"]["stamp"]
    return number(stamp["secs"]) + number(stamp["nsecs"]) / 1e9


def _heading(pose: Any) -> float:
    x, y, z, w = (number(pose["orientation"].get(axis, 0.0)) for axis in "xyzw")
    return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)


READER = Reader("strands", files, read)
