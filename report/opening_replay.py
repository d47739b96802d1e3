"""The short replay with which a report on a dataset opens."""

from typing import Any

import numpy as np

from passerby.report.page import Page
from passerby.report.replay import write_replay
from passerby.tracks import Dataset, InputError, Tracks


def add_replay(page: Page, words: str, dataset: Dataset, **options: Any) -> None:
    """A link with these words to a replay of the data, with the `options` of `write_replay`. No model is fitted."""
    try:
        write_replay(dataset, page.folder / "replay.html", fit=False, **options)
    except InputError as error:  # the scores are worth having without it
        page.about.append(f"There is no replay, because {error}.")
    else:
        page.links("", {words: "replay.html"})


def busiest_start(tracks: Tracks, seconds: float) -> float:
    """The start of the stretch of so many seconds, in which the tracks that end in it cover most ground."""
    starts, ends = tracks.t[tracks.first], tracks.t[tracks.last]
    order = ends.argsort()
    ground = np.r_[0, tracks.displacement()[order].cumsum()]
    early, late = (ends[order].searchsorted(starts + after, "right") for after in (0, seconds))
    return float(starts[(ground[late] - ground[early]).argmax()])
