"""People who follow recorded tracks instead of walking.

Each track is a leg: `spot` is its first pose and `goal` its last, in the crowd's recorded arrays.
"""

from passerby.core.jit import jitable
from passerby.sim.state import Crowd
from passerby.tracks.paths import MAX_GAP

_SLACK = 1e-6  # s


@jitable
def play_back(crowd: Crowd) -> None:
    """Put each person where their track is now. They are absent between tracks and in long gaps."""
    clock, t, at = crowd.clock[0], crowd.recorded_t, crowd.recorded_at
    for i in range(1, len(crowd.bodies)):
        me = crowd.bodies[i]
        if me.walking and clock.now > t[me.goal] + _SLACK:
            me.walking = me.present = False
            continue
        following = crowd.legs[crowd.legs[me.leg].next]
        if not me.walking and clock.now >= following.earliest - _SLACK:
            me.leg, me.spot, me.goal = crowd.legs[me.leg].next, following.spot, following.goal
            me.walking, me.walk, clock.walks = True, clock.walks, clock.walks + 1
        if me.walking:
            while me.spot + 1 < me.goal and t[me.spot + 1] <= clock.now:
                me.spot += 1
            later = min(me.spot + 1, me.goal)
            gap = t[later] - t[me.spot]
            me.present = 0 < gap <= MAX_GAP
            if me.present:
                me.at = at[me.spot] + (at[later] - at[me.spot]) * ((clock.now - t[me.spot]) / gap)
