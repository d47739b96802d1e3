"""The policy that avoids nobody, as a lower bound for the others."""

import cmath
import math
from typing import Any

from passerby.experiments.policies.navigator import limits_of
from passerby.experiments.policies.planning.drive import action_for, steer
from passerby.experiments.policies.protocol import Briefing
from passerby.sim.envs.tasks.approach import FURTHEST, NEAREST
from passerby.sim.robot.motion import STOPPED

_INSIDE = 0.1  # m inside the furthest social distance at which it stops, to allow for tracking error
_STUCK_AFTER, _VEERS_FOR = 3.0, 2.0  # s; the first is longer than turning round takes
_VEERS = (0.7, -0.7, 1.4, -1.4)  # rad off the way, which it tries in turn


class Blind:
    """Follows the way in the observation at full speed. It stops only for the person whom it is to approach.

    When something has held it for a while, it veers off for a moment. Otherwise a door post could hold it for good.
    """

    def __init__(self, briefing: Briefing) -> None:
        self._limits, self._stops_at = limits_of(briefing), (FURTHEST - _INSIDE) * briefing.has_target
        self._moved_at, self._veers_until, self._tries = math.inf, -math.inf, 0

    def __call__(self, observation: dict[str, Any]) -> tuple[float, ...]:
        x, y, *way = observation["goal"].tolist()
        too_near = self._stops_at and abs(complex(x, y)) < NEAREST  # then it might block their only way for good
        share, way = float(too_near or abs(complex(x, y)) >= self._stops_at), [-x, -y] if too_near else way
        *_, speed, _, now = observation["robot"].tolist()
        self._moved_at = now if abs(speed) > STOPPED or not share else min(self._moved_at, now)
        if now > self._moved_at + _STUCK_AFTER:
            self._moved_at, self._veers_until, self._tries = now, now + _VEERS_FOR, self._tries + 1
        aim = complex(*way) * cmath.rect(1, _VEERS[self._tries % len(_VEERS)] * (now < self._veers_until))
        return action_for(self._limits, 1 + 0j, *steer(self._limits, 1 + 0j, aim, share))
