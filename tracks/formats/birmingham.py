"""A patrolling robot's deployment in Birmingham (Jovan et al.): the minutes in which each region had people or none."""

from pathlib import Path

import pandas as pd
import yaml

from passerby.core.errors import InputError, reading
from passerby.tracks.counts import MINUTE, counts_dataset
from passerby.tracks.dataset import Dataset
from passerby.tracks.formats.reader import Reader

_GROUND_TRUTH = {"present_activity.yaml": 1, "absent_activity.yaml": 0}
_LAYOUT = {(yaml.MappingStartEvent, 1), (yaml.ScalarEvent, 1), (yaml.SequenceStartEvent, 2), (yaml.ScalarEvent, 2)}


def files(path: Path) -> list[Path]:
    """The authors' two files of ground truth, if the folder has either."""
    return [path / name for name in _GROUND_TRUTH if (path / name).is_file()]


def read(path: Path) -> Dataset:
    """The presence of people in each region and minute. A minute that neither file lists was not observed."""
    if not path.is_dir():
        raise InputError(f"give the folder that has {' and '.join(_GROUND_TRUTH)}")
    tables = []
    for name, present in _GROUND_TRUTH.items():
        with reading(name, yaml.YAMLError):
            minutes = _minutes(path / name)
            rows = [(region, time, MINUTE, present) for region, times in minutes.items() for time in times]
            tables.append(pd.DataFrame(rows, columns=["region", "t", "seconds", "present"]))
    table = pd.concat(tables, ignore_index=True).drop_duplicates(["region", "t"])  # presence wins
    return counts_dataset(table, {"timezone": "Europe/London"})


def _minutes(file: Path) -> dict[str, list[str]]:
    """Each region's times. They are read as a stream of events, so that no nesting or alias can grow without bound."""
    minutes, depth, times = dict[str, list[str]](), 0, list[str]()
    for event in yaml.parse(file.read_text("utf-8-sig"), yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if isinstance(event, yaml.NodeEvent) and (type(event), depth) not in _LAYOUT:
            raise InputError("expected a list of Unix times for each region")
        if isinstance(event, yaml.ScalarEvent) and depth == 1:
            times = minutes.setdefault(event.value, [])
        elif isinstance(event, yaml.ScalarEvent):
            times.append(event.value)
    return minutes


READER = Reader("birmingham", files, read)
