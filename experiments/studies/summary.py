"""Says what a study does and on which data, for the reports of `check` and `sweep`."""

import inspect
from pathlib import Path

from passerby.experiments.glossary.studies import STUDY_SUMMARIES
from passerby.experiments.provenance import provenance
from passerby.experiments.studies.base import InScenario, OnData, Study
from passerby.tracks import load


def purpose_of(name: str, study: Study) -> str:
    """What the study of this name does. For a user's study, it is the first line of its docstring."""
    own = inspect.cleandoc(type(study).__doc__ or "It is your own.").splitlines()[0]
    return f"The study is {name}. {STUDY_SUMMARIES[name].purpose if name in STUDY_SUMMARIES else own}"


def data_of(study: Study) -> list[str]:
    """Whether the study's data are simulated or recorded, with a sentence for each source."""
    if isinstance(study, OnData) and study.data:
        sources = [_of_file(study.data, "The data")]
    elif isinstance(study, InScenario) and study.scenario and study.scenario.recording:
        sources = [_of_file(Path(study.scenario.recording), "The people")]
    else:
        sources = ["The data are simulated."] * isinstance(study, InScenario)
    test = getattr(study, "test", None)
    return sources + ([_of_file(test, "The test data")] if isinstance(test, Path) else [])


def _of_file(path: Path, subject: str) -> str:
    """Only a dataset folder says where it comes from, and only that can be opened without being read."""
    if (path / "manifest.json").is_file():
        return provenance(load(path), f"{subject} of {path.name}")
    return f"{subject} are read from {path.name}, and are taken to be recorded."
