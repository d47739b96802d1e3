"""The action and observation spaces of the environments."""

import math
import struct
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from passerby.core.cells import CELL
from passerby.core.errors import InputError
from passerby.sim.envs.perception import FASTEST
from passerby.sim.envs.state import LONGEST_EPISODE
from passerby.sim.envs.timetable import PreparedScenario
from passerby.sim.robot.registry import KINEMATICS
from passerby.sim.sensing.sensor import PROXIMITY_BEAMS, PROXIMITY_RANGE
from passerby.sim.state import NOBODY

_SINGLE_REACH = 1024.0  # m from the map's origin, within which single precision holds a tenth of a millimetre
_SLACK = 1.001  # for rounding
_ACTION = struct.Struct("3d")


def action_space(prepared: PreparedScenario) -> spaces.Box:
    """The speed ahead and the turn; and the speed to the left, for a robot that can move sideways."""
    return spaces.Box(-1.0, 1.0, (2 + KINEMATICS[prepared.scenario.robot.kinematics].sideways,), np.float32)


def write_actions(given: Any, rows: NDArray[np.float64], numbers: int) -> None:
    """Check an action or a batch of them, and copy it into `rows`. The last of three `numbers` may be left out."""
    actions = np.asarray(given)
    shape = actions.shape
    if len(shape) == rows.ndim and shape[-1] in (2, numbers) and actions.dtype.kind in "fiub":
        if len(shape) == 1:  # Python is quicker than NumPy for so few
            ahead, turn, left = (*actions.tolist(), 0.0)[:3]
            if math.isfinite(ahead + turn + left):
                _ACTION.pack_into(rows, 0, ahead, turn, left)  # type: ignore[arg-type]
                return
        elif len(actions) == len(rows) and np.isfinite(actions).all():
            rows[:, : shape[1]], rows[:, shape[1] :] = actions, 0.0
            return
    what = "an action is" if rows.ndim == 1 else f"actions are {len(rows)} rows of"
    third = ", and perhaps the speed to the left" * (numbers > 2)
    raise InputError(f"{what} two finite numbers, the speed and the turn{third}, not {actions.tolist()!r:.80}")


def observation_space(prepared: PreparedScenario, people: int, reach: float) -> spaces.Dict:
    """With rows for so many `people`, and offsets of up to `reach` (m)."""

    def box(low: Any, high: Any, dtype: Any = np.float32) -> spaces.Box:
        return spaces.Box(np.array(low, dtype), np.array(high, dtype), dtype=dtype)

    robot, lidar = prepared.scenario.robot, prepared.scenario.sensor.lidar
    height, width = np.array(prepared.site.cells.shape) * CELL
    low = prepared.site.origin + prepared.frame.corner
    high = low + complex(width, height)
    near = max(map(abs, [low.real, low.imag, high.real, high.imag])) < _SINGLE_REACH
    fastest, turn, half_turn = FASTEST * _SLACK, robot.max_turn_rate * _SLACK, np.float32(math.pi)
    speed, sideways = robot.max_speed * _SLACK, KINEMATICS[robot.kinematics].sideways
    backwards = speed if sideways else robot.max_reverse_speed * _SLACK
    parts: dict[str, spaces.Space[Any]] = {
        "robot": box(
            [low.real, low.imag, -half_turn, 0 - backwards, -turn, 0],
            [high.real, high.imag, half_turn, speed, turn, LONGEST_EPISODE + 1],
            np.float32 if near else np.float64,
        ),
        "goal": box([-reach, -reach, -1, -1], [reach, reach, 1, 1]),
        "people": box(
            [[-reach, -reach, -fastest, -fastest, 0, 0]] * people, [[reach, reach, fastest, fastest, 1, 1]] * people
        ),
        "tracks": spaces.Box(NOBODY, 2**31 - 2, (people,), np.int32),
        "proximity": box([0] * PROXIMITY_BEAMS, [PROXIMITY_RANGE] * PROXIMITY_BEAMS),
    }
    if sideways:
        parts["velocity"] = box([-speed] * 2, [speed] * 2)
    if lidar:
        parts["lidar"] = box([0] * lidar.beams, [lidar.range] * lidar.beams)
    return spaces.Dict(parts)
