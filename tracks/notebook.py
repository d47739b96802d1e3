"""How a Dataset looks in a notebook."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import shapely
from jinja2 import Environment

from passerby.core.arrays import Floats
from passerby.tracks.world import World

_POSES, _TRACKS, _CORNERS = 50_000, 200, 40  # so that the display of a large dataset is quick and small
_WIDTH, _HEIGHT = 360, 240  # pixels
_PAGE = Environment(autoescape=True, trim_blocks=True).from_string("""\
<div style="display: flex; flex-wrap: wrap; gap: 1em; align-items: center">
<table><caption style="text-align: left"><b>Dataset</b> {{ source }}</caption>
<tr><th style="text-align: left">table</th><th>rows</th><th style="text-align: left">columns</th></tr>
{% for name, rows, columns in tables %}
<tr><td style="text-align: left">{{ name }}</td>
<td style="text-align: right; padding: 0 1em">{{ "{:,}".format(rows) }}</td>
<td style="text-align: left; max-width: 24em">{{ columns | join(", ") | truncate(200) }}</td></tr>
{% endfor %}
</table>
<svg width="{{ width }}" height="{{ height }}" fill="none" role="img"><title>The first tracks</title>
{% for line in tracks %}<polyline points="{{ line }}" stroke="#0072b2" opacity="0.5"/>{% endfor %}
{% for line in walls %}<polyline points="{{ line }}" stroke="currentColor"/>{% endfor %}
{% for name, (x, y) in landmarks %}
<circle cx="{{ x }}" cy="{{ y }}" r="3" fill="#d55e00"><title>{{ name }}</title></circle>
{% endfor %}
</svg></div>""")


def dataset_html(
    sources: Mapping[str, pd.DataFrame | Path], rows: Mapping[str, int], world: World, manifest: Mapping[str, Any]
) -> str:
    """The tables' sizes and columns, beside a sketch of the first tracks in their world.

    Args:
        sources: Each table, or its Parquet file, by name.
        rows: The length of each table.
        world: The walls and landmarks.
        manifest: Where the data came from.

    Returns:
        A fragment of HTML.
    """
    heads = {name: _head(source, _POSES if name == "tracks" else 1) for name, source in sources.items()}
    marks = world.landmarks
    grouped = heads["tracks"].groupby("track", sort=False).indices.values() if "tracks" in heads else []
    xy = heads["tracks"][["x", "y"]].to_numpy() if grouped else np.empty((0, 2))
    tracks = [xy[poses[:: len(poses) // _CORNERS + 1]] for poses in list(grouped)[:_TRACKS]]
    walls = [shapely.get_coordinates(wall) for wall in world.walls]
    everything = np.concatenate([*tracks, *walls, marks[["x", "y"]].to_numpy()])
    low, size = (everything.min(axis=0), np.ptp(everything, axis=0)) if len(everything) else (0.0, np.zeros(2))
    scale = (np.array([_WIDTH - 10, _HEIGHT - 10]) / size.clip(1.0)).min()
    width, height = np.ceil(size * scale + 10)

    def pixels(points: Floats) -> list[list[float]]:
        return list(((points - low) * [scale, -scale] + [5, height - 5]).round(1).tolist())

    tables = [(name, rows[name], list(head)) for name, head in heads.items()]
    return _PAGE.render(
        source=", ".join(dict.fromkeys(str(manifest[key]) for key in ("source", "file") if key in manifest)),
        tables=[*tables, *([("world.landmarks", len(marks), list(marks))] if len(marks) else [])],
        width=width,
        height=height,
        tracks=[" ".join(f"{x},{y}" for x, y in pixels(line)) for line in tracks],
        walls=[" ".join(f"{x},{y}" for x, y in pixels(line)) for line in walls],
        landmarks=zip(marks["name"], pixels(marks[["x", "y"]].to_numpy()), strict=True),
    )


def _head(source: pd.DataFrame | Path, rows: int) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return source.head(rows)
    with pq.ParquetFile(source) as file:
        return next(file.iter_batches(rows), file.schema_arrow.empty_table()).to_pandas()
