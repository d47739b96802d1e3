"""ROS messages as `mongoexport` writes them, in plain or extended JSON."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from passerby.core.errors import InputError


def scalar(value: Any) -> Any:
    """A value without its wrapping, such as {"$numberLong": "7"} or {"$oid": "..."}."""
    if isinstance(value, dict) and len(value) == 1 and next(iter(value)).startswith("$"):
        return next(iter(value.values()))
    return value


def number(value: Any) -> float:
    """A number in any of its forms; null is NaN."""
    return math.nan if value is None else float(scalar(value))


def position(pose: Any) -> tuple[float, float]:
    """The x and y of a Pose, stamped or not."""
    point = pose.get("pose", pose)["position"]
    return number(point["x"]), number(point["y"])


@contextmanager
def fields_of(kind: str, line: int) -> Iterator[None]:
    """Blame the document for a field that is missing or of the wrong type."""
    try:
        yield
    except KeyError as error:
        raise InputError(f"line {line}: the {kind} has no field {error}") from error
    except (AttributeError, OverflowError, TypeError, ValueError) as error:
        raise InputError(f"line {line}: the {kind} has a field of the wrong type: {error}") from error
