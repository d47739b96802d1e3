"""The forecaster's tuned numbers. benchmarks/tuning/forecasts.py searches for them on early hours and days."""

from typing import NamedTuple


class ForecasterSettings(NamedTuple):
    """An analogue is a moment of a training walk that is like a person's present. A particle follows one."""

    # Which moments are alike.
    velocity_weight: float = 8.0  # m of distance that a radian of the velocity's direction is worth
    trend_weight: float = 3.1  # the same for the trend
    slow: float = 1.7  # m/s; below this, speed counts for more than direction
    reach: float = 4.4  # m; a moment that is less alike is no analogue
    kernel_width: float = 0.7  # of the distance to a near analogue, so that the kernel adapts to the density
    least_width: float = 0.24  # m that is added to that width
    width_power: float = 0.4  # the kernel widens with this power of the horizon, as outcomes then vary more
    furthest: float = 3.0  # m on the floor; a walk that is further from the person says nothing of them
    reverse_weight: float = 0.64  # of a walk played backwards, since people come back along the ways that they go
    unguided_weight: float = 3.0  # analogues at `reach` that going straight on is worth

    # How a particle follows.
    pace_gain: float = 1.1  # the power of the ratio of the two speeds at which it goes along the walk
    pace_doubt: float = 1.3  # m/s between velocity and trend that halve this power, since that pace is not steady
    pace_offset: float = 0.088  # m/s added to both speeds first, since the ratio of two slow ones is noise
    pace_seconds: float = 110.0  # s in which that pace returns to the walk's own
    trend_share: float = 0.9  # of the trend in a person's speed; the rest is the velocity's
    latest_share: float = 0.65  # of the latest velocity in the velocity that a particle starts with
    inertia: float = 0.94  # s in which its own velocity gives way to the walk's
    merge_seconds: float = 12.0  # s in which it closes the sideways gap to the walk

    # How it goes on where a walk ends.
    link_distance: float = 1.5  # m; with the next two, the differences at which another walk counts for far less
    link_velocity: float = 1.0  # m/s
    link_trend: float = 0.6  # m/s
    memory: float = 5.0  # s over which a particle remembers its direction and speed
    link_inertia: float = 0.5  # the share of the difference in velocity that it carries into the next walk
    full_progress: float = 0.18  # of a usual walk's length, that another walk must go further to count fully
    least_progress: float = 0.072  # of full progress; where other walks go on less, this is the edge of what was seen
    progress_power: float = 0.3  # its weight is multiplied by this power of that progress
    leaving_weight: float = 0.004  # what is left of its weight once it passes that edge

    # How far samples stray from their particles, which sets the share of outcomes that a region holds.
    drift: float = 0.05  # m/s along each axis, on a walk
    drift_by_change: float = 0.38  # of the gap between the person's latest velocity and their trend, which is added
    link_drift: float = 0.1  # m/s more once it has changed walks
    unguided_drift: float = 0.35  # m/s, off any walk
    drift_seconds: float = 1.0  # s for which a drift lasts
