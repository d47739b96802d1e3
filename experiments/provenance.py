"""Says where the data of a report come from."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from passerby.tracks import Dataset

_SIMULATED = ("simulation", "episode")
_OF_ANY_ORIGIN = (None, "table", "counts")  # formats in which Passerby's own simulations can be stored too


def is_simulated(dataset: "Dataset") -> bool:
    """Whether Passerby simulated the people of these data."""
    return _of_people(dataset.manifest).get("source") in _SIMULATED


def provenance(dataset: "Dataset", subject: str = "The data") -> str:
    """Whether the data are simulated or recorded, and of what, in a sentence or two about this plural subject."""
    facts = _of_people(dataset.manifest)
    source, file = facts.get("source"), f" from {facts['file']}" if "file" in facts else ""
    if is_simulated(dataset):
        scene = facts.get("scenario", {}).get("description")
        text = f"{subject} are simulated." + (f' Their scenario says: "{scene}"' if scene else "")
    elif source in _OF_ANY_ORIGIN:
        text = f"{subject} were read{file}, and are taken to be recorded, since nothing marks them as simulated."
    else:
        text = f"{subject} are recorded. They were read{file}, in the format {source}."
    return text + " A simulated robot's sensor cut them into partial tracks." * (facts is not dataset.manifest)


def provenances(data: "Dataset", test: "Dataset | None") -> list[str]:
    """The `provenance` of the data, and that of other data on which the methods were tested."""
    if test is None:
        return [provenance(data)]
    return [provenance(data, "The training data"), provenance(test, "The test data")]


def _of_people(manifest: Mapping[str, Any]) -> Mapping[str, Any]:
    return _of_people(manifest["observed"]) if "observed" in manifest else manifest
