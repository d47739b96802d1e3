"""Pictures of an environment from above."""

import math

import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from passerby.core.cells import CELL
from passerby.core.proxemics import PERSONAL_SPACE
from passerby.sim.envs.state import EnvState
from passerby.sim.envs.timetable import PreparedScenario
from passerby.sim.state import NOBODY, ROBOT

_LONG_SIDE = 800  # pixels
_SEEN, _ROBOT, _GOAL, _TRUTH, _INK = "#0072b2", "#d55e00", "#009e73", "#a8a8a8", "#222222"


class Renderer:
    """Draws the building once, and then the robot, its goal, everyone in grey, and what it tracks in blue."""

    def __init__(self, prepared: PreparedScenario) -> None:
        height, width = np.array(prepared.site.cells.shape) * CELL
        self._scale, self._top_left = _LONG_SIDE / max(height, width), prepared.site.origin + 1j * height
        size = (16 * math.ceil(width * self._scale / 16 - 1e-9), 16 * math.ceil(height * self._scale / 16 - 1e-9))
        self._building = Image.new("RGB", size, "white")  # video encoders want multiples of 16
        pen, world = ImageDraw.Draw(self._building), prepared.frame.obstacles(prepared.scenario.world.geometry())
        for piece in world.furniture:
            pen.polygon(self._outline(piece), fill="#dcdcdc")
        for wall in world.walls:
            pen.line(self._outline(wall), fill=_INK, width=2)

    def draw(self, env: EnvState) -> NDArray[np.uint8]:
        """Rows of RGB pixels."""
        picture = self._building.copy()
        pen, bodies, forward = ImageDraw.Draw(picture), env.crowd.bodies, env.crowd.base[0]["forward"]
        at, radius = bodies[ROBOT]["at"], bodies[ROBOT]["radius"]

        def circle(centre: complex, metres: float, **style: str | int) -> None:
            pen.circle(self._pixel(centre), metres * self._scale, **style)  # type: ignore[arg-type]

        circle(at, PERSONAL_SPACE, outline="#f3c9a8")
        circle(env.mission[0]["goal"], 0.35, outline=_GOAL, width=3)
        for person in bodies[ROBOT + 1 :][bodies["present"][ROBOT + 1 :]]:
            circle(person["at"], person["radius"], fill=_TRUTH)
        for x, y, vx, vy, *_ in env.buffers.people[env.buffers.tracks != NOBODY].tolist():
            seen = at + complex(x, y) * forward
            circle(seen, 0.2, outline=_SEEN, width=2)
            pen.line([self._pixel(seen), self._pixel(seen + complex(vx, vy) * forward)], fill=_SEEN, width=2)
        circle(at, radius, fill=_ROBOT)
        pen.line([self._pixel(at), self._pixel(at + 1.5 * radius * forward)], fill=_INK, width=2)
        return np.array(picture)

    def _pixel(self, point: complex) -> tuple[float, float]:
        offset = (point - self._top_left) * self._scale
        return float(offset.real), float(-offset.imag)

    def _outline(self, shape: shapely.Geometry) -> list[tuple[float, float]]:
        return [self._pixel(complex(x, y)) for x, y in shapely.get_coordinates(shape)]
