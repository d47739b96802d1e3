"""Any number of environments of one task, and their spaces. The single and the vector environment both are this."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from passerby.core.cells import CELL
from passerby.core.errors import InputError, lookup, reading
from passerby.core.files.output import PathLike
from passerby.core.jit import Records
from passerby.core.memory import side_by_side
from passerby.core.pinning import Pinned
from passerby.scenarios.loader import ScenarioSource, load_scenario
from passerby.sim.assembly import build_settings
from passerby.sim.envs import spaces
from passerby.sim.envs.metrics import EpisodeMetrics
from passerby.sim.envs.options import TARGETS, Options
from passerby.sim.envs.routes import plan_route
from passerby.sim.envs.state import (
    IMPOSSIBLE,
    WARM_UP,
    EnvState,
    Episode,
    Estimate,
    Mission,
    ObservationBuffers,
    PlannedWalk,
    Route,
    Timetable,
)
from passerby.sim.envs.stepping import step_envs
from passerby.sim.envs.tasks.registry import TASKS
from passerby.sim.envs.timetable import PreparedScenario, prepare
from passerby.sim.output.buffers import build_log, capacity, filled, with_rows
from passerby.sim.sensing.sensor import build_proximity, build_sensor
from passerby.sim.sensing.tracker import build_tracker
from passerby.sim.state import NOBODY
from passerby.sim.unused_settings import (
    refuse_unused,
    unused_in_episodes,
)
from passerby.sim.world.local_frame import furniture_corners
from passerby.sim.world.navigation import LONGEST_WAY

Observation = dict[str, Any]
_SHORTEST_PATROL = 4.0  # m, there and back


def prepare_scenario(
    task: str, scenario: ScenarioSource | None, overrides: Mapping[str, Any] | None, options: Options
) -> PreparedScenario:
    """Load and prepare the scenario, or else the task's own."""
    source = lookup("task", task, TASKS).scenario if scenario is None else scenario
    loaded = load_scenario(source, overrides)
    refuse_unused(overrides, unused_in_episodes(loaded, takes_route=TASKS[task].takes_route, record=options.record))
    with reading(source if isinstance(source, PathLike) else "scenario"):
        return prepare(loaded, options.days_seed)


