"""The stories of an excerpt, told by the models given or by ones that have not seen what they judge."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from passerby.core.arrays import Bools, Ints
from passerby.qsr import BehaviourModel, Encoder, EncounterClassifier
from passerby.qsr.encounters.classifier import PRESETS
from passerby.report.excerpt import DAY, Excerpt, spans
from passerby.report.stories import Story, blank_stories, tell_behaviours, tell_encounters, tell_episodes
from passerby.tracks import Dataset, Encounters, InputError, as_paths
from passerby.tracks.classes import encounter_classes
from passerby.tracks.passing import find_encounters
from passerby.tracks.paths import Paths

_LEAST_TRACKS, _MOST_TRACKS = 30, 4000  # that move 1 m, to learn behaviours from
_LEAST_OF_A_CLASS, _MOST_OF_A_CLASS = 5, 100  # encounters


@dataclass
class Commentary:
    """The stories of the shown paths, in their order, and a sentence on where the verdicts come from."""

    stories: list[Story] = field(default_factory=list)
    source: str = ""


def on_tracks(excerpt: Excerpt, model: BehaviourModel | None, fit: bool) -> tuple[Commentary, pd.DataFrame]:
    """The commentary, and the landmarks that it speaks of."""
    shown, landmarks = np.flatnonzero(excerpt.shows(excerpt.tracks)), excerpt.dataset.world.landmarks
    stories, window = blank_stories(excerpt.tracks[shown]), excerpt.clips.ravel()[[0, -1]]
    if model is not None:
        judges, source = [(shown, model.for_data(excerpt.dataset))], "Behaviours are from the model that was given."
    elif judges := _behaviour_models(excerpt, shown) if fit and len(shown) else []:
        source = (
            f"Behaviours were learned for this page from {min(len(one.labels_) for _, one in judges):,} tracks of "
            "these data, never from the track that is judged."
        )
    else:
        source = f"No behaviour model was given{', and these data have too little to learn one from' * fit}."
        if len(landmarks) and len(shown):
            tell_episodes(stories, excerpt.tracks[shown], Encoder(landmarks))
    for rows, judge in judges:
        own, landmarks = [stories[n] for n in shown.searchsorted(rows)], judge.landmarks_
        if own:
            tell_episodes(own, excerpt.tracks[rows], judge.predictor_.encoder)
            tell_behaviours(own, excerpt.tracks[rows], judge, window)
    if "labels" in excerpt.dataset:
        _add_facts(stories, excerpt.dataset.labels, "track", ["person", "activity", "origin", "destination"])
    return Commentary(stories, source), landmarks


def on_encounters(
    excerpt: Excerpt, model: EncounterClassifier | None, fit: bool
) -> tuple[Commentary, Encounters | None]:
    """The commentary, and the encounters that it speaks of: the dataset's own, or else those that can be found."""
    dataset = excerpt.dataset if excerpt.encounters else _with_encounters(excerpt, wide=fit and model is None)
    if dataset is None:
        return Commentary(), None
    encounters, table = excerpt.encounters or as_paths(dataset, Encounters), dataset.encounters
    shown = np.flatnonzero(excerpt.shows(encounters))
    if not len(shown):
        return Commentary(), None
    stories = blank_stories(encounters[shown])
    judges: list[tuple[Ints, EncounterClassifier | None]] = [(shown, model)]
    source = "Classes are from the model that was given."
    if model is None:
        source = "No encounter model was given."
        if fit and (fitted := _classifiers(encounters, table, shown)):
            judges = [*fitted]
            source = (
                "Classes were learned for this page from these data's labels, never from the encounter that is judged."
            )
        elif fit:
            source = "No encounter model was given, and these data have too few labels to learn one from."
    for rows, judge in judges:
        smoothing = PRESETS["default"] if judge is None else judge.smoothing_
        tell_encounters([stories[n] for n in shown.searchsorted(rows)], encounters[rows], smoothing, judge)
    _add_facts(stories, table, "encounter", ["label", "robot_policy", "track"])
    return Commentary(stories, source), encounters[shown]


def _behaviour_models(excerpt: Excerpt, shown: Ints) -> list[tuple[Ints, BehaviourModel]]:
    """One model if most tracks are outside the window; otherwise one for its earlier and one for its later half."""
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
    """One for every second encounter of each class and one for the others, since a window may hold all of a class."""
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


def _nearest(paths: Paths, usable: Bools, judged: Ints, most: int) -> Ints:
    """The usable paths nearest in time to the judged ones, but none of those."""
    rows, starts = np.setdiff1d(np.flatnonzero(usable), judged), paths.t[paths.first]
    rows = rows[np.argsort(np.argsort(paths.chronological())[rows])]
    middle = starts[judged].mean() if len(judged) else 0.0
    return np.sort(rows[np.argsort(np.abs(starts[rows] - middle), kind="stable")[:most]])


def _with_encounters(excerpt: Excerpt, wide: bool) -> Dataset | None:
    """With the encounters of the shown tracks; if `wide`, also with those of the days around, to learn from."""
    tracks, dataset = excerpt.tracks, excerpt.dataset
    if "robot" not in dataset or not dataset.rows("robot"):
        return None
    chosen, (first, last) = excerpt.shows(tracks), spans(tracks).T
    labelled = "truth" in dataset and "labels" in dataset and "person" in dataset.labels
    if wide and labelled:
        chosen |= (first > excerpt.clips.min() - DAY) & (last < excerpt.clips.max() + DAY)
    tables = {name: dataset.tables[name] for name in ("robot", *("truth", "labels") * labelled)}
    with suppress(InputError):  # nobody came near
        return find_encounters(replace(dataset, tables={**tables, "tracks": tracks[chosen].to_table()}))
    return None


def _add_facts(stories: list[Story], table: pd.DataFrame, key: str, columns: list[str]) -> None:
    rows = table.drop_duplicates(key)
    rows = rows.set_index(rows[key].astype(str)).astype(object).reindex([story.name for story in stories])
    for story, row in zip(stories, rows.to_dict("records"), strict=True):
        story.facts = {name.replace("_", " "): str(row[name]) for name in columns if pd.notna(row.get(name))}
        if row.get("is_false") is True:
            story.facts = {"person": "nobody: the track is false"}
