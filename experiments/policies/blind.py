"""The policy that avoids nobody, as a lower bound for the others."""

from typing import Any

from passerby.experiments.policies.navigator import limits_of
from passerby.experiments.policies.planning.drive import action_for, steer
from passerby.experiments.policies.protocol import Briefing
from passerby.sim.envs.tasks.approach import FURTHEST

_INSIDE = 0.1  # m inside the furthest social distance at which it stops, to allow for tracking error


class Blind:
    """Follows the way in the observation at full speed. It stops only for the person whom it is to approach."""

    def __init__(self, briefing: Briefing) -> None:
        self._limits, self._stops_at = limits_of(briefing), (FURTHEST - _INSIDE) * briefing.has_target

    def __call__(self, observation: dict[str, Any]) -> tuple[float, ...]:
        x, y, *way = observation["goal"].tolist()
        share = float(abs(complex(x, y)) >= self._stops_at)
        return action_for(self._limits, 1 + 0j, *steer(self._limits, 1 + 0j, complex(*way), share))
