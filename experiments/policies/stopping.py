"""The second paper's robot that stops for people."""

from passerby.experiments.policies.non_stopping import NonStopping
from passerby.experiments.policies.planning.costmap import DistanceField
from passerby.experiments.policies.planning.drive import RECENT
from passerby.experiments.policies.tracking import RobotState
from passerby.sim.robot.scripted import caution


class Stopping(NonStopping):
    """Drives like `NonStopping`, but halts before an approaching walker enters its personal space."""

    def course(self, field: DistanceField, state: RobotState, within: float) -> tuple[complex, float]:
        aim, share = super().course(field, state, within)
        walkers = [one for one in self.people.known if one.walking and state.now - one.seen < RECENT]
        own = state.velocity
        return aim, min([share, *(caution(one.expected(state.now) - state.at, one.velocity - own) for one in walkers)])
