"""When memory is freed, tuned for a process that imports much and then ends."""

import atexit
import ctypes
import gc
import sys

_ALLOCATIONS = 100_000  # new objects between collections; Python's own 700 has it search the libraries again and again
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h
_REUSED = 32 << 20  # bytes of the largest block that is kept for reuse; glibc would rise to this by itself, but slowly


def collect_garbage_rarely() -> None:
    """Save about a quarter of a small job's time. It is for Passerby's own processes, and never for a user's."""
    gc.set_threshold(_ALLOCATIONS)
    atexit.register(gc.freeze)  # the last collection would only free what the operating system is about to
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, _REUSED)  # or each large array would have its pages faulted in afresh
        mallopt(_M_TRIM_THRESHOLD, 2 * _REUSED)
