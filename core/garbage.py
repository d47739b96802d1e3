"""Python's collector of reference cycles, tuned for a process that imports much and then ends."""

import atexit
import gc

_ALLOCATIONS = 100_000  # new objects between collections; Python's own 700 has it search the libraries again and again


def collect_garbage_rarely() -> None:
    """Save about a quarter of a small job's time. It is for Passerby's own processes, and never for a user's."""
    gc.set_threshold(_ALLOCATIONS)
    atexit.register(gc.freeze)  # the last collection would only free what the operating system is about to
