"""The keys of a scenario that each way of running it has no use for.

One scenario file serves datasets, environments and recordings alike, so it may hold them all. An override is made
for one run, so one that could change nothing is a mistake, and is refused.
"""

from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any

from passerby.core.errors import InputError
from passerby.scenarios.schema import Scenario


def _because(cause: str, keys: str) -> dict[str, str]:
    return dict.fromkeys(keys.split(), cause)


_NOT_CUT = _because("only `simulate` cuts encounters", "encounters")
IN_STAGED_DATASETS = {
    **_because("staged encounters are recorded whole; see staging.noise and staging.rate", "sensor tracker"),
    **_because("staging.robot_speed sets it", "robot.max_speed"),
    **_because("staging.policies sets it", "robot.policy"),
    **_because("staging.margin sets it", "walking.margin"),
    **_because("each staged encounter draws a side", "walking.keep"),
    **_because("a staged robot never charges", "robot.charger"),
}
IN_EPISODES = {
    **_NOT_CUT,
    **_because("the task decides how long an episode lasts", "run"),
    **_because("the policy drives the robot; see robot.max_speed", "staging.robot_speed"),
    **_because("the policy drives the robot", "staging.margin staging.policies"),
    **_because("the task decides when an episode ends", "staging.parting"),
    **_because("the robot sees through its tracker; see tracker.noise and clock.step", "staging.noise staging.rate"),
}
WITHOUT_A_SCRIPT = _because(
    "the policy drives the robot",
    "robot.policy robot.charger robot.patrol.*.observe robot.patrol.*.heading robot.patrol.*.departures",
)
WITHOUT_A_ROUTE = _because("only the task `navigate` reads it", "navigate people.*.meet people.*.meet_within")
WITHOUT_A_DATASET = _because("only recorded tracks are delivered in pieces", "tracker.chunk")
IN_DATASETS = {**WITHOUT_A_ROUTE, **_because("the scripted robot drives only forwards", "robot.max_reverse_speed")}
IN_RECORDINGS = {
    **IN_DATASETS,
    **_NOT_CUT,
    **_because("the recording decides how long it lasts", "run clock.days"),
    **_because("the people are those of the recording", "people"),
    **_because(
        "the robot and the recorded people ignore each other",
        "robot.policy walking.model walking.horizon walking.margin",
    ),
}
AMONG_RECORDED_PEOPLE = _because(
    "recorded people keep to their tracks",
    "walking.model walking.horizon walking.margin walking.keep clock.days clock.hours",
)
WITH_OWN_LANDMARKS = _because("the data have landmarks of their own; replace them with --landmarks", "world.landmarks")


def unused_in_episodes(scenario: Scenario | None, *, takes_route: bool, record: bool) -> dict[str, str]:
    """The keys that an environment ignores, with their causes. Without a `scenario`, those that it ignores in any."""
    return {
        **IN_EPISODES,
        **WITHOUT_A_SCRIPT,
        **({} if record else WITHOUT_A_DATASET),
        **({} if takes_route else WITHOUT_A_ROUTE),
        **(AMONG_RECORDED_PEOPLE if scenario and scenario.recording else {}),
    }


def refuse_unused(overrides: Mapping[str, Any] | None, unused: Mapping[str, str]) -> None:
    """Raise if an override sets one of the `unused` keys, or anything under one. They map to their causes."""
    for key in _keys_set(overrides or {}):
        for pattern, cause in unused.items():
            if fnmatchcase(f"{key}.", f"{pattern}.*"):
                raise InputError(f"{key}: this would have no effect, because {cause}")


def _keys_set(overrides: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in overrides.items():
        if isinstance(value, Mapping):
            yield from _keys_set(value, f"{prefix}{key}.")
        elif value is not None:
            yield f"{prefix}{key}"
