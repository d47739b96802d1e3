"""NavWareSet (Brayan et al.): a CSV for each encounter, in a folder for each scene."""

import re
from pathlib import Path

import pandas as pd

from passerby.core.errors import InputError, reading
from passerby.tracks.dataset import Dataset
from passerby.tracks.formats.reader import Reader
from passerby.tracks.tables.columns import require_columns

LABELS = {
    "frontal_approach": "head_on",
    "pedestrian_obstruction": "robot_overtakes",
    "blind_corner": "blind_corner",
    "perpendicular_crossing": "crossing",
    "circular_crossing": "circular_crossing",
}
# The scenes of each run, in the order of LABELS, with the robot and its manner (the authors' notebook).
_RUNS = [
    ((1, 2, 3, 5, 6), "HSR", "compliant"),
    ((8, 9, 10, 12, 13), "HSR", "non_compliant"),
    ((15, 16, 17, 19, 20), "Jackal", "compliant"),
    ((21, 22, 23, 25, 26), "Jackal", "non_compliant"),
    ((27, 28, 29, 31, 32), "HSR", "compliant"),
    ((34, 35, 36, 38, 39), "HSR", "non_compliant"),
    ((41, 42, 43, 45, 46), "Jackal", "compliant"),
    ((47, None, 49, 51, 52), "Jackal", "non_compliant"),
]
_SCENES = {scene: (kind, *run) for five, *run in _RUNS for scene, kind in zip(five, LABELS, strict=True)}
_NAME = re.compile(r"track_scene(\d+)_.*\.csv")


def files(path: Path) -> list[Path]:
    """The files named as the source's are, up to two levels down."""
    found = [file for depth in range(3) for file in path.glob("*/" * depth + "*.csv")] if path.is_dir() else [path]
    return sorted(file for file in found if _NAME.fullmatch(file.name))


def read(path: Path) -> Dataset:
    """Every encounter, grouped by scene. A circular crossing gives one for each of its five people."""
    parts = [part for file in files(path) for part in _read_file(file)]
    if not parts:
        raise InputError("no encounters: there is no file named like track_scene1_col1_from_....csv")
    return Dataset.from_table(pd.concat(parts, ignore_index=True))


def scenes() -> pd.DataFrame:
    """What each scene is: `scene,scenario,robot,behaviour`."""
    rows = [(scene, *facts) for scene, facts in _SCENES.items() if scene]
    return pd.DataFrame(rows, columns=["scene", "scenario", "robot", "behaviour"])


def _read_file(file: Path) -> list[pd.DataFrame]:
    scene = int(_NAME.findall(file.name)[0])
    kind, robot, manner = _SCENES.get(scene, (None, None, None))
    with reading(file.name, ValueError):
        table = pd.read_csv(file, dtype="float64")
        people = [name[1:] for name in table if re.fullmatch(r"x\d*", name)] or [""]
        require_columns(list(table), [["timestamp", "robot_x", "robot_y", *(a + p for p in people for a in "xy")]])
    return [
        pd.DataFrame(
            {
                "encounter": f"{file.stem}/{person}" if person else file.stem,
                "t": table["timestamp"] / 1e9,
                "human_x": table[f"x{person}"],
                "human_y": table[f"y{person}"],
                "robot_x": table["robot_x"],
                "robot_y": table["robot_y"],
                "label": LABELS.get(kind or ""),
                "source_label": kind,
                "group": scene,
                "robot": robot,
                "robot_policy": manner,
            }
        )
        for person in people
    ]


READER = Reader("navwareset", files, read, has_companions=True)
