"""The Gymnasium environment."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from passerby.scenarios import Scenario
from passerby.sim.envs.episodes import episode_dataset
from passerby.sim.envs.rendering import Painter
from passerby.sim.envs.tasks import METRICS, Options
from passerby.sim.envs.worlds import Observation, Worlds, setting_of
from passerby.tracks import Dataset, InputError
from passerby.tracks.output import PathLike


class PasserbyEnv(gymnasium.Env[Observation, Any]):
    """One robot with one task, among the people of a scenario. The other keywords are those of `Options`."""

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 25}  # noqa: RUF012

    def __init__(
        self,
        task: str,
        scenario: Scenario | PathLike | None = None,
        *,
        overrides: Mapping[str, Any] | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        chosen = Options(**options)
        self.worlds = worlds = Worlds(task, setting_of(task, scenario, overrides, chosen), chosen)
        self.scenario, self.period, self.render_mode = worlds.setting.scenario, worlds.period, render_mode
        self.action_space, self.observation_space = worlds.action_space, worlds.observation_space
        self.metadata = {**self.metadata, "render_fps": max(round(1 / self.period), 1)}
        self._seeded = False
        self.__setstate__({})

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Also in a copy, these must be views of its own world."""
        vars(self).update(state)
        self._rows = [(name, rows[0]) for name, rows in self.worlds.observations.items()]
        self._action, self._outcome = self.worlds.actions[0], self.worlds.outcomes[0]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Begin an episode. A seed decides it, and those that follow, whatever the robot does."""
        super().reset(seed=seed)
        if seed is not None or not self._seeded:
            self.worlds.seed(0, self.np_random)
        self._seeded = self.worlds.episodes["over"] = True
        self.worlds.step()
        self.worlds.check_started()
        return {name: row.copy() for name, row in self._rows}, {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Drive at this share of the top speed and of the top turn rate. The last step's info has the metrics."""
        action = np.asarray(action)
        if action.shape != (2,) or action.dtype.kind not in "fiub" or not math.isfinite(sum(action.tolist())):
            raise InputError(f"an action is two finite numbers, the speed and the turn, not {action.tolist()!r:.80}")
        self._action[:] = action
        self.worlds.step()
        reward, terminated, truncated, impossible = self._outcome.tolist()
        if impossible:
            self.worlds.check_started()
        info = {"is_success": terminated > 0, "metrics": self.metrics} if terminated or truncated else {}
        return {name: row.copy() for name, row in self._rows}, reward, terminated > 0, truncated > 0, info

    @property
    def metrics(self) -> dict[str, float]:
        """Of the episode so far."""
        return {name: float(self.worlds.tallies[name][0]) for name in METRICS}

    @property
    def target(self) -> int:
        """The person to approach, as `dataset` names them, or -1."""
        episode = self.worlds.episodes[0]
        return int(self.worlds.setting.bodies[episode["day"]]["person"][max(episode["target"], 0)])

    def dataset(self) -> Dataset:
        """The episode so far, with its truth, for `view` or any analysis. It takes `record=True`."""
        if not (self.worlds.options.record and self._seeded):
            raise InputError("to have an episode as a dataset, make the environment with record=True and reset it")
        return episode_dataset(self.worlds.setting, self.worlds.each[0])

    def render(self) -> NDArray[np.uint8] | None:
        """A picture from above, if `render_mode` is "rgb_array"."""
        return self._painter.paint(self.worlds.each[0]) if self.render_mode else None

    @cached_property
    def _painter(self) -> Painter:
        return Painter(self.worlds.setting)
