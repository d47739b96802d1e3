"""The side on which a person passes the robot."""

import numpy as np

from passerby.core.arrays import Floats, Ints, owners
from passerby.qsr.encounters.logistic import fit_weights
from passerby.tracks.paths import Encounters

LEFT, RIGHT, NEITHER = 0, 1, -1
SPANS = (0.3, 0.6, 1.2)  # s over which velocities are measured: short is recent, and long is steady
_NEAR_MISS = 0.3  # m; beyond a predicted miss of about this size, the side is clear
_SWEEP = 0.6  # rad through which the line between the two must turn, for there to have been a pass
_AROUND = 1.0  # s on either side of the closest approach
_LEADS = (0.7, 1.4, 2.1, 3.0)  # s before the closest approach, at which training examples are cut


def passing_sides(encounters: Encounters) -> tuple[Ints, Floats]:
    """Find the side on which each person passed.

    As in QTC, `LEFT` is to the left of the line from the person to the robot: they keep it on their right.

    Args:
        encounters: whole encounters.

    Returns:
        `LEFT`, `RIGHT` or `NEITHER` for each, and the time of its closest approach in seconds.
    """
    human, robot = np.ascontiguousarray(encounters.localised().xy).view(np.complex128).T
    line, own = robot - human, owners(encounters.lengths)
    closest = encounters.t[np.lexsort((np.abs(line), own))[encounters.first]]
    near = (np.abs(encounters.t - closest[own]) <= _AROUND)[1:] & (own[1:] == own[:-1])
    sweep = np.bincount(own[1:], np.angle(line[1:] * line[:-1].conj()) * near, len(encounters))
    return np.select([sweep < -_SWEEP, sweep > _SWEEP], [LEFT, RIGHT], NEITHER), closest


def until(encounters: Encounters, times: Floats) -> Encounters:
    """Each encounter up to its time, and at least its first pose."""
    own = owners(encounters.lengths)
    lengths = np.bincount(own, encounters.t <= times[own], len(encounters)).astype(np.int64).clip(1)
    return encounters.cut(np.zeros_like(lengths), lengths)


def misses(encounters: Encounters, spans: tuple[float, ...] = SPANS) -> Floats:
    """By how much, and to which side, the two would miss at their velocity over each of `spans`; squashed to ±1.

    Shares of time in QTC states predict the side worse than this does, and transfer worse between places.
    """
    both = np.ascontiguousarray(encounters.localised().xy).view(np.complex128)
    lines = both[:, 1] - both[:, 0]
    now, columns = lines[encounters.last], []
    for span in spans:
        change = now - lines[encounters.first + until(encounters, encounters.t[encounters.last] - span).lengths - 1]
        columns.append(np.tanh((np.sign(change) * now.conj()).imag / _NEAR_MISS))
    return np.column_stack(columns)


def fit_sides(encounters: Encounters) -> Floats:
    """Weights for `logistic.logits` on `misses`. Each pass labels itself, and is also learned as its mirror image."""
    sides, closest = passing_sides(encounters)
    passes, sides, closest = encounters[sides != NEITHER], sides[sides != NEITHER], closest[sides != NEITHER]
    views = [misses(until(passes, closest - lead)) for lead in _LEADS]
    return fit_weights(
        [np.vstack([view, -view]) for view in views], np.append(sides, 1 - sides), 2, 1.0, calibrate=False
    )
