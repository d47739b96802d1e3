"""Any number of environments of one task, and their spaces. The single and the vector environment both are this."""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from passerby.core.cells import CELL
from passerby.core.errors import InputError, lookup, reading
from passerby.core.files.output import PathLike
from passerby.core.jit import Records
from passerby.core.pinning import Pinned
from passerby.scenarios import Scenario, load_scenario
from passerby.sim.assembly import build_settings
from passerby.sim.envs.options import TARGETS, Options
from passerby.sim.envs.perception import FASTEST
from passerby.sim.envs.starts import WARM_UP
from passerby.sim.envs.state import (
    IMPOSSIBLE,
    EnvState,
    Episode,
    EpisodeMetrics,
    Estimate,
    ObservationBuffers,
    Timetable,
)
from passerby.sim.envs.stepping import step_envs
from passerby.sim.envs.tasks import APPROACH, AVOID, TASKS
from passerby.sim.envs.timetable import PreparedScenario, prepare
from passerby.sim.output.buffers import build_log, capacity, filled, with_rows
from passerby.sim.sensing.sensor import build_sensor
from passerby.sim.sensing.tracker import build_tracker
from passerby.sim.state import NOBODY
from passerby.sim.unused_settings import IN_EPISODES, WITHOUT_A_DATASET, WITHOUT_A_SCRIPT, refuse_unused
from passerby.sim.world.local_frame import furniture_corners
from passerby.sim.world.navigation import LONGEST_WAY

Observation = dict[str, Any]
_LONGEST = 1800.0  # s of an episode
_SINGLE_REACH = 1024.0  # m from the map's origin, within which single precision holds a tenth of a millimetre


def prepare_scenario(
    task: str, scenario: Scenario | PathLike | None, overrides: Mapping[str, Any] | None, options: Options
) -> PreparedScenario:
    """Load and prepare the scenario, or else the task's own."""
    source = lookup("task", task, TASKS).scenario if scenario is None else scenario
    loaded = load_scenario(source, overrides)
    refuse_unused(overrides, IN_EPISODES | WITHOUT_A_SCRIPT | ({} if options.record else WITHOUT_A_DATASET))
    with reading("scenario" if isinstance(source, Scenario) else source):
        return prepare(loaded, options.days_seed)


