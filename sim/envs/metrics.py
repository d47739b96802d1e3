"""The one table of metrics. The environments, the evaluations, the reports and the manual all read it."""

from typing import Annotated, Literal, NamedTuple, get_type_hints

from passerby.core.jit import Record


class Metric(NamedTuple):
    """What a metric is.

    Attributes:
        unit: Empty for a count or a share.
        better: Which way is better, or None if neither is.
        meaning: One sentence for a reader who has not seen the manual.
    """

    unit: str
    better: Literal["higher", "lower"] | None
    meaning: str


class EpisodeMetrics(Record):
    """The metrics of an episode so far. `scoring.py` adds them up."""

    success: Annotated[float, Metric("", "higher", "1 if the robot did its task in time and without a collision.")]
    timeout: Annotated[float, Metric("", "lower", "1 if the time ran out before the task was done.")]
    time: Annotated[float, Metric("s", "lower", "The length of the episode. A timeout counts its full time.")]
    path_length: Annotated[float, Metric("m", "lower", "How far the robot drove.")]
    spl: Annotated[
        float,
        Metric("", "higher", "Success weighted by path length: success, times the shortest path over the driven one."),
    ]
    contacts: Annotated[float, Metric("", "lower", "How often the robot and a person touched, whoever caused it.")]
    collisions: Annotated[float, Metric("", "lower", "How often the robot drove into a person.")]
    seen_collisions: Annotated[float, Metric("", "lower", "The collisions with a person whom its sensor could see.")]
    bumps: Annotated[float, Metric("", "lower", "How often the robot drove into a wall or furniture.")]
    intrusions: Annotated[
        float,
        Metric("person-s", "lower", "The seconds that walkers spent within 1.2 m of the robot, summed over them."),
    ]
    min_distance: Annotated[float, Metric("m", "higher", "The least distance to a person's centre, up to 7 m.")]
    time_to_collision: Annotated[
        float, Metric("s", "higher", "The least time to a contact if both had kept their velocities, up to 10 s.")
    ]
    wall_clearance: Annotated[float, Metric("m", "higher", "The least gap to a wall or furniture, up to 0.5 m.")]
    jerk: Annotated[
        float, Metric("m/s³", "lower", "How unevenly the robot drove: the mean change of its acceleration.")
    ]
    stalls: Annotated[float, Metric("", "lower", "How often the robot stood for 2 s.")]
    stalled_time: Annotated[float, Metric("s", "lower", "How long the robot stood, in all.")]
    longest_wait: Annotated[
        float, Metric("s", "lower", "The longest time for which a walker got no further than 1 m, near the robot.")
    ]


METRICS: dict[str, Metric] = {
    name: hint.__metadata__[0] for name, hint in get_type_hints(EpisodeMetrics, include_extras=True).items()
}
EVALUATION_METRICS = {  # these take more than one run of an episode, or are undefined for some episodes
    "time_to_goal": Metric("s", "lower", "The time that a successful episode took."),
    "delay": Metric("s", "lower", "The seconds that walkers lost, beyond those that they lose without the robot."),
}
