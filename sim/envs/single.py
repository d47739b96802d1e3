"""The Gymnasium environment."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from passerby.scenarios.loader import ScenarioSource
from passerby.sim.envs.batch import EnvBatch, Observation, prepare_scenario
from passerby.sim.envs.episodes import episode_dataset
from passerby.sim.envs.metrics import METRICS
from passerby.sim.envs.options import RENDER_MODES, Options, check_reset_options, checked_seed
from passerby.sim.envs.rendering import Renderer
from passerby.sim.envs.spaces import write_actions
from passerby.sim.envs.time_limit import step_limit
from passerby.tracks import Dataset, InputError


class PasserbyEnv(gymnasium.Env[Observation, Any]):
    """One robot with one task, among the people of a scenario. The other keywords are those of `Options.of`."""

    metadata: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 25}  # noqa: RUF012

    def __init__(
        self,
        task: str,
        scenario: ScenarioSource | None = None,
        *,
        overrides: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> None:
        chosen = Options.of(**options)
        self.batch = batch = EnvBatch(task, prepare_scenario(task, scenario, overrides, chosen), chosen)
        self.scenario, self.period, self.render_mode = batch.prepared.scenario, batch.period, chosen.render_mode
        self.action_space, self.observation_space = batch.action_space, batch.observation_space
        self.metadata = {**self.metadata, "render_fps": 1 / self.period}
        self._seeded, self._steps_left = False, math.inf
        self.__setstate__({})

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Also in a copy, these must be views of its own world."""
        vars(self).update(state)
        self._readers = self.batch.readers(0)
        self._action, self._outcome = self.batch.actions[0], self.batch.outcomes[0]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Begin an episode. A seed decides it, and those that follow, whatever the robot does.

        In `navigate`, the options `start` and `goal` set the route, as x and y on the map (m), until the next `reset`.
        """
        check_reset_options(options, *self.batch.reset_options)
        self.batch.reroute([0], options)
        super().reset(seed=checked_seed(seed))
        self._steps_left = step_limit(self)
        if seed is not None or not self._seeded:
            self.batch.seed(0, self.np_random)
        self._seeded = self.batch.episodes["over"] = True
        self.batch.step()
        self.batch.check_started()
        return {name: read() for name, read in self._readers}, {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Drive at this share of the top speed and of the top turn rate. The last step's info has the metrics."""
        write_actions(action, self._action, self.batch.action_size)
        self.batch.step()
        reward, terminated, truncated, impossible = self._outcome.tolist()
        if impossible:
            self.batch.check_started()
        self._steps_left -= 1
        ended = terminated or truncated or self._steps_left <= 0
        info = {"is_success": (metrics := self.metrics)["success"] > 0, "metrics": metrics} if ended else {}
        return {name: read() for name, read in self._readers}, reward, terminated > 0, truncated > 0, info

    @property
    def metrics(self) -> dict[str, float]:
        """Of the episode so far."""
        return {name: float(self.batch.metrics[name][0]) for name in METRICS}

    @property
    def target(self) -> int:
        """The person to approach, as `dataset` names them, or -1."""
        people, body = (
            self.batch.prepared.bodies[self.batch.episodes[0]["day"]],
            self.batch.each[0].mission[0]["target"],
        )
        return int(people["person"][max(body, 0)])

    def dataset(self) -> Dataset:
        """The episode so far, with its truth, for `view` or any analysis. It takes `record=True`."""
        if not (self.batch.options.record and self._seeded):
            raise InputError("to have an episode as a dataset, make the environment with record=True and reset it")
        return episode_dataset(self.batch.prepared, self.batch.each[0])

    def render(self) -> NDArray[np.uint8] | None:
        """A picture from above, if `render_mode` is "rgb_array"."""
        return self._renderer.draw(self.batch.each[0]) if self.render_mode else None

    @cached_property
    def _renderer(self) -> Renderer:
        return Renderer(self.batch.prepared)
