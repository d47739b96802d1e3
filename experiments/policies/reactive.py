"""The policy `reactive`, and the base of those that differ from it in their forecast or their manners."""

from typing import ClassVar

import numpy as np

from passerby.core.arrays import Points
from passerby.core.jit import Records
from passerby.experiments.policies.navigator import Navigator, Settings, Situation
from passerby.experiments.policies.planning.costmap import DistanceField
from passerby.experiments.policies.planning.drive import SafetyStop, steer
from passerby.experiments.policies.planning.forecasts import Forecast
from passerby.experiments.policies.planning.rollouts import CostWeights, manoeuvres_for, plan
from passerby.experiments.policies.planning.skirting import Skirting
from passerby.experiments.policies.protocol import Briefing
from passerby.experiments.policies.tracking import RobotState

# Found by benchmarks/tuning/policies.py, with the same episodes, objective and budget as for the other policies.
_PLACE = Settings(
    CostWeights(
        intrusion=3.21,
        standing=3.22,
        blur=0.26,
        near_miss=6.04,
        collision=40.52,
        near=0.32,
        urgency=0.78,
        discount=0.23,
        change=0.08,
        horizon=5.73,
    ),
    SafetyStop(gap=0.12, swerve=0.59),
    track_timeout=2.42,
    inertia=0.25,
    fan=0.14,
    blur=0.05,
)
# Here `near`, `fan` and `blur` were then raised by hand, since the search saw too few of the rare contacts.
_IDEAL = Settings(
    CostWeights(intrusion=0.0, collision=0.0, near_miss=11.42, near=0.16, discount=0.18, change=0.11, horizon=4.73),
    SafetyStop(enabled=False),
    fan=0.09,
    blur=0.03,
    inertia=0.0,
    slowest=0.02,
)
# To meet someone, it must come near them. These costs were chosen by hand.
_PERSON = Settings(CostWeights(intrusion=0.0, near_miss=0.3, collision=10.0, near=0.2, horizon=4.0)).for_a_person()


class Reactive(Navigator[CostWeights]):
    """Tries many manoeuvres against a forecast, and begins the cheapest. In its forecast, people keep their velocity.

    Args:
        briefing: What the robot knows before the episode.
    """

    tuned: ClassVar[dict[Situation, Settings[CostWeights]]] = {"place": _PLACE, "person": _PERSON, "ideal": _IDEAL}

    def __init__(self, briefing: Briefing) -> None:
        super().__init__(briefing)
        self.costs, self.moments = self.settings.local, round(self.settings.local.horizon / self.limits.step) + 1
        self._manoeuvres, self._manoeuvre = manoeuvres_for(self.limits), 0
        self._near, self._trail = np.zeros((0, 0), np.int64), np.zeros(self.moments, np.complex128)
        reach = self.limits.speed * self.costs.horizon
        self._skirting = Skirting(self.floor, self.people.records, reach, self.berth)
        self._choice: tuple[DistanceField, CostWeights, Forecast, RobotState, float] | None = None

    def head_for(self, field: DistanceField, state: RobotState, within: float) -> tuple[complex, float]:
        return steer(self.limits, state.forward, *self.course(field, state, within))

    def course(self, field: DistanceField, state: RobotState, within: float) -> tuple[complex, float]:
        """The direction to take, and the share of the top speed, which is negative for reversing."""
        forecast = self.forecast(self.people.present.nonzero()[0], state, self.moments)
        if self._near.shape[1] <= len(forecast.paths):
            self._near = np.zeros((self.moments, 2 * len(forecast.paths) + 1), np.int64)
        costs = self.costs_at(state)
        self._choice = (
            self._skirting.field(field, self.costmap, costs, state.at, state.now),
            costs,
            forecast,
            state,
            within,
        )
        self._manoeuvre, aim, share = self._plan(self._manoeuvres, self._manoeuvre, *self._choice)
        return aim, share

    def costs_at(self, state: RobotState) -> CostWeights:
        """The weights for this decision. Once it is overdue, it avoids only collisions, or a crowd could stop it."""
        return self.costs._replace(intrusion=0.0, standing=0.0, near_miss=0.0) if self.overdue else self.costs

    def expectations(self, state: RobotState) -> tuple[Points, Forecast]:
        if self._choice is None or self._choice[3] is not state:  # it stands, or frees itself from a wall
            return super().expectations(state)
        self._trail[:], self._trail[0] = np.nan, state.at
        self._plan(self._manoeuvres[[self._manoeuvre]], 0, *self._choice)
        return self._trail[np.isfinite(self._trail)], self._choice[2]

    def _plan(
        self,
        manoeuvres: Records,
        last: int,
        field: DistanceField,
        costs: CostWeights,
        forecast: Forecast,
        state: RobotState,
        within: float,
    ) -> tuple[int, complex, float]:
        return plan(
            self.floor,
            field,
            self.costmap.cost,
            self.limits,
            costs,
            forecast,
            self._near,
            self._trail,
            manoeuvres,
            last,
            state.at,
            state.forward,
            state.velocity,
            within,
        )
