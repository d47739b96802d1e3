"""The categories of TrajNet++ scenes (Kothari et al. 2021), with the thresholds of its official tools."""

import numpy as np
import pandas as pd

from passerby.core.arrays import Floats

OBSERVED, PREDICTED = 9, 12  # frames of a scene
STATIC, LINEAR, INTERACTING, NON_INTERACTING = 1, 2, 3, 4
LEADER_FOLLOWER, COLLISION_AVOIDANCE, GROUP, OTHER = 1, 2, 3, 4
Tag = tuple[int, list[int]]

_STATIC_WITHIN = 1.0  # m, from the first pose to the last
_LINEAR_WITHIN = 0.5  # m, from a Kalman filter's forecast to the last pose
_REACH, _CONE = 5.0, 15.0  # m, and degrees to either side
_BESIDE = 45.0  # degrees to either side of abreast
_GROUP_MEAN, _GROUP_DEVIATION = 0.8, 0.2  # m, of the distance between companions
_FOLLOWING = 5  # frames
_STRIDE = 3  # frames over which a direction is taken
_EM_ROUNDS = 10
_PROCESS_NOISE, _SENSOR_NOISE = 1e-5, 0.05**2  # m², before fitting
_BATCH = 10_000  # scenes
_STEP = np.kron(np.eye(2), [[1.0, 1.0], [0.0, 1.0]])  # of the state x, vx, y, vy


def scene_tags(scenes: pd.DataFrame, poses: pd.DataFrame) -> list[Tag]:
    """The type and the subtypes of each scene.

    Args:
        scenes: `p,s,e`, the person and the first and last frames. All are equally long.
        poses: `f,p,x,y` in metres, with the rows of each person together and in order.
    """
    length = int(scenes["e"].iloc[0] - scenes["s"].iloc[0]) + 1
    starts = pd.MultiIndex.from_frame(poses[["p", "f"]]).get_indexer(pd.MultiIndex.from_frame(scenes[["p", "s"]]))
    xy = poses[["x", "y"]].to_numpy()
    paths = xy[starts[:, None] + np.arange(length)]
    types = np.where(np.hypot(*(paths[:, -1] - paths[:, 0]).T) < _STATIC_WITHIN, STATIC, NON_INTERACTING)
    if length < OBSERVED + PREDICTED:
        return [(int(kind), []) for kind in types]
    moving = np.flatnonzero(types != STATIC)
    for start in range(0, len(moving), _BATCH):
        batch = moving[start : start + _BATCH]
        errors = np.hypot(*(forecast(paths[batch, :OBSERVED]) - paths[batch, -1]).T)
        types[batch[errors < _LINEAR_WITHIN]] = LINEAR
    tags: list[Tag] = [(int(kind), []) for kind in types]
    order = np.argsort(poses["f"].to_numpy(), kind="stable")
    frames, people, at = poses["f"].to_numpy()[order], poses["p"].to_numpy()[order], (xy @ [1, 1j])[order]
    for scene, (person, first) in enumerate(zip(scenes["p"], scenes["s"], strict=True)):
        if types[scene] == NON_INTERACTING:
            rows = np.arange(*frames.searchsorted([first, first + length]))
            if len(rows := rows[people[rows] != person]):
                ids, column = np.unique(people[rows], return_inverse=True)
                others = np.full((length, len(ids)), np.nan, np.complex128)
                others[frames[rows] - first, column] = at[rows]
                if subtypes := _interactions((paths[scene] @ [1, 1j])[:, None], others):
                    tags[scene] = (INTERACTING, subtypes)
    return tags


def forecast(seen: Floats) -> Floats:
    """Where each path of `seen` (path, frame, axis) ends, by a constant-velocity Kalman filter fitted to it by EM.

    The official tools average five random forecasts. This is their expectation, so that an export is repeatable.
    """
    origin = seen[:, 0]
    z = (seen - origin[:, None]).swapaxes(0, 1)[..., None]
    mean, covariance = np.zeros((len(seen), 4, 1)), np.tile(np.eye(4), (len(seen), 1, 1))
    process, sensor = _PROCESS_NOISE * np.eye(4), _SENSOR_NOISE * np.eye(2)
    for _ in range(_EM_ROUNDS):
        means, covariances, pairs = _smooth(z, mean, covariance, process, sensor)
        misses, jumps, shared = z - means[..., ::2, :], means[1:] - _STEP @ means[:-1], pairs @ _STEP.T
        sensor = (misses @ misses.mT + covariances[..., ::2, ::2]).mean(axis=0)
        spread = _STEP @ covariances[:-1] @ _STEP.T + covariances[1:] - shared - shared.mT
        process = (jumps @ jumps.mT + spread).mean(axis=0)
        mean, covariance = means[0], covariances[0]
    last = _smooth(z, mean, covariance, process, sensor)[0][-1, ..., 0]
    return np.asarray(origin + last[:, ::2] + PREDICTED * last[:, 1::2])


def _smooth(z: Floats, mean: Floats, covariance: Floats, process: Floats, sensor: Floats) -> tuple[Floats, ...]:
    """Rauch-Tung-Striebel smoothing: the means, the covariances, and those of each state with the one before."""
    priors, means, covariances, pairs = [], [], [], []
    for seen in z:
        priors.append((mean, covariance))
        gain = np.linalg.solve(covariance[:, ::2, ::2] + sensor, covariance[:, ::2]).mT
        means.append(mean + gain @ (seen - mean[:, ::2]))
        covariances.append(covariance - gain @ covariance[:, ::2])
        mean, covariance = _STEP @ means[-1], _STEP @ covariances[-1] @ _STEP.T + process
    for frame in reversed(range(len(z) - 1)):
        mean, covariance = priors[frame + 1]
        gain = np.linalg.solve(covariance.mT, _STEP @ covariances[frame].mT).mT
        means[frame] = means[frame] + gain @ (means[frame + 1] - mean)
        covariances[frame] = covariances[frame] + gain @ (covariances[frame + 1] - covariance) @ gain.mT
        pairs.append(covariances[frame + 1] @ gain.mT)
    return np.array(means), np.array(covariances), np.array(pairs[::-1])


def _interactions(path: np.ndarray, others: np.ndarray) -> list[int]:
    """The subtypes, from positions as complex numbers by frame and person; none, if nobody is ahead or a companion."""
    own_way, ways = (np.angle(one[OBSERVED:] - one[OBSERVED - _STRIDE : -_STRIDE], deg=True) for one in (path, others))
    distance = np.abs(others - path)
    bearing, near = np.angle((others - path)[OBSERVED:], deg=True) - own_way, distance[OBSERVED:] < _REACH

    def towards(angles: Floats, centre: float, width: float = _CONE) -> np.ndarray:
        return np.asarray(near & ((centre + width - angles) % 360 < 2 * width))

    ahead = towards(bearing, 0)
    beside = (towards(bearing, 90, _BESIDE) | towards(bearing, 270, _BESIDE)).any(axis=0)
    found = {
        LEADER_FOLLOWER: (ahead & towards(ways - own_way, 0)).sum(axis=0) >= _FOLLOWING,
        COLLISION_AVOIDANCE: ahead & towards(ways - own_way, 180),
        GROUP: beside & (distance.mean(axis=0) < _GROUP_MEAN) & (distance.std(axis=0) < _GROUP_DEVIATION),
    }
    return [subtype for subtype, holds in found.items() if holds.any()] or [OTHER] * bool(ahead.any())