class EnvBatch:
    """Their arrays have a row for each environment, and `step` fills them in."""

    def __init__(self, task: str, prepared: PreparedScenario, options: Options, count: int = 1) -> None:
        scenario, self.task, self.prepared, self.options = prepared.scenario, task, prepared, options
        self.period = scenario.clock.step if options.period is None else options.period
        self.repeat = self.period / scenario.clock.step
        self.action_space = spaces.action_space(prepared)
        self.action_size = self.action_space.shape[0]
        self._reach = math.hypot(*prepared.site.cells.shape) * CELL
        self.observation_space = spaces.observation_space(prepared, options.people, self._reach + 1)
        self.observations = {
            name: np.zeros((count, *(space.shape or ())), space.dtype) for name, space in self.observation_space.items()
        }
        self.observations["tracks"][:] = NOBODY
        self.observations["robot"] = np.zeros((count, 6))  # the step writes doubles, whatever the space holds
        self.actions, self.outcomes = np.zeros((count, 3)), np.zeros((count, 4))
        self.metrics, self.episodes = EpisodeMetrics.array(count), Episode.array(count)
        self.episodes["task"], self.episodes["repeat"] = list(TASKS).index(task), self.repeat
        self.episodes["recording"], self.episodes["over"] = options.record, True
        self._route, self._rerouted = plan_route(scenario, prepared.site), set[int]()
        self.each = self._build(count)
        self.pinned = Pinned(self.each)
        self.step: Callable[[], None] = self.pinned.bind(step_envs)
        if options.record:
            self._room = capacity(self.each[0].log)  # for the rows of one call
            self._full = np.zeros_like(self._room)
            self._step, self.step = self.step, self._step_recording

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is built anew, and then given the contents of all that changes."""
        routes = {number: self.each[number].route for number in self._rerouted}
        state = self._changing(), filled(self.each[0].log) if self.options.record else None, routes
        return EnvBatch, (self.task, self.prepared, self.options, len(self.each)), state

    def __setstate__(self, state: tuple[list[NDArray[Any]], list[Records] | None, dict[int, Route]]) -> None:
        arrays, log, routes = state
        for own, given in zip(self._changing(), arrays, strict=True):
            own[...] = given
        if log:
            self._grow_log(log)
        for number, route in routes.items():
            self._set_route(number, route)

    def _changing(self) -> list[NDArray[Any]]:
        """All but what is shared, what is scratch, and the rows of the logs, which only a recording keeps."""
        crowd = self.prepared.crowd
        left_out = [*self.prepared.site, *self.each[0].timetable, crowd.legs, crowd.recorded_t, crowd.recorded_at]
        for env in self.each:
            left_out += [env.memory, env.route.ways, env.walker_way, env.robot_way, *env.log[-len(env.log.rows) :]]
        identities = set(map(id, left_out))
        return [array for array in _arrays(tuple(self.each)) if id(array) not in identities]

    def reroute(self, numbers: Iterable[int], options: Mapping[str, Any] | None) -> None:
        """Give these environments the `start` and `goal` among the options of `reset`, or else their usual route."""
        route, config = self._route, self.prepared.scenario.navigate
        if {"start", "goal"} & set(options := options or {}):
            ends = options.get("start", config.start), options.get("goal", config.goal)
            if any(end is None for end in ends):
                raise InputError(
                    "give both start and goal, since this scenario has no navigate.start and navigate.goal"
                )
            route = plan_route(self.prepared.scenario, self.prepared.site, ends)
        for number in numbers:
            if route is not self._route or number in self._rerouted:
                self._set_route(number, route)

    def _set_route(self, number: int, route: Route) -> None:
        (self._rerouted.discard if route is self._route else self._rerouted.add)(number)
        self.each[number] = self.each[number]._replace(route=route)
        self.pinned.replace(number, self.each[number])

    @property
    def reset_options(self) -> tuple[str, ...]:
        """The options of `reset` that the task takes."""
        return ("start", "goal") if TASKS[self.task].takes_route else ()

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
            raise InputError(
                f"{self.task}: found no start for an episode in this scenario; {TASKS[self.task].no_start}"
            )

    def _build(self, count: int) -> list[EnvState]:
        scenario, site, model = self.prepared.scenario, self.prepared.site, self.prepared.crowd
        timetable, settings, rewards = self._timetable(), build_settings(scenario), self.options.rewards
        sensor = build_sensor(scenario.sensor, len(site.segments), len(model.bodies))
        tracker = build_tracker(
            scenario.tracker, furniture_corners(scenario), settings.dt, len(model.bodies), np.random.SeedSequence(0)
        )
        logged = math.ceil(max(self.repeat, WARM_UP / settings.dt)) + 1 if self.options.record else 1
        rows = {**dict.fromkeys(("lidar", "velocity"), np.zeros((count, 0), np.float32)), **self.observations}
        missions, proximity = Mission.array(count), build_proximity(len(site.segments))
        own = model, sensor, tracker, proximity, Estimate.array(len(tracker.targets))
        shared = [model.legs, model.recorded_t, model.recorded_at, tracker.corners]
        shared += [proximity.cosines, proximity.sines, sensor.scanner.cosines, sensor.scanner.sines]
        originals = [array for array in _arrays(own) if not any(array is one for one in shared)]

        def build(i: int) -> EnvState:
            memory, copies = side_by_side(originals)
            by_id = dict(zip(map(id, originals), copies, strict=True))
            crowd, sensor, tracker, scanner, estimates = _replaced(own, by_id)
            return EnvState(
                crowd=crowd,
                site=site,
                settings=settings,
                sensor=sensor,
                tracker=tracker,
                log=build_log(len(tracker.targets), logged)[0],
                timetable=timetable,
                route=self._route,
                buffers=ObservationBuffers(
                    **{name: array[i] for name, array in rows.items()},
                    scanner=scanner,
                    estimates=estimates,
                    order=np.zeros(self.options.people + 1, np.int64),
                    reach=self._reach,
                    corner=self.prepared.frame.corner,
                ),
                rewards=rewards,
                episode=self.episodes[i : i + 1],
                mission=missions[i : i + 1],
                metrics=self.metrics[i : i + 1],
                stream=np.zeros(1, np.uint64),
                walker_way=np.zeros(LONGEST_WAY, np.complex128),
                robot_way=np.zeros(LONGEST_WAY, np.complex128),
                action=self.actions[i],
                outcome=self.outcomes[i],
                memory=memory,
            )

        return [build(i) for i in range(count)]

    def _timetable(self) -> Timetable:
        """With only the walks of the people that `target` names."""
        timetable, target, task = self.prepared.timetable, self.options.target, TASKS[self.task]
        anomalous = self.prepared.bodies[0]["anomaly"].to_numpy(bool)[timetable.walks["body"]]
        walks = timetable.walks[np.isin(anomalous, TARGETS[target])]
        if not len(walks):
            if task.needs_walkers or target != "anyone":
                who = "nobody" if target == "anyone" else f"nobody {target}"
                raise InputError(f"{self.task}: {who} ever walks here")
            walks = PlannedWalk.array(1)
            walks["body"] = walks["start"] = NOBODY
        has_route = task.takes_route and len(self._route.ways)
        if task.needs_patrol and not has_route and len(timetable.patrol) * CELL < _SHORTEST_PATROL:
            raise InputError(f"{self.task}: robot.patrol needs two waypoints that are 2 m apart or more")
        return timetable._replace(walks=walks)


def _arrays(state: Any) -> Iterator[NDArray[Any]]:
    if isinstance(state, np.ndarray):
        yield state
    for part in state if isinstance(state, tuple) else ():
        yield from _arrays(part)


def _replaced(state: Any, copies: Mapping[int, NDArray[Any]]) -> Any:
    """Nested tuples, in which each array whose id is in `copies` is replaced by its copy."""
    if isinstance(state, tuple):
        return getattr(state, "_make", tuple)([_replaced(part, copies) for part in state])
    return copies.get(id(state), state)
