"""Annotate an excerpt's paths with predictions, from the models given or from models fitted on other paths."""

from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from passerby.core.arrays import Bools, Ints
from passerby.qsr import BehaviourModel, Encoder, EncounterClassifier
from passerby.qsr.encounters.base import PRESETS
from passerby.report.replay.excerpt import Excerpt
from passerby.report.replay.faults import FALSE_TRACK, flag_jumps, labelled_fault
from passerby.report.replay.found_encounters import with_found_encounters
from passerby.report.replay.timelines import (
    Timeline,
    add_behaviours,
    add_encounter_states,
    add_episodes,
    empty_timelines,
)
from passerby.tracks import Encounters, InputError, as_paths
from passerby.tracks.classes import encounter_classes
from passerby.tracks.paths import Paths

# Sizes of training sets, chosen by hand. Fewer paths teach too little, and more make the page slow to write.
_LEAST_TRACKS, _MOST_TRACKS = 30, 4000  # moving tracks
_LEAST_OF_A_CLASS, _MOST_OF_A_CLASS = 5, 100  # encounters


@dataclass
class Annotations:
    """The timelines of the shown paths, in their order, and a sentence on where the predictions come from."""

    timelines: list[Timeline] = field(default_factory=list)
    source: str = ""


def annotate_tracks(excerpt: Excerpt, model: BehaviourModel | None, fit: bool) -> tuple[Annotations, pd.DataFrame]:
    """Annotate the shown tracks. Return the annotations and the landmarks that they refer to."""
    shown, landmarks = np.flatnonzero(excerpt.shows(excerpt.tracks)), excerpt.dataset.world.landmarks
    timelines, window = empty_timelines(excerpt.tracks[shown]), excerpt.window
    if model is not None:
        folds, source = [(shown, model.for_data(excerpt.dataset))], "Behaviours are from the model that was given."
    elif folds := _behaviour_models(excerpt, shown) if fit and len(shown) else []:
        source = (
            f"Behaviours were learned for this page from {min(len(one.labels_) for _, one in folds):,} tracks of "
            "these data, never from the track that is classified."
        )
    else:
        source = f"No behaviour model was given{', and these data have too little to learn one from' * fit}."
        if len(landmarks) and len(shown):
            add_episodes(timelines, excerpt.tracks[shown], Encoder(landmarks))
    for rows, fitted_model in folds:
        own, landmarks = [timelines[n] for n in shown.searchsorted(rows)], fitted_model.landmarks_
        if own:
            add_episodes(own, excerpt.tracks[rows], fitted_model.predictor_.encoder)
            add_behaviours(own, excerpt.tracks[rows], fitted_model, window)
    if "labels" in excerpt.dataset:
        _add_facts(timelines, excerpt.dataset.labels, "track", ["person", "activity", "origin", "destination"])
    flag_jumps(timelines, excerpt.tracks[shown])
    return Annotations(timelines, source), landmarks


def annotate_encounters(
    excerpt: Excerpt, model: EncounterClassifier | None, fit: bool
) -> tuple[Annotations, Encounters | None]:
    """Return the annotations and the shown encounters, which are the dataset's own or else are found in it."""
    dataset = excerpt.dataset if excerpt.encounters else with_found_encounters(excerpt, wide=fit and model is None)
    if dataset is None:
        return Annotations(), None
    encounters, table = excerpt.encounters or as_paths(dataset, Encounters), dataset.encounters
    shown = np.flatnonzero(excerpt.shows(encounters))
    if not len(shown):
        return Annotations(), None
    timelines = empty_timelines(encounters[shown])
    folds: list[tuple[Ints, EncounterClassifier | None]] = [(shown, model)]
    source = "Classes are from the model that was given."
    if model is None:
        source = "No encounter model was given."
        if fit and (fitted := _classifiers(encounters, table, shown)):
            folds = [*fitted]
            source = "Classes were learned for this page from these data's labels, never from the encounter shown."
        elif fit:
            source = "No encounter model was given, and these data have too few labels to learn one from."
    for rows, fitted_model in folds:
        smoothing = PRESETS["default"] if fitted_model is None else fitted_model.smoothing_
        add_encounter_states(
            [timelines[n] for n in shown.searchsorted(rows)], encounters[rows], smoothing, fitted_model
        )
    _add_facts(timelines, table, "encounter", ["label", "robot_policy", "track"])
    if "labels" in excerpt.dataset:
        sources = [timeline.facts.get("track", "") for timeline in timelines]
        for timeline, row in zip(timelines, _rows(excerpt.dataset.labels, "track", sources), strict=True):
            timeline.fault = FALSE_TRACK if labelled_fault(row) == FALSE_TRACK else timeline.fault
    flag_jumps(timelines, encounters[shown])
    return Annotations(timelines, source), encounters[shown]


