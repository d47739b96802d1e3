"""The look that all figures share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.figure import Figure

# From the Okabe-Ito palette, which colour-blind readers can tell apart.
SEEN, ROBOT, START, GREEN, PINK = "#0072b2", "#d55e00", "#e69f00", "#009e73", "#cc79a7"
INK, GREY, TRUTH = "#222222", "#8a8a8a", "#c4c4c4"

_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": f"cycler(color={[SEEN, ROBOT, GREEN, INK, PINK, GREY]})",
    "legend.frameon": False,
    "pdf.fonttype": 42,  # publishers refuse matplotlib's default, Type 3
    "savefig.dpi": 160,
    "savefig.bbox": "tight",
    "svg.hashsalt": "passerby",  # in place of a random one, so that a report repeats exactly
}


@contextmanager
def figure(width: float, height: float) -> Iterator[Figure]:
    """A figure of that many inches, without pyplot. Draw and save it inside the block."""
    with matplotlib.rc_context(_STYLE):
        yield Figure(figsize=(width, height), layout="constrained")


@contextmanager
def lean_fonts() -> Iterator[None]:
    """Within the block, a PDF's fonts go without their tables for laying out text, which no reader of a PDF uses.

    Cutting those tables down to the letters of a figure takes longer than drawing it. Matplotlib has no setting for
    this, so the default of fontTools is changed. If a later fontTools lacks that default, saving is only slower.
    """
    from fontTools.subset import Options  # type: ignore[import-untyped]

    dropped = getattr(Options, "_drop_tables_default", [])
    usual = len(dropped)
    dropped += ["GSUB", "GPOS", "GDEF", "MATH", "kern"]
    try:
        yield
    finally:
        del dropped[usual:]


def literal(text: object) -> str:
    """A user's name as matplotlib must be given it, so that dollar signs do not start mathematics."""
    return str(text).replace("$", r"\$")
