"""The replay. An `Excerpt` of a dataset becomes a `Scene`, which is drawn by the page in `web`, or as a GIF."""

from passerby.report.replay.writing import write_replay

__all__ = ["write_replay"]
