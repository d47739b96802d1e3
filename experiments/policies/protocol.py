"""What a policy is, and what it is told."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Protocol
from weakref import WeakKeyDictionary

from passerby.experiments.policies.memory import Memory
from passerby.scenarios.schema import Robot, Sensor
from passerby.sim.world.navigation import Site
from passerby.tracks import World


class Policy(Protocol):
    """A function from an observation to an action.

    A policy may also be a class. It is then made anew for each episode, with the `Briefing` as its one argument.
    """

    def __call__(self, observation: dict[str, Any], /) -> Any:
        """The speed and the turn, each as a share of the robot's greatest."""


class _Sealed:
    """Calls a function without holding it. Learning runs the scenario, and a policy must not be handed that."""

    def __init__(self, recall: Callable[[], Memory]) -> None:
        _RECALLS[self] = recall

    def __call__(self) -> Memory:
        return _RECALLS[self]()

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy holds what was learned."""
        return partial, (copy, self())


_RECALLS: WeakKeyDictionary[_Sealed, Callable[[], Memory]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Briefing:
    """What a robot knows before it sets out: its task, itself, the map, and what it has learned. Nobody's plans."""

    task: str
    period: float  # s between actions
    robot: Robot
    sensor: Sensor
    person_radius: float
    world: World
    site: Site = field(repr=False)  # the world in cells, with the way to each landmark
    corner: complex = field(repr=False)  # on the map, of the frame that the site is in
    recall: Callable[[], Memory] = field(repr=False)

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
        recall = _Sealed(memory) if callable(memory) else lambda: memory
        worlds = env.unwrapped.batch
        scenario, site = worlds.prepared.scenario, worlds.prepared.site
        site = site._replace(spots=site.spots[:0].copy())  # where people will stand is on no map
        robot, sensor, world = scenario.robot, scenario.sensor, scenario.world.geometry()
        corner = worlds.prepared.frame.corner
        return cls(worlds.task, worlds.period, robot, sensor, scenario.walking.radius, world, site, corner, recall)
