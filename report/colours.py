"""One colour for each method or policy, which no other has on the same page."""

from collections.abc import Iterable, Iterator
from colorsys import hsv_to_rgb
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain, count

from matplotlib.colors import to_hex

from passerby.report.style import GREEN, GREY, INK, PINK, ROBOT, SEEN

_SKY, _YELLOW, _BROWN, _WINE, _OLIVE = "#56b4e9", "#e8c800", "#7a4a12", "#882255", "#999933"
_PURPLE, _MAGENTA, _CYAN, _INDIGO, _LIME = "#7b3fe4", "#e6198c", "#00d5cf", "#332288", "#66d43d"
_USUAL = {  # names that share a colour belong to different reports
    SEEN: ("default", "learned", "traffic model", "anticipatory"),
    ROBOT: ("paper", "reactive", "FreMEn"),
    GREY: ("constant velocity", "constant-velocity", "angle between headings", "non-stopping", "no time", "straight"),
    GREEN: (
        "k-means on coordinates",
        "forest on angle, speeds and distance",
        "nearest-windows",
        "hourly means",
        "orca",
    ),
    PINK: ("EM on trajectories", "qtc", "raw counts"),
    INK: ("supervised ceiling", "oracle"),
    _SKY: ("k-means on midpoint and direction", "dwa"),
    _YELLOW: ("commonest destination", "stopping"),
    _BROWN: ("landmarks ahead", "blind"),
    _WINE: ("paper, QDC only", "social-force", "social_force"),
    _PURPLE: ("k-means on first position", "shuffled"),
}
_USUAL_OF = {name: colour for colour, names in _USUAL.items() for name in names}
_SPARE = (_PURPLE, _MAGENTA, _CYAN, _INDIGO, _LIME, _OLIVE, *_USUAL)  # first those that no built-in policy has
_GOLDEN = 0.618  # of the colour wheel between further colours, so that no two are the same
_GIVEN: ContextVar[dict[str, str]] = ContextVar("colours")


def method_colours(names: Iterable[str]) -> dict[str, str]:
    """A different colour for each name: the one that it has on this page already, or its usual one, or a spare one."""
    given, names = _GIVEN.get({}), list(dict.fromkeys(names))
    for name in sorted(names, key=lambda name: name not in _USUAL_OF):
        further = (to_hex(hsv_to_rgb(n * _GOLDEN % 1, 0.6, 0.7)) for n in count())
        wanted = chain([_USUAL_OF[name]] if name in _USUAL_OF else [], _SPARE, further)
        if name not in given:
            given[name] = next(colour for colour in wanted if colour not in given.values())
    return {name: given[name] for name in names}


@contextmanager
def keeping_colours(given: dict[str, str]) -> Iterator[None]:
    """Within the block, `method_colours` keeps to these colours, and adds to them each one that it hands out."""
    token = _GIVEN.set(given)
    try:
        yield
    finally:
        _GIVEN.reset(token)
