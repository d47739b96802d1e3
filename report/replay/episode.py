"""What a replay adds for a policy's episode: its goals, its events, what the policy expected, and how it ended."""

from typing import NamedTuple

from passerby.core.arrays import Floats


class TimedGoal(NamedTuple):
    """Where the robot is bound, from the time `t` on."""

    t: float
    at: Floats
    radius: float


class Event(NamedTuple):
    """An intrusion or another event. `t` and `at` are the time and the place of its closest approach."""

    kind: str
    start: float
    end: float
    t: float
    at: Floats
    person: str  # or empty
    tracked: Floats  # a row of start and end for each time in which the robot tracked them
    words: str


class Decision(NamedTuple):
    """What the policy expected, from the time `t` until `end`."""

    t: float
    end: float
    path: Floats
    forecasts: list[tuple[float, Floats]]  # each with its probability


class EpisodeOutcome(NamedTuple):
    """The result of an episode, in a few words and in sentences."""

    success: bool
    verdict: str  # such as "failed: collision"
    scores: str
    story: str
    faults: list[str]  # why a part of the episode could not be recorded


class RecordedEpisode(NamedTuple):
    """A policy's episode, which began at the time `start`."""

    start: float
    outcome: EpisodeOutcome
    goals: list[TimedGoal]
    target: int  # among the scene's people, or -1
    events: list[Event]
    decisions: list[Decision]
