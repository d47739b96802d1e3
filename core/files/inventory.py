"""Which files in a folder Passerby wrote. Only those are ever deleted.

Each output folder lists its files in `INVENTORY`. A folder without one, from an earlier release or copied without
its hidden files, is recognised by its content.
"""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

INVENTORY = ".passerby"
_TABLES = ("tracks", "robot", "truth", "labels", "encounters", "walks", "patrol", "spans", "counts")
_EPISODE_TABLES = ("episode_events", "episode_goals", "episode_intentions")
_DATASET = {"manifest.json", "world.geojson", *(f"{name}.parquet" for name in (*_TABLES, *_EPISODE_TABLES))}


def files_in(folder: Path) -> set[str]:
    """The relative paths of all files and links below a folder. Links are not followed."""
    found: set[str] = set()
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                found |= {f"{entry.name}/{file}" for file in files_in(Path(entry))}
            else:
                found.add(entry.name)
    return found


def own_files(folder: Path) -> set[str]:
    """Those of `files_in` that Passerby wrote there as one output."""
    try:
        listed = {INVENTORY, *json.loads((folder / INVENTORY).read_bytes())["files"]}
    except (OSError, ValueError, KeyError, TypeError):
        listed = dataset_files(folder) or _report_files(folder) or _bag_files(folder)
    return listed & files_in(folder) if listed else set()


def write_inventory(folder: Path, files: set[str]) -> None:
    """Record that Passerby wrote these files."""
    listing = {"about": "Passerby wrote these files, and --force replaces no others.", "files": sorted(files)}
    (folder / INVENTORY).write_text(json.dumps(listing, indent=1), encoding="utf-8")


def dataset_files(folder: Path) -> set[str]:
    """The names that belong to the dataset, if the folder is one."""
    manifest = _text(folder / "manifest.json")
    return set(_DATASET) if '"format_version"' in manifest and '"package_version"' in manifest else set()


def _report_files(folder: Path) -> set[str]:
    page = _text(folder / "report.html")
    if "<dt>Passerby</dt>" not in page:
        return set()
    files = {"report.html", *map(unquote, re.findall(r'<a href="([^"]+)"', page))}
    if "<pre>passerby demo" in page:
        files |= {"behaviours.model", "encounters.model"}
        files |= {f"{name}/{file}" for name in ("office", "corridor") for file in _DATASET}
    return files


def _bag_files(folder: Path) -> set[str]:
    return {"passerby.db3", "metadata.yaml"} if "passerby.db3" in _text(folder / "metadata.yaml") else set()


def _text(file: Path) -> str:
    with suppress(OSError):
        return file.read_text(encoding="utf-8", errors="replace")
    return ""
