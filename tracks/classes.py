"""The class of each encounter, chosen, pooled and renamed from a column of labels."""

from collections.abc import Mapping, Sequence
from typing import Literal, get_args

import pandas as pd

from passerby.core.errors import InputError, suggest
from passerby.tracks.dataset import Dataset
from passerby.tracks.tables.cells import one_spelling
from passerby.tracks.tables.columns import column_name

Kind = Literal["head_on", "human_overtakes", "robot_overtakes", "crossing", "blind_corner", "other"]
KINDS: tuple[Kind, ...] = get_args(Kind)


def encounter_classes(
    data: Dataset | pd.DataFrame,
    classes: Mapping[str, Sequence[str]] | None = None,
    *,
    column: str = "label",
    strict: bool = True,
) -> pd.Series:
    """The value of `column` for each encounter, indexed by encounter; missing where there is none.

    Labels that differ only in letter case are one, in its commonest spelling.
    `classes` gives each class the labels that it pools. Encounters with other labels get no class.
    Unless `strict` is off, each class must occur, and each label that is not one of `KINDS`.
    """
    table = data.encounters if isinstance(data, Dataset) else data
    column = column if column in table else column_name(column)
    if column not in table:
        raise InputError(f"the encounters have no column {column!r}; {suggest(column, table.columns)}")
    words = one_spelling(table[column])
    by_encounter = words.groupby(table["encounter"], sort=False, observed=True)
    if (mixed := by_encounter.nunique() > 1).any():
        found = by_encounter.get_group(mixed.idxmax()).dropna().unique().tolist()
        raise InputError(f"encounter {mixed.idxmax()} has more than one {column}: {found[:5]}")
    labels = by_encounter.first()
    if not classes:
        return labels
    known, pooled = sorted(labels.dropna().unique()), dict[str, str]()
    for name, members in classes.items():
        for label in members:
            if strict and label not in known and (label not in KINDS or not set(members) & set(known)):
                raise InputError(f"no encounter has the {column} {label!r}; {suggest(label, known)}")
            if pooled.setdefault(label, name) != name:
                raise InputError(f"the {column} {label!r} is in two classes, {pooled[label]} and {name}")
    return labels.map(pooled)
