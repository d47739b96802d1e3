"""The colours and marks of a replay, and what each means. The page and the GIF share them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from passerby.core.proxemics import PERSONAL_SPACE
from passerby.report.replay.faults import FALSE_TRACK
from passerby.report.replay.scene import Scene
from passerby.report.style import GREEN, ROBOT, SEEN

COLOURS = {
    "ink": "#1d2733",
    "soft": "#5f6b7a",
    "line": "#e1e5ea",
    "floor": "#f7f8fa",
    "furniture": "#e3e6eb",
    "person": "#9aa4b1",
    "sight": "#fde9c4",
    "seen": SEEN,
    "robot": ROBOT,
    "goal": GREEN,
    "zone": "#b5398f",
    "alarm": "#c1121f",
    "traffic": "#5e4fa2",
}


class Symbol(NamedTuple):
    """The mark of a kind of event. Shapes differ as well as colours, for readers who are colour-blind."""

    colour: str  # a name in `COLOURS`
    corners: list[tuple[float, float]]  # from -1 to 1, with y upwards
    meaning: str


_ARM = np.array([0.42, 1 + 0.58j, 0.58 + 1j])
_CROSS = [(corner.real, corner.imag) for turn in range(4) for corner in (_ARM * 1j**turn).tolist()]
SYMBOLS = {
    "intrusion": Symbol("zone", [(-1, -0.8), (1, -0.8), (0, 1)], "A walking person was inside the personal zone."),
    "contact": Symbol("alarm", [(-1, 0), (0, -1), (1, 0), (0, 1)], "A person and the robot touched."),
    "collision": Symbol("alarm", _CROSS, "The robot drove into a person, which fails the episode."),
    "bump": Symbol("ink", [(-0.7, -0.7), (0.7, -0.7), (0.7, 0.7), (-0.7, 0.7)], "The robot hit a wall or furniture."),
    "stall": Symbol("soft", [(-1, 0.8), (1, 0.8), (0, -1)], "The robot stood for 2 s or more."),
}


class Layer(NamedTuple):
    """Something on the map that the legend names, and that can be hidden."""

    name: str
    words: str
    meaning: str


_LAYERS = (
    Layer("robot", "robot", "Its arrow shows the way it faces. A trail behind each body shows the last 4 s."),
    Layer("view", "its view", "The floor within the sensor's range and field of view that no wall hides."),
    Layer("zone", "personal zone", f"The {PERSONAL_SPACE:g} m around the robot's centre. An intrusion fills it."),
    Layer("goal", "goal", "Where the robot must drive. Later goals are dashed."),
    Layer("target", "target", "The person whom the robot must meet."),
    Layer("path", "chosen path", "Where the policy means to drive next."),
    Layer("people", "true person", "Where a person really is. The robot does not know this."),
    Layer("tracks", "seen track", "Where the robot's tracker puts a person. A halo marks the one in the panel."),
    Layer("false", "false track", FALSE_TRACK.words),
    Layer("forecasts", "forecast", "Where the policy expects people to walk. A stronger line is more probable."),
    Layer("area", "target area", "Where the model expects the person in the panel to go. Darker is likelier."),
    Layer("traffic", "expected traffic", "The darker, the more walkers are expected. Arrows show their main ways."),
    *(Layer(kind, kind, symbol.meaning) for kind, symbol in SYMBOLS.items()),
)


def layers_of(scenes: Sequence[Scene]) -> list[Layer]:
    """The layers that these scenes have."""
    names = {name for scene in scenes for name, has in _contents(scene).items() if has}
    return [layer for layer in _LAYERS if layer.name in names]


def _contents(scene: Scene) -> dict[str, object]:
    is_false = [scene.timelines[track.timeline].fault == FALSE_TRACK for track in scene.tracks]
    contents: dict[str, object] = {
        "robot": scene.robot,
        "view": scene.sensor,
        "zone": scene.zone,
        "people": scene.people,
        "tracks": not all(is_false),
        "false": any(is_false),
        "area": any(one.area for timeline in scene.timelines for one in timeline.predictions),
        "traffic": scene.traffic,
    }
    if episode := scene.episode:
        contents |= {"goal": episode.goals, "target": episode.target >= 0}
        contents["path"] = any(len(decision.path) for decision in episode.decisions)
        contents["forecasts"] = any(decision.forecasts for decision in episode.decisions)
        contents |= {event.kind: True for event in episode.events}
    return contents
