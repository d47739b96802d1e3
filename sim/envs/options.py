"""What a user may set in an environment, checked."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from passerby.core.errors import InputError, lookup
from passerby.scenarios.values import number, whole_number
from passerby.sim.envs.rewards import Rewards

MAX_WORLDS, MAX_PEOPLE_ROWS = 16_384, 2_004
MIN_PERIOD, MAX_PERIOD = 0.001, 10.0  # s
RENDER_MODES = ["rgb_array"]
TARGETS = {"anyone": [False, True], "ordinary": [False], "anomalous": [True]}  # whether the walker is an anomaly
_HEAVIEST = 1e30  # of a reward's weights, so that a return is finite in single precision too


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keyword arguments of `gymnasium.make` and `gymnasium.make_vec`, beside `scenario` and `overrides`."""

    period: float | None  # s for which an action is held; None is one step of the scenario
    rewards: Rewards
    people: int  # rows in the observation
    target: str  # whose walk an episode is about
    days_seed: int  # of the planned days that episodes are drawn from
    record: bool  # keep what `dataset` needs
    render_mode: str | None

    @classmethod
    def of(
        cls,
        *,
        period: float | None = None,
        rewards: Rewards | Mapping[str, float] | None = None,
        people: int = 10,
        target: str = "anyone",
        days_seed: int = 0,
        record: bool = False,
        render_mode: str | None = None,
        **unknown: Any,
    ) -> "Options":
        """The options that these keywords give, or an error that names the one at fault."""
        for name in unknown:
            lookup("keyword", name, dict.fromkeys([*(field.name for field in fields(cls)), "scenario", "overrides"]))
        lookup("target", str(target), TARGETS)
        if render_mode is not None:
            lookup("render_mode", str(render_mode), dict.fromkeys(RENDER_MODES))
        if record not in (False, True):
            raise InputError(f"record must be True or False, not {record!r}")
        return cls(
            period=None if period is None else number("period", period, MIN_PERIOD, MAX_PERIOD),
            rewards=_rewards({} if rewards is None else rewards),
            people=whole_number("people", people, 1, MAX_PEOPLE_ROWS),
            target=target,
            days_seed=whole_number("days_seed", days_seed, 0),
            record=bool(record),
            render_mode=render_mode,
        )


def checked_seed(seed: Any) -> int | None:
    """The seed of `reset`, which may be one of NumPy's integers."""
    return None if seed is None else whole_number("seed", seed, 0)


def seeds_of(seed: Any, count: int) -> list[int | None]:
    """A seed for each of so many batch, from none, the first, or a sequence or an array of them all."""
    given = seed.tolist() if isinstance(seed, np.ndarray) else seed
    if not isinstance(given, Collection):
        first = checked_seed(given)
        return [None if first is None else first + i for i in range(count)]
    if len(given) != count:
        raise InputError(f"give one seed, or a seed for each of the {count} environments, not {len(given)}")
    return list(map(checked_seed, given))


def check_reset_options(options: Mapping[str, Any] | None, *known: str) -> None:
    """Refuse the options of `reset` that would be ignored."""
    for name in options or ():
        lookup("option of reset", str(name), dict.fromkeys(known))


def _rewards(given: Rewards | Mapping[str, float]) -> Rewards:
    if not isinstance(given, Rewards | Mapping):
        raise InputError(f"rewards must be a Rewards or a dict of weights, not {given!r:.40}")
    weights = Rewards()._asdict()
    for name, weight in (given._asdict() if isinstance(given, Rewards) else given).items():
        lookup("reward term", str(name), weights)
        weights[name] = number(f"rewards: the weight of {name!r}", weight, -_HEAVIEST, _HEAVIEST)
    return Rewards(**weights)
