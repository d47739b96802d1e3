"""Any number of environments of one task, and their spaces. The single and the vector environment both are this."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from passerby.scenarios import Scenario, load_scenario
from passerby.sim.assembly import build_rules
from passerby.sim.envs.perception import FASTEST
from passerby.sim.envs.starts import WARM_UP
from passerby.sim.envs.state import IMPOSSIBLE, Episode, Estimate, Senses, Tally, Timetable, World
from passerby.sim.envs.stepping import step_worlds
from passerby.sim.envs.tasks import APPROACH, AVOID, TASKS, Options, Rewards
from passerby.sim.envs.timetable import LONGEST_WAY, Setting, prepare
from passerby.sim.fields import CELL
from passerby.sim.pinning import Pinned
from passerby.sim.recorder import build_log
from passerby.sim.sensor import build_eyes
from passerby.sim.state import NOBODY
from passerby.sim.tracker import build_tracker
from passerby.tracks.errors import InputError, lookup, reading
from passerby.tracks.output import PathLike

Observation = dict[str, Any]
MAX_WORLDS, MAX_PEOPLE_ROWS, MAX_PERIOD = 16_384, 2_004, 10.0
_LONGEST = 1800.0  # s of an episode


def setting_of(
    task: str, scenario: Scenario | PathLike | None, overrides: Mapping[str, Any] | None, options: Options
) -> Setting:
    """Load and prepare the scenario, or else the task's own."""
    source = lookup("task", task, TASKS).scenario if scenario is None else scenario
    loaded = load_scenario(source, overrides)
    with reading("scenario" if isinstance(source, Scenario) else source):
        return prepare(loaded, options.days_seed)


