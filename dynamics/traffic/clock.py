"""Time of day and of the week, in slots of five minutes."""

import re
from dataclasses import dataclass
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from passerby.core.arrays import Floats, Ints
from passerby.core.errors import InputError
from passerby.tracks.paths import UNIX_TIMES

SLOT = 300.0  # s; a change of classes lasts two or three of these
HOUR_SLOTS = 12
DAY_SLOTS = 24 * HOUR_SLOTS
WEEK_SLOTS = 7 * DAY_SLOTS
DAY = DAY_SLOTS * SLOT
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_THURSDAY = 3 * DAY  # Unix time began on one

Moment = float | str | ArrayLike | None


@dataclass(frozen=True)
class LocalClock:
    """Turns a dataset's `t` into local time, in seconds from the start of some Monday.

    With a `timezone`, `t` is Unix time. Without one it counts from a Monday already, as in a simulation.
    """

    timezone: str | None = None

    def __post_init__(self) -> None:
        try:
            ZoneInfo(self.timezone or "UTC")
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise InputError(f"unknown timezone {self.timezone!r}; give a name such as Europe/London") from None

    def local(self, t: ArrayLike) -> Floats:
        """The local time at each `t` (s)."""
        t = np.atleast_1d(np.asarray(t, dtype=np.float64))
        if not (np.abs(t) < UNIX_TIMES[1]).all():
            raise InputError(f"a time must be a number of seconds below {UNIX_TIMES[1]:g}; is it in another unit?")
        if self.timezone is None:
            return t
        slots, which = np.unique(t // SLOT, return_inverse=True)
        utc = pd.to_datetime(slots * SLOT, unit="s")
        ahead = (utc.tz_localize("UTC").tz_convert(self.timezone).tz_localize(None) - utc).total_seconds()
        return np.asarray(t + ahead.to_numpy()[which] + _THURSDAY)

    def slots(self, t: ArrayLike) -> Ints:
        """The number of the slot at each `t` (s). Its remainder by `WEEK_SLOTS` is the time of the week."""
        return (self.local(t) // SLOT).astype(np.int64)

    def week_slots(self, time: float | str | ArrayLike, weekdays: Ints) -> Ints:
        """The slots of the week that a time means. A time of day such as "14:30" means one on each of `weekdays`."""
        if not isinstance(time, str):
            return self.slots(time) % WEEK_SLOTS
        if re.fullmatch(r"-?\d+(\.\d*)?([eE]\+?\d+)?", time.strip()):
            return self.week_slots(float(time), weekdays)
        found = re.fullmatch(r"(?:([a-z]{3,})\s+)?([01]?\d|2[0-3]):([0-5]\d)(?::[0-5]\d)?", time.strip().lower())
        if found and found[1]:
            weekdays = np.flatnonzero([day.startswith(found[1]) for day in WEEKDAYS])
        if not (found and len(weekdays)):
            raise InputError(
                f"the time should be like 14:30 or tue 14:30, or seconds on the data's clock, not {time!r}"
            )
        return weekdays * DAY_SLOTS + int((3600 * int(found[2]) + 60 * int(found[3])) // SLOT)
