"""The first paper's deployed robot, which approaches only people whose track is novel."""

from passerby.experiments.policies.learned import Learned
from passerby.experiments.policies.protocol import Briefing
from passerby.experiments.policies.tracking import RobotState


class Curious(Learned):
    """The first paper's deployed robot: it watches the person, and sets out only once their track is novel."""

    def __init__(self, briefing: Briefing) -> None:
        super().__init__(briefing)
        model = briefing.memory.behaviours
        self._live, self._novel = model and model.live(), False

    def decide(self, state: RobotState) -> tuple[complex, float]:
        target = self.target
        if self._live and not self._novel and target.seen == state.now:
            at = target.at + self.briefing.corner
            verdict = self._live.update(0, [state.now], [(at.real, at.imag)])
            self._novel = verdict is not None and verdict.novelty > 1
        return super().decide(state) if self._novel else self.stand(state, target.at)