def _behaviour_models(excerpt: Excerpt, shown: Ints) -> list[tuple[Ints, BehaviourModel]]:
    """Fit one model if most tracks are outside the window. Otherwise fit one for each half of the window."""
    tracks, landmarks = excerpt.tracks, excerpt.dataset.world.landmarks
    usable = tracks.moves()
    halves = 1 if usable[shown].sum() <= usable.sum() / 3 else 2
    folds = np.array_split(shown[tracks[shown].chronological()], halves)
    training = [_nearest(tracks, usable, fold, _MOST_TRACKS) for fold in folds]
    if min(map(len, training)) >= _LEAST_TRACKS:
        with suppress(InputError):  # the tracks are too brief, or all alike
            first = BehaviourModel(landmarks, check_place=False).fit(tracks[training[0]])
            others = [BehaviourModel(first.landmarks_, check_place=False).fit(tracks[rows]) for rows in training[1:]]
            return list(zip(folds, [first, *others], strict=True))
    return []


def _classifiers(encounters: Encounters, table: pd.DataFrame, shown: Ints) -> list[tuple[Ints, EncounterClassifier]]:
    """Fit a classifier for each of two stratified folds, since a window may hold all encounters of a class."""
    if "label" not in table:
        return []
    labels, found = encounter_classes(table).to_numpy(object), []
    shown = shown[encounters[shown].chronological()]
    by_class = shown[np.argsort(pd.factorize(labels[shown])[0], kind="stable")]
    for fold in (by_class[::2], by_class[1::2])[: len(shown)]:
        classes = [
            _nearest(encounters, labels == name, fold, _MOST_OF_A_CLASS) for name in pd.Series(labels).dropna().unique()
        ]
        classes = [rows for rows in classes if len(rows) >= _LEAST_OF_A_CLASS]
        if len(classes) < 2:
            return []
        rows = np.concatenate(classes)
        try:
            found.append((fold, EncounterClassifier().fit(encounters[rows], labels[rows])))
        except InputError:  # a class has only encounters that are too short
            return []
    return found


def _nearest(paths: Paths, usable: Bools, held_out: Ints, most: int) -> Ints:
    """The usable paths nearest in time to the held-out paths, without those paths."""
    rows, starts = np.setdiff1d(np.flatnonzero(usable), held_out), paths.t[paths.first]
    rows = rows[np.argsort(np.argsort(paths.chronological())[rows])]
    middle = starts[held_out].mean() if len(held_out) else 0.0
    return np.sort(rows[np.argsort(np.abs(starts[rows] - middle), kind="stable")[:most]])


def _add_facts(timelines: list[Timeline], table: pd.DataFrame, key: str, columns: list[str]) -> None:
    for timeline, row in zip(timelines, _rows(table, key, [timeline.name for timeline in timelines]), strict=True):
        timeline.facts = {name.replace("_", " "): str(row[name]) for name in columns if pd.notna(row.get(name))}
        timeline.fault = labelled_fault(row)


def _rows(table: pd.DataFrame, key: str, names: list[str]) -> list[dict[str, object]]:
    """The first row for each name. One that the table lacks has only missing values."""
    rows = table.drop_duplicates(key)
    return list(rows.set_index(rows[key].astype(str)).astype(object).reindex(names).to_dict("records"))
