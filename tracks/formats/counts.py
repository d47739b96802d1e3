"""A plain table of counts or presence by region, with a row for each period in which a region was watched."""

import re
from pathlib import Path

from passerby.tracks.counts import LAYOUTS, counts_dataset
from passerby.tracks.dataset import Dataset
from passerby.tracks.formats.reader import Reader
from passerby.tracks.formats.recordings import opening_lines
from passerby.tracks.tables.reader import HEADER_WITHIN, read_table


def files(path: Path) -> list[Path]:
    """The file itself, if it has a header with the columns of counts and no position."""
    lines = [set(re.findall(r"\w+", line.lower())) for line in ([] if path.is_dir() else opening_lines(path))]
    named = (set(layout) <= words and "x" not in words for words in lines[:HEADER_WITHIN] for layout in LAYOUTS)
    return [path] if any(named) else []


def read(path: Path) -> Dataset:
    """The table as the dataset's `counts`."""
    return counts_dataset(read_table(path, LAYOUTS, ("t", "seconds", "count", "present")))


READER = Reader("counts", files, read)