class Worlds:
    """Their arrays have a row for each world, and `step` fills them in."""

    def __init__(self, task: str, setting: Setting, options: Options, count: int = 1) -> None:
        scenario, self.task, self.setting, self.options = setting.scenario, task, setting, options
        dt, period = scenario.clock.step, scenario.clock.step if options.period is None else options.period
        if not (1 <= count <= MAX_WORLDS and 1 <= options.people <= MAX_PEOPLE_ROWS and 0 < period <= MAX_PERIOD):
            raise InputError(
                f"num_envs must be from 1 to {MAX_WORLDS}, people from 1 to {MAX_PEOPLE_ROWS}, "
                f"and period over 0 and up to {MAX_PERIOD:g} s"
            )
        self.repeat = max(round(period / dt), 1)
        self.period = self.repeat * dt
        self.action_space = spaces.Box(-1.0, 1.0, (2,), np.float32)
        self._reach = math.hypot(*setting.site.cells.shape) * CELL
        self.observation_space = _observation_space(setting, options.people, self._reach + 1)
        self.observations = {
            name: np.zeros((count, *(space.shape or ())), space.dtype) for name, space in self.observation_space.items()
        }
        self.observations["tracks"][:] = NOBODY
        self.actions, self.outcomes = np.zeros((count, 2)), np.zeros((count, 4))
        self.tallies, self.episodes = Tally.array(count), Episode.array(count)
        self.episodes["task"], self.episodes["repeat"] = TASKS[task].number, self.repeat
        self.episodes["longest"] = _LONGEST
        self.episodes["recording"], self.episodes["over"] = options.record, True
        self.each = self._build(count)
        self.pinned = Pinned(self.each)
        self.step = self.pinned.bind(step_worlds)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is built anew, and then given the contents of all that changes."""
        return Worlds, (self.task, self.setting, self.options, len(self.each)), self._changing()

    def __setstate__(self, arrays: list[NDArray[Any]]) -> None:
        for own, given in zip(self._changing(), arrays, strict=True):
            own[...] = given

    def _changing(self) -> list[NDArray[Any]]:
        shared = set(map(id, [*self.setting.site, *self.each[0].timetable, self.setting.crowd.legs]))
        return [array for array in _arrays(tuple(self.each)) if id(array) not in shared]

    def seed(self, number: int, rng: np.random.Generator) -> None:
        """Let this generator decide all the episodes to come in one world."""
        self.each[number].stream[0] = rng.integers(2**63)

    def check_started(self) -> None:
        """Raise if some world found no start for its next episode."""
        if self.outcomes[:, IMPOSSIBLE].any():
            need = "comes into the sensor's view, within reach of the patrol"
            if TASKS[self.task].number != APPROACH:
                need = "shares 3.5 m of its way with the patrol"
            raise InputError(f"{self.task}: found no start for an episode in this scenario; no walk {need}")

    def _build(self, count: int) -> list[World]:
        scenario, site, model = self.setting.scenario, self.setting.site, self.setting.crowd
        timetable, rules, rewards = self._timetable(), build_rules(scenario), _rewards(self.options.rewards)
        eyes = build_eyes(scenario.sensor, len(site.segments), len(model.bodies))
        faults = build_tracker(
            scenario.tracker, scenario.world.geometry(), rules.dt, len(model.bodies), np.random.SeedSequence(0)
        )
        logged = round((_LONGEST + 2 * WARM_UP) / rules.dt) if self.options.record else 1
        rows = {"lidar": np.zeros((count, 0), np.float32), **self.observations}
        return [
            World(
                crowd=_copied(model._replace(legs=model.legs[:0]))._replace(legs=model.legs),
                site=site,
                rules=rules,
                eyes=_copied(eyes),
                faults=_copied(faults),
                log=build_log(len(faults.targets), logged)[0],
                timetable=timetable,
                senses=Senses(
                    **{name: array[i] for name, array in rows.items()},
                    estimates=Estimate.array(len(faults.targets)),
                    order=np.zeros(self.options.people + 1, np.int64),
                    reach=self._reach,
                ),
                rewards=rewards,
                episode=self.episodes[i : i + 1],
                tally=self.tallies[i : i + 1],
                stream=np.zeros(1, np.uint64),
                path=np.zeros(LONGEST_WAY, np.complex128),
                action=self.actions[i],
                outcome=self.outcomes[i],
            )
            for i in range(count)
        ]

    def _timetable(self) -> Timetable:
        """With only the walks of the people that `target` names."""
        timetable, target, number = self.setting.timetable, self.options.target, TASKS[self.task].number
        wanted = lookup("target", target, {"anyone": [False, True], "ordinary": [False], "anomalous": [True]})
        anomalous = self.setting.bodies[0]["anomaly"].to_numpy(bool)[timetable.walks["body"]]
        walks = timetable.walks[np.isin(anomalous, wanted)]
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


def _rewards(given: Rewards | Mapping[str, float] | None) -> Rewards:
    weights = Rewards()._asdict()
    for name, weight in (given._asdict() if isinstance(given, Rewards) else given or {}).items():
        lookup("reward term", name, weights)
        if not (isinstance(weight, int | float | np.number) and math.isfinite(weight)):
            raise InputError(f"the weight of the reward term {name!r} must be a finite number, not {weight!r}")
        weights[name] = float(weight)
    return Rewards(**weights)


def _observation_space(setting: Setting, people: int, reach: float) -> spaces.Dict:
    def box(low: Any, high: Any) -> spaces.Box:
        return spaces.Box(np.array(low, np.float32), np.array(high, np.float32))

    robot, lidar, corner = setting.scenario.robot, setting.scenario.sensor.lidar, setting.site.origin
    height, width = np.array(setting.site.cells.shape) * CELL
    fastest, turn = FASTEST + 0.1, robot.max_turn_rate * 1.001
    parts: dict[str, spaces.Space[Any]] = {
        "robot": box(
            [corner.real, corner.imag, -math.pi, 0, -turn, 0],
            [corner.real + width, corner.imag + height, math.pi, robot.max_speed * 1.001, turn, _LONGEST + 1],
        ),
        "goal": box([-reach, -reach, -1, -1], [reach, reach, 1, 1]),
        "people": box(
            [[-reach, -reach, -fastest, -fastest, 0, 0]] * people, [[reach, reach, fastest, fastest, 1, 1]] * people
        ),
        "tracks": spaces.Box(NOBODY, 2**31 - 2, (people,), np.int32),
    }
    return spaces.Dict(parts | ({"lidar": box([0] * lidar.beams, [lidar.range] * lidar.beams)} if lidar else {}))
