"""Datasets of tracks and encounters, simulated or recorded, and the formats they come in."""

from passerby.core.errors import InputError
from passerby.core.files.csv_output import write_csv
from passerby.tracks.dataset import Dataset, as_paths
from passerby.tracks.exporting import export
from passerby.tracks.loading import load
from passerby.tracks.paths import Encounters, Tracks
from passerby.tracks.summary import summarise
from passerby.tracks.world import World, read_landmarks

__all__ = [
    "Dataset",
    "Encounters",
    "InputError",
    "Tracks",
    "World",
    "as_paths",
    "export",
    "load",
    "read_landmarks",
    "summarise",
    "write_csv",
]
