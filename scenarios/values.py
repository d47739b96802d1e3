"""The kinds of value that scenarios are made of, in the spellings that people write."""

import datetime
import math
import re
import sys
from numbers import Integral, Real
from typing import Annotated, Any, Literal, get_args

import numpy as np
import shapely
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from passerby.core.errors import InputError, suggest

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
ScriptedPolicy = Literal["non-stopping", "stopping"]
Reaction = Literal["ignore", "late", "give_way", "keep_distance", "calibrated"]
WEEK: tuple[Weekday, ...] = get_args(Weekday)


def _weekday(value: Any) -> Any:
    names = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
    word = str(value).lower()
    return word[:3] if len(word) >= 3 and any(name.startswith(word) for name in names) else value


def _time_of_day(value: Any) -> Any:
    if isinstance(value, datetime.time):
        return value
    if not isinstance(value, str) or not re.fullmatch(r"\d?\d:\d\d(:\d\d)?", value):
        raise ValueError("should be a time of day such as 09:30")
    return value.zfill(5 if value.count(":") == 1 else 8)


def _ordered(pair: tuple[Any, Any]) -> tuple[Any, Any]:
    if pair[0] > pair[1]:
        raise ValueError("the first value must not exceed the second")
    return pair


def _as_range(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value, value)


def _as_polygon(value: Any) -> Any:
    if isinstance(value, list | tuple) and len(value) == 4 and not isinstance(value[0], list | tuple):
        left, bottom, right, top = value
        return [(left, bottom), (right, bottom), (right, top), (left, top)]
    return value


def _has_area(corners: list[tuple[float, float]]) -> list[tuple[float, float]]:
    with np.errstate(over="ignore", invalid="ignore"):
        valid = shapely.Polygon(corners).is_valid
    if not valid:
        raise ValueError("the outline crosses itself or has no area")
    return corners


def number(name: str, value: Any, low: float, high: float = sys.float_info.max) -> float:
    """Check an option that is a number.

    Args:
        name: The option, for the message.
        value: What was given.
        low: The least that is allowed.
        high: The most; by default any finite number.

    Returns:
        The value as a float.
    """
    if isinstance(value, bool) or not (isinstance(value, Real) and low <= _plain(value) <= high):
        span = f"from {low:g} to {high:g}" if high < sys.float_info.max else f"of {low:g} or more"
        raise InputError(f"{name} must be a finite number {span}, not {value!r:.40}")
    return float(value)


def whole_number(name: str, value: Any, low: int, high: float = math.inf) -> int:
    """Check an option that is a count or a seed. The arguments are those of `number`.

    Returns:
        The value as an int.
    """
    if isinstance(value, bool) or not (isinstance(value, Integral) and low <= int(value) <= high):
        span = f"from {low} to {high:,}" if high < math.inf else f"of {low} or more"
        raise InputError(f"{name} must be a whole number {span}, not {value!r:.40}")
    return int(value)


def _plain(value: Any) -> float:
    """As a number of Python's own, which can be compared with a limit of any size."""
    return int(value) if isinstance(value, Integral) else float(value)


def within(low: float, high: float) -> AfterValidator:
    def check(pair: tuple[float, float]) -> tuple[float, float]:
        if pair[0] < low or pair[1] > high:
            raise ValueError(f"should lie from {low:g} to {high:g}")
        return pair

    return AfterValidator(check)


Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Chance = Annotated[float, Field(ge=0, le=1)]
Angle = Annotated[float, Field(ge=-6.2832, le=6.2832)]
FieldOfView = Annotated[float, Field(gt=0, le=6.2832)]
Point = tuple[float, float]
Polygon = Annotated[
    list[Point],
    Field(min_length=3),
    BeforeValidator(_as_polygon, json_schema_input_type=list[Point] | tuple[float, float, float, float]),
    AfterValidator(_has_area),
]
Range = Annotated[
    tuple[NonNegative, NonNegative],
    BeforeValidator(_as_range, json_schema_input_type=tuple[NonNegative, NonNegative] | NonNegative),
    AfterValidator(_ordered),
]
Time = Annotated[datetime.time, BeforeValidator(_time_of_day, json_schema_input_type=str)]
Period = Annotated[tuple[Time, Time], AfterValidator(_ordered)]
Periods = Annotated[
    list[Period],
    BeforeValidator(
        lambda value: [value] if isinstance(value, list) and value and isinstance(value[0], str) else value,
        json_schema_input_type=list[Period] | Period,
    ),
]
Days = Annotated[list[Annotated[Weekday, BeforeValidator(_weekday)]], Field(min_length=1)]


class Section(BaseModel):
    """A part of a scenario."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        for key in data if isinstance(data, dict) else ():
            if key not in cls.model_fields:
                raise UnknownKey(str(key), suggest(str(key), cls.model_fields))
        # A key without a value, as when the lines under it are commented out, takes its default.
        return {key: value for key, value in data.items() if value is not None} if isinstance(data, dict) else data


class UnknownKey(ValueError):
    """Carries the key, so that the loader can point at its line."""

    def __init__(self, key: str, advice: str) -> None:
        super().__init__(f"unknown key; {advice}")
        self.key = key
