"""Arrows between the labels of a graph. Matplotlib's own take about 10 ms each to find the edges of their labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import PathCollection
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import IdentityTransform

from passerby.core.arrays import Bools, Points

_ALONG = np.linspace(0, 1, 800)  # of a curve, where it is tried against the labels
_GAP = 2.5  # points between a label's box and an arrow
_HEAD = np.array([0, -3.6 + 1.8j, -3.6 - 1.8j, 0])  # in points, from the tip


class Arrow(NamedTuple):
    """From one boxed label to another. Its `width` is in points, and its `bend` is the `rad` of Matplotlib's arc3."""

    start: Text
    end: Text
    colour: str
    width: float
    bend: float = 0.0


def arc(start: complex, end: complex, bend: float, along: np.ndarray) -> Points:
    """The points at these shares of a quadratic curve."""
    return np.asarray(start + (end - start) * (along - 2j * bend * along * (1 - along)))


class Arrows(PathCollection):
    """The arrows are shaped when they are drawn, so they fit at any size. Their labels must be drawn first."""

    def __init__(self, arrows: Sequence[Arrow], zorder: float) -> None:
        self._arrows = arrows
        super().__init__(
            [],
            facecolors=[fill for arrow in arrows for fill in ("none", arrow.colour)],
            edgecolors=[arrow.colour for arrow in arrows for _ in range(2)],
            linewidths=np.repeat([arrow.width for arrow in arrows], 2),
            transform=IdentityTransform(),
            zorder=zorder,
            in_layout=False,
        )

    def draw(self, renderer: RendererBase) -> None:
        """Draw a shaft and a head for each arrow."""
        point = float(np.asarray(renderer.points_to_pixels(1.0)))
        self.set_paths([path for arrow in self._arrows for path in _shaft_and_head(arrow, point)])
        super().draw(renderer)


def _shaft_and_head(arrow: Arrow, point: float) -> tuple[Path, Path]:
    start, end = (complex(*text.get_transform().transform(text.get_position())) for text in (arrow.start, arrow.end))
    curve = arc(start, end, arrow.bend, _ALONG)
    hidden = _covered(curve, arrow.start, _GAP * point) | _covered(curve, arrow.end, (_GAP + arrow.width) * point)
    free = _ALONG[~hidden] if (~hidden).sum() > 1 else _ALONG
    first, middle, tip = arc(start, end, arrow.bend, np.linspace(free[0], free[-1], 3))
    control = 2 * middle - (first + tip) / 2
    way = point * np.sign(tip - control)
    shaft, head = np.array([first, control, tip + way * _HEAD[1].real / 2]), tip + way * _HEAD
    return (
        Path(np.c_[shaft.real, shaft.imag], [Path.MOVETO, Path.CURVE3, Path.CURVE3]),
        Path(np.c_[head.real, head.imag], closed=True),
    )


def _covered(curve: Points, label: Text, margin: float) -> Bools:
    left, bottom, right, top = (label.get_bbox_patch() or label).get_window_extent().padded(margin).extents
    return np.asarray((left < curve.real) & (curve.real < right) & (bottom < curve.imag) & (curve.imag < top))
