"""What people would do if the robot were not there: for the oracle, and for measuring the delay that it causes."""

from dataclasses import replace

import numpy as np

from passerby.core.arrays import Bools, Points
from passerby.sim.envs.batch import EnvBatch
from passerby.sim.state import ROBOT

ELSEWHERE = 1e6 + 0j  # the position of someone who is not in the building


class Counterfactual:
    """A second world, which can take over an environment's state and run on from it without the robot."""

    def __init__(self, batch: EnvBatch) -> None:
        self._real = batch.each[0]
        self._spare = EnvBatch(batch.task, batch.prepared, replace(batch.options, record=False))
        self._spare.episodes["endless"], self._spare.episodes["over"] = True, False
        self._crowd = self._spare.each[0].crowd

    @property
    def target(self) -> int:
        """The body that is to be approached."""
        return int(self._real.mission[0]["target"])

    def take_over(self) -> None:
        """Copy the people as they are now."""
        for name in ("clock", "base", "bodies", "claims", "stream"):
            getattr(self._crowd, name)[:] = getattr(self._real.crowd, name)
        self._crowd.bodies["at"][ROBOT], self._crowd.clock["stale"], self._spare.episodes["lost"] = ELSEWHERE, True, 0

    def delay(self) -> float:
        """The seconds that people have lost to the robot, if this took over when the episode began."""
        real, spare = self._real.crowd.clock[0], self._crowd.clock[0]
        steps = real["step"] - spare["step"] + real["done"] - spare["done"]
        actions, rest = divmod(steps, repeat := self._real.episode[0]["repeat"])
        for length, times in (repeat, int(actions)), (rest, 1):  # the steps are divided as they were with the robot
            self._spare.episodes["repeat"] = length
            for _ in range(times):
                self._spare.step()
        return float(self._real.episode[0]["lost"] - self._spare.episodes[0]["lost"])

    def paths(self, count: int, seconds: float) -> tuple[Points, Bools]:
        """For each person, from now and so many `seconds` apart: where they are, and whether they are walking."""
        self.take_over()
        dt, people = self._real.settings.dt, self._crowd.bodies[ROBOT + 1 :]
        at, present, walking, paused_until = (people[name] for name in ("at", "present", "walking", "paused_until"))
        self._spare.episodes["repeat"], now = seconds / dt, self._crowd.clock["now"]
        paths, walks = np.empty((len(people), count), np.complex128), np.empty((len(people), count), bool)
        for n in range(count):
            paths[:, n], walks[:, n] = np.where(present, at, ELSEWHERE), walking & (paused_until <= now)
            self._spare.step()
        return paths, walks
