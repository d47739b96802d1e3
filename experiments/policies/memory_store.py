"""Hand what one process has learned to the others of the same evaluation."""

import os
import shutil
import tempfile
import weakref
from pathlib import Path

import joblib

from passerby.experiments.policies.memory import Memory


class MemoryStore:
    """A private temporary folder of memories. Copies of the store share it, and it is deleted with the original."""

    def __init__(self) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="passerby-"))
        weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)

    def get(self, place: str) -> Memory | None:
        """What was learned in the place of this name, if anything was."""
        return joblib.load(file) if (file := self._file(place)).exists() else None

    def put(self, place: str, memory: Memory) -> None:
        """Keep the first memory of each place."""
        if self._folder.is_dir() and not (file := self._file(place)).exists():
            joblib.dump(memory, draft := file.with_suffix(f".{os.getpid()}"))
            draft.replace(file)

    def _file(self, place: str) -> Path:
        return self._folder / str(joblib.hash(place))
