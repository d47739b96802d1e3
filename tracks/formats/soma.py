"""SOMA, the semantic map of the STRANDS robots: objects, which become landmarks, and regions."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import shapely

from passerby.core.errors import InputError
from passerby.tracks.formats.mongo import fields_of, number, position, scalar

Landmarks = list[tuple[str, str, float, float]]


def places(documents: Iterable[tuple[int, dict[str, Any]]]) -> tuple[Landmarks, dict[str, shapely.Polygon]]:
    """The objects and the regions, each named by its type and id. Of two versions of one, the later counts."""
    objects: dict[str, tuple[str, str, float, float]] = {}
    corners: dict[str, dict[float, tuple[float, float]]] = {}
    maps = set()
    for line, document in documents:
        with fields_of("SOMA document", line):
            kind, own = str(document["type"]), scalar(document.get("roi_id") or document["id"])
            name = f"{kind}_{own}"
            maps.add(f"{document.get('map', document.get('map_name'))}/{document.get('config')}")
            if "posearray" in document:
                corners[name] = dict(enumerate(map(position, document["posearray"]["poses"])))
            elif "roi_id" in document:
                corners.setdefault(name, {})[number(document["id"])] = position(document["pose"])
            else:
                objects[str(own)] = (name, kind, *position(document["pose"]))
    if len(maps) > 1:
        raise InputError(
            f"the SOMA documents are of several maps or configurations ({', '.join(sorted(maps)[:5])}); "
            "export one, with mongoexport --query"
        )
    outlines = {name: [points[key] for key in sorted(points)] for name, points in corners.items()}
    for name, outline in outlines.items():
        if len(outline) < 3 or not np.isfinite(outline).all():
            raise InputError(f"the region {name} needs three or more corners, each with an x and a y")
    return list(objects.values()), {name: shapely.Polygon(outline) for name, outline in outlines.items()}
