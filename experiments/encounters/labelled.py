"""Encounters with their classes, and the folds to test on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from passerby.tracks import Dataset, Encounters, InputError, as_paths
from passerby.tracks.classes import encounter_classes

Classes = Mapping[str, Sequence[str]]
FOLDS = 5
PAPER_CLASSES: Classes = {"head_on": ["head_on"], "overtaking": ["human_overtakes", "robot_overtakes"]}


@dataclass(frozen=True, eq=False)
class Labelled:
    """Encounters with their classes. `details` has the first row of each, with columns such as `group`."""

    encounters: Encounters
    labels: np.ndarray
    details: pd.DataFrame

    @classmethod
    def of(
        cls, dataset: Dataset, classes: Classes | None = None, column: str = "label", *, strict: bool = True
    ) -> Self:
        """The encounters that have one of the classes, in order of time."""
        labels = encounter_classes(dataset, classes, column=column, strict=strict)
        encounters, table = as_paths(dataset, Encounters), dataset.encounters
        details = table.sort_values("t").drop_duplicates("encounter")
        details = details.iloc[pd.Index(details["encounter"]).get_indexer(encounters.ids)].reset_index(drop=True)
        order = encounters.chronological()
        return cls(encounters, labels.to_numpy(object), details)[order[labels.notna().to_numpy()[order]]]

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(self.encounters[rows], self.labels[rows], self.details.iloc[rows])

    def without_failures(self) -> Self:
        """The encounters that the reader did not mark as tracker failures."""
        return self[~self.details["tracker_failure"].eq(True).to_numpy()] if "tracker_failure" in self.details else self

    def by(self, column: str) -> Self:
        """The encounters that have a value in `column`, with that value as their class."""
        relabelled = replace(self, labels=self.details[column].astype("str").to_numpy(object))
        return relabelled[self.details[column].notna().to_numpy()]

    @property
    def can_be_folded(self) -> bool:
        """Whether there are two classes or more, with an encounter for each fold."""
        sizes = pd.Series(self.labels).value_counts()
        return len(sizes) >= 2 and sizes.min() >= FOLDS

    def folds(self, repeats: int, seed: int, *, grouped: bool = True) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The rows to train and to test on. Groups stay whole, if every class is in two groups or more."""
        if not self.can_be_folded:
            sizes = pd.Series(self.labels).value_counts().to_dict()
            raise InputError(f"cross-validation needs two classes or more, of {FOLDS} encounters each, not {sizes}")
        groups, spread = None, 0
        if grouped and "group" in self.details:
            groups = pd.factorize(self.details["group"], use_na_sentinel=False)[0]
            spread = pd.Series(groups).groupby(self.labels).nunique().min()
        for repeat in range(repeats):
            shuffled = {"shuffle": True, "random_state": (seed + repeat) % 2**32}
            if spread >= 2:
                yield from StratifiedGroupKFold(min(FOLDS, spread), **shuffled).split(self.labels, self.labels, groups)
            else:
                yield from StratifiedKFold(FOLDS, **shuffled).split(self.labels, self.labels)
