"""Scores of predicted destinations: by landmark and by region, and by accuracy and by log loss."""

from functools import lru_cache

import numpy as np
import pandas as pd
import shapely

from passerby.tracks import World

ACCURACY, LOG_LOSS = "destination accuracy", "destination log loss"
REGION_ACCURACY, REGION_LOG_LOSS = "region accuracy", "region log loss"
_FLOOR = 1e-3  # probability that is spread evenly first, so that one sure mistake does not cost without limit


@lru_cache(maxsize=1)  # each method and each fraction seen asks for them
def landmark_regions(world: World) -> dict[str, str]:
    """The smallest region that holds each landmark, by name. A landmark in no region is a region of its own."""
    marks = world.landmarks
    regions, xy = ("landmark " + marks["name"]).to_numpy(object, copy=True), marks[["x", "y"]].to_numpy()
    for name, area in sorted(world.regions.items(), key=lambda region: (-region[1].area, region[0])):
        regions[shapely.intersects_xy(area, xy)] = name
    return dict(zip(marks["name"], regions, strict=True))


def destination_scores(
    truth: pd.Series, names: np.ndarray, probabilities: pd.DataFrame | None, world: World
) -> dict[str, float]:
    """Score the tracks whose destination is known. No answer is a wrong one, and an even guess for the log loss.

    Args:
        truth: each track's true destination, or a missing value.
        names: the predicted landmarks.
        probabilities: a column for each landmark, if the method gives them. Then the predicted region is the likeliest.
        world: the place. Without regions, there are no scores by region.

    Returns:
        Each score by name. Log losses are in nats.
    """
    known = truth.notna().to_numpy()
    if not known.any():
        return {}
    true, named = truth[known].to_numpy(object), np.asarray(names, dtype=object)[known]
    scores = {ACCURACY: float(np.mean(named == true))}
    chances = None if probabilities is None else probabilities[known]
    if chances is not None:
        scores[LOG_LOSS] = _log_loss(true, chances)
    if world.regions:
        regions = landmark_regions(world)
        true, named = (np.array([regions.get(mark) for mark in marks], object) for marks in (true, named))
        if chances is not None:
            chances = chances.T.groupby(regions).sum().T
            named = np.where(pd.isna(named), None, chances.idxmax(axis=1).to_numpy(object))
            scores[REGION_LOG_LOSS] = _log_loss(true, chances)
        scores[REGION_ACCURACY] = float(np.mean(named == true))
    return scores


def _log_loss(true: np.ndarray, chances: pd.DataFrame) -> float:
    shares = chances.div(chances.sum(axis=1), axis=0).fillna(0).to_numpy()
    values, column = shares + _FLOOR / chances.shape[1], chances.columns.get_indexer(true)
    given = np.where(column >= 0, values[np.arange(len(true)), column], _FLOOR / chances.shape[1])
    return float(-np.log(given / values.sum(axis=1)).mean())
