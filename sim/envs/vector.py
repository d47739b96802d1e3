"""The native vector environment: one compiled call steps many batch, on every core."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.utils.seeding import np_random
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from joblib import cpu_count
from numpy.typing import NDArray

from passerby.scenarios.loader import ScenarioSource
from passerby.scenarios.values import whole_number
from passerby.sim.envs.batch import EnvBatch, Observation, prepare_scenario
from passerby.sim.envs.metrics import METRICS
from passerby.sim.envs.options import MAX_WORLDS, Options, check_reset_options, seeds_of
from passerby.sim.envs.rendering import Renderer
from passerby.sim.envs.single import PasserbyEnv
from passerby.sim.envs.spaces import write_actions
from passerby.sim.envs.state import REWARD, TERMINATED, TRUNCATED
from passerby.sim.envs.stepping import step_envs
from passerby.sim.envs.threads import Threads
from passerby.tracks import InputError

_WORTH_A_THREAD = 400  # steps of one body; waking a thread costs about as much


class PasserbyVectorEnv(VectorEnv[Observation, Any, Any]):
    """Equal, step for step, to as many `PasserbyEnv`s. The step after an end begins that world's next episode."""

    metadata: dict[str, Any] = {**PasserbyEnv.metadata, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        task: str,
        scenario: ScenarioSource | None = None,
        *,
        num_envs: int = 1,
        max_episode_steps: int | None = None,
        workers: int | None = None,
        overrides: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> None:
        chosen, num_envs = Options.of(**options), whole_number("num_envs", num_envs, 1, MAX_WORLDS)
        if chosen.record:
            raise InputError('record: only single environments keep a dataset; add vectorization_mode="sync"')
        unlimited = max_episode_steps in (None, -1)  # as for `gymnasium.make`
        self._most_steps = None if unlimited else whole_number("max_episode_steps", max_episode_steps, 1)
        workers = None if workers is None else whole_number("workers", workers, 1)
        prepared = prepare_scenario(task, scenario, overrides, chosen)
        self.batch = batch = EnvBatch(task, prepared, chosen, num_envs)
        self.num_envs, self.render_mode, self._seeded = num_envs, chosen.render_mode, False
        self.scenario, self.period = prepared.scenario, batch.period
        self._steps = np.zeros(num_envs, dtype=int)
        self.metadata = {**self.metadata, "render_fps": 1 / batch.period}
        self.single_action_space, self.single_observation_space = batch.action_space, batch.observation_space
        self.action_space = batch_space(batch.action_space, num_envs)
        self.observation_space = batch_space(batch.observation_space, num_envs)

        work = int(num_envs * batch.repeat * len(prepared.crowd.bodies) / _WORTH_A_THREAD)
        self._threads = Threads(batch, max(min(workers or min(cpu_count(), work), num_envs), 1))

    def reset(
        self, *, seed: int | Sequence[int | None] | NDArray[Any] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Begin an episode in every world, or in those of `options["reset_mask"]`.

        World i gets `seed + i`, or `seed[i]` of a sequence or an array. The first seed also seeds `np_random`.
        """
        check_reset_options(options, "reset_mask", *self.batch.reset_options)
        seeds = seeds_of(seed, self.num_envs)
        chosen = np.asarray((options or {}).get("reset_mask", [True] * self.num_envs), dtype=bool)
        if chosen.shape != (self.num_envs,) or not (self._seeded or chosen.all()):
            raise InputError(
                f"reset_mask needs a place for each of the {self.num_envs} environments, all true at first"
            )
        self.batch.reroute(np.flatnonzero(chosen).tolist(), options)
        super().reset(seed=next((one for one in seeds if one is not None), None))
        for number in np.flatnonzero(chosen).tolist():
            if seeds[number] is not None or not self._seeded:
                self.batch.seed(number, np_random(seeds[number])[0])
        self._seeded = self.batch.episodes["over"][chosen] = True
        self._steps[chosen] = 0
        if chosen.all():
            return self._advance(), {}
        self.batch.pinned.bind(step_envs, chosen)()
        return self._observed(), {}

    def step(self, actions: Any) -> tuple[Observation, Any, Any, Any, dict[str, Any]]:
        """As `PasserbyEnv.step`, with a row for each world."""
        if not self._seeded:
            raise InputError("call reset before step")
        write_actions(actions, self.batch.actions, self.batch.action_size)
        self._steps = np.where(self.batch.episodes["over"], 0, self._steps + 1)
        observation, outcomes, info = self._advance(), self.batch.outcomes, dict[str, Any]()
        terminated, truncated = outcomes[:, TERMINATED] > 0, outcomes[:, TRUNCATED] > 0
        if self._most_steps:
            truncated |= self._steps >= self._most_steps
            self.batch.episodes["over"] |= truncated
        if (ended := terminated | truncated).any():
            metrics = {name: self.batch.metrics[name] * ended for name in METRICS}
            metrics |= {f"_{name}": ended for name in METRICS}
            info = {"is_success": metrics["success"] > 0, "_is_success": ended, "metrics": metrics, "_metrics": ended}
        return observation, outcomes[:, REWARD].copy(), terminated, truncated, info

    def render(self) -> tuple[Any, ...] | None:
        """A picture of each world, if `render_mode` is "rgb_array"."""
        return tuple(map(self._renderer.draw, self.batch.each)) if self.render_mode else None

    def close_extras(self, **kwargs: Any) -> None:
        """End the threads."""
        self._threads.close()

    def _advance(self) -> Observation:
        self._threads.step()
        return self._observed()

    def _observed(self) -> Observation:
        self.batch.check_started()
        return {name: read() for name, read in self.batch.readers(slice(None))}

    @cached_property
    def _renderer(self) -> Renderer:
        return Renderer(self.batch.prepared)