class EnvBatch:
    """Their arrays have a row for each world, and `step` fills them in."""

    def __init__(self, task: str, prepared: PreparedScenario, options: Options, count: int = 1) -> None:
        scenario, self.task, self.prepared, self.options = prepared.scenario, task, prepared, options
        self.period = scenario.clock.step if options.period is None else options.period
        self.repeat = self.period / scenario.clock.step
        self.action_space = spaces.Box(-1.0, 1.0, (2,), np.float32)
        self._reach = math.hypot(*prepared.site.cells.shape) * CELL
        self.observation_space = _observation_space(prepared, options.people, self._reach + 1)
        self.observations = {
            name: np.zeros((count, *(space.shape or ())), space.dtype) for name, space in self.observation_space.items()
        }
        self.observations["tracks"][:] = NOBODY
        self.observations["robot"] = np.zeros((count, 6))  # the step writes doubles, whatever the space holds
        self.actions, self.outcomes = np.zeros((count, 2)), np.zeros((count, 4))
        self.metrics, self.episodes = EpisodeMetrics.array(count), Episode.array(count)
        self.episodes["task"], self.episodes["repeat"] = TASKS[task].number, self.repeat
        self.episodes["longest"] = _LONGEST
        self.episodes["recording"], self.episodes["over"] = options.record, True
        self.each = self._build(count)
        self.pinned = Pinned(self.each)
        self.step: Callable[[], None] = self.pinned.bind(step_envs)
        if options.record:
            self._room = capacity(self.each[0].log)  # for the rows of one call
            self._full = np.zeros_like(self._room)
            self._step, self.step = self.step, self._step_recording

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is built anew, and then given the contents of all that changes."""
        state = self._changing(), filled(self.each[0].log) if self.options.record else None
        return EnvBatch, (self.task, self.prepared, self.options, len(self.each)), state

    def __setstate__(self, state: tuple[list[NDArray[Any]], list[Records] | None]) -> None:
        for own, given in zip(self._changing(), state[0], strict=True):
            own[...] = given
        if state[1]:
            self._grow_log(state[1])

    def _changing(self) -> list[NDArray[Any]]:
        """All but the rows of the logs, which only a recording keeps."""
        shared = set(map(id, [*self.prepared.site, *self.each[0].timetable, self.prepared.crowd.legs]))
        shared |= {id(buffer) for env in self.each for buffer in env.log[-len(env.log.rows) :]}
        return [array for array in _arrays(tuple(self.each)) if id(array) not in shared]

    def _step_recording(self) -> None:
        """Only a single environment records. Its log grows with the episode, and always has room for one more call."""
        self._step()
        if ((log := self.each[0].log).rows > self._full).any():
            self._grow_log(filled(log))

    def _grow_log(self, rows: list[Records]) -> None:
        log = with_rows(self.each[0].log, rows, self._room)
        self.each[0], self._full = self.each[0]._replace(log=log), capacity(log) - self._room
        self.pinned.replace(0, self.each[0])

    def readers(self, which: int | slice) -> list[tuple[str, Callable[[], NDArray[Any]]]]:
        """For each key of the observation, a call that copies these worlds' rows, in the type of its space."""
        parts = ((name, rows[which], self.observation_space[name].dtype) for name, rows in self.observations.items())
        return [
            (name, rows.copy if rows.dtype == dtype else partial(rows.astype, dtype)) for name, rows, dtype in parts
        ]

    def seed(self, number: int, rng: np.random.Generator) -> None:
        """Let this generator decide all the episodes to come in one world."""
        self.each[number].stream[0] = rng.integers(2**63)

    def check_started(self) -> None:
        """Raise if some world found no start for its next episode."""
        if self.outcomes[:, IMPOSSIBLE].any():
            need = "is tracked within reach of the patrol; see sensor.range, tracker.confirmation and tracker.misses"
            if TASKS[self.task].number != APPROACH:
                need = "shares 3.5 m of its way with the patrol"
            raise InputError(f"{self.task}: found no start for an episode in this scenario; no walk {need}")

    def _build(self, count: int) -> list[EnvState]:
        scenario, site, model = self.prepared.scenario, self.prepared.site, self.prepared.crowd
        timetable, settings, rewards = self._timetable(), build_settings(scenario), self.options.rewards
        sensor = build_sensor(scenario.sensor, len(site.segments), len(model.bodies))
        tracker = build_tracker(
            scenario.tracker, furniture_corners(scenario), settings.dt, len(model.bodies), np.random.SeedSequence(0)
        )
        logged = math.ceil(max(self.repeat, WARM_UP / settings.dt)) + 1 if self.options.record else 1
        rows = {"lidar": np.zeros((count, 0), np.float32), **self.observations}
        return [
            EnvState(
                crowd=_copied(model._replace(legs=model.legs[:0]))._replace(legs=model.legs),
                site=site,
                settings=settings,
                sensor=_copied(sensor),
                tracker=_copied(tracker),
                log=build_log(len(tracker.targets), logged)[0],
                timetable=timetable,
                buffers=ObservationBuffers(
                    **{name: array[i] for name, array in rows.items()},
                    estimates=Estimate.array(len(tracker.targets)),
                    order=np.zeros(self.options.people + 1, np.int64),
                    reach=self._reach,
                    corner=self.prepared.frame.corner,
                ),
                rewards=rewards,
                episode=self.episodes[i : i + 1],
                metrics=self.metrics[i : i + 1],
                stream=np.zeros(1, np.uint64),
                path=np.zeros(LONGEST_WAY, np.complex128),
                action=self.actions[i],
                outcome=self.outcomes[i],
            )
            for i in range(count)
        ]

    def _timetable(self) -> Timetable:
        """With only the walks of the people that `target` names."""
        timetable, target, number = self.prepared.timetable, self.options.target, TASKS[self.task].number
        anomalous = self.prepared.bodies[0]["anomaly"].to_numpy(bool)[timetable.walks["body"]]
        walks = timetable.walks[np.isin(anomalous, TARGETS[target])]
        if not len(walks) and (number != AVOID or target != "anyone"):
            raise InputError(f"{self.task}: {'nobody' if target == 'anyone' else f'nobody {target}'} ever walks here")
        if number != APPROACH and len(timetable.patrol) * CELL < 4:
            raise InputError(f"{self.task}: robot.patrol needs two waypoints that are 2 m apart or more")
        return timetable._replace(walks=walks)


def _arrays(state: Any) -> Iterator[NDArray[Any]]:
    if isinstance(state, np.ndarray):
        yield state
    for part in state if isinstance(state, tuple) else ():
        yield from _arrays(part)


def _copied(state: Any) -> Any:
    if isinstance(state, tuple):
        return type(state)(*map(_copied, state))
    return state.copy() if isinstance(state, np.ndarray) else state


def _observation_space(prepared: PreparedScenario, people: int, reach: float) -> spaces.Dict:
    def box(low: Any, high: Any, dtype: Any = np.float32) -> spaces.Box:
        return spaces.Box(np.array(low, dtype), np.array(high, dtype), dtype=dtype)

    robot, lidar = prepared.scenario.robot, prepared.scenario.sensor.lidar
    height, width = np.array(prepared.site.cells.shape) * CELL
    low = prepared.site.origin + prepared.frame.corner
    high = low + complex(width, height)
    near = max(map(abs, [low.real, low.imag, high.real, high.imag])) < _SINGLE_REACH
    fastest, turn, half_turn = FASTEST + 0.1, robot.max_turn_rate * 1.001, np.float32(math.pi)
    parts: dict[str, spaces.Space[Any]] = {
        "robot": box(
            [low.real, low.imag, -half_turn, 0, -turn, 0],
            [high.real, high.imag, half_turn, robot.max_speed * 1.001, turn, _LONGEST + 1],
            np.float32 if near else np.float64,
        ),
        "goal": box([-reach, -reach, -1, -1], [reach, reach, 1, 1]),
        "people": box(
            [[-reach, -reach, -fastest, -fastest, 0, 0]] * people, [[reach, reach, fastest, fastest, 1, 1]] * people
        ),
        "tracks": spaces.Box(NOBODY, 2**31 - 2, (people,), np.int32),
    }
    return spaces.Dict(parts | ({"lidar": box([0] * lidar.beams, [lidar.range] * lidar.beams)} if lidar else {}))
