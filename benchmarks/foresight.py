"""How much of the oracle's gain in `avoid` comes from knowing of people whom the robot has never seen."""

import numpy as np

from passerby.experiments.policies import POLICIES, evaluate_policies
from passerby.experiments.policies.planning.forecasts import Forecast


class OracleOfTheSeen(POLICIES["oracle"]):
    """Knows the whole future of everyone who has been tracked in this episode, and nothing of the others."""

    met = False

    def forecast(self, slots, state, moments):
        forecast = super().forecast(slots, state, moments)
        tracked = np.array([person.at for person in self.people.known if person.seen == state.now])
        self.met = self.met | (abs(forecast.paths[:, :1] - tracked) < 0.5).any(axis=1)
        return Forecast(*(part[self.met] for part in forecast))


if __name__ == "__main__":
    results = evaluate_policies("avoid", ["reactive", OracleOfTheSeen], episodes=500, seed=2)
    print(results.summary.query("metric in ['time', 'intrusions']").round(2).to_string(index=False))
