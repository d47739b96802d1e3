"""What a policy is, and what it is told."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple, Protocol

from passerby.core.arrays import Floats
from passerby.experiments.policies.memory import Memory
from passerby.experiments.policies.planning.floor_map import Bounds
from passerby.experiments.policies.sealed import Sealed
from passerby.scenarios.schema import Robot, Sensor
from passerby.sim.envs.clock import time_in
from passerby.tracks import World


class Policy(Protocol):
    """A function from an observation to an action.

    A policy may also be a class. It is then made anew for each episode, with the `Briefing` as its one argument.
    If it has a method `intention()` that returns an `Intention`, replays draw that.
    """

    def __call__(self, observation: dict[str, Any], /) -> Any:
        """The speed and the turn, each as a share of the robot's greatest."""


class Intention(NamedTuple):
    """What a policy expected at its last decision. Points are x and y on the map (m), in the order of time.

    Attributes:
        path: The points along which it meant to drive. There may be none.
        forecasts: The points of each path that it thought somebody might take, by path, moment and axis.
        probabilities: The probability of each of those paths.
    """

    path: Floats
    forecasts: Floats
    probabilities: Floats


@dataclass(frozen=True, eq=False)
class Briefing:
    """What a robot knows before an episode. It holds nothing about the people's plans or how they walk.

    Attributes:
        task: The task's name.
        period: The time between actions (s).
        robot: The scenario's `robot` section, with the radius and the limits of motion.
        sensor: The scenario's `sensor` section, with the range and the field of view.
        person_radius: The radius of a person's body (m).
        world: The map: walls, furniture, landmarks and regions. Each of them may be empty.
        bounds: The floor's least x and y, and then its greatest x and y (m). Nobody can leave it.
        corner: A point of the map near the floor, as `x + yj`. A planner that measures from it gives the same
            results wherever the map's origin lies.
        recall: The function that gives `memory`.
        clock: A function that gives the time now, as the `t` of a dataset of this place would be (s). It gives None
            among recorded people whose times are not Unix times, since those tell no time of day.
    """

    task: str
    period: float
    robot: Robot
    sensor: Sensor
    person_radius: float
    world: World
    bounds: Bounds
    corner: complex = field(repr=False)
    recall: Callable[[], Memory] = field(repr=False)
    clock: Callable[[], float | None] = field(repr=False)

    @property
    def has_target(self) -> bool:
        """Whether the task is to reach a person. In the other tasks, the goal is a place."""
        return self.task == "approach"

    @cached_property
    def memory(self) -> Memory:
        """The models that were fitted on what the robot saw here in earlier days. They are learned on first use."""
        return self.recall()

    @classmethod
    def of(cls, env: Any, memory: Memory | Callable[[], Memory] = Memory) -> "Briefing":
        """Make the briefing for an environment.

        Args:
            env: One of Passerby's environments, wrapped or not.
            memory: What the robot has learned, or a function that learns it on first use. By default, nothing.

        Returns:
            The briefing to give to a policy's class.
        """
        recall = Sealed(memory) if callable(memory) else lambda: memory
        batch = env.unwrapped.batch
        scenario, corner, edges = batch.prepared.scenario, batch.prepared.frame.corner, batch.prepared.site.segments
        fence = edges["start"][edges["fence"]] + corner
        return cls(
            task=batch.task,
            period=batch.period,
            robot=scenario.robot,
            sensor=scenario.sensor,
            person_radius=scenario.walking.radius,
            world=scenario.world.geometry(),
            bounds=(float(fence.real.min()), float(fence.imag.min()), float(fence.real.max()), float(fence.imag.max())),
            corner=corner,
            recall=recall,
            clock=Sealed(partial(time_in, batch)),
        )
