"""Find a predictor by its name."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from traceback import extract_tb

from passerby.core.errors import InputError, reading
from passerby.dynamics.forecasts.forecaster import Forecaster
from passerby.dynamics.forecasts.protocol import Predictor
from passerby.experiments.forecasts.baselines import ConstantVelocity, NearestWindows
from passerby.experiments.loading import Source, find

DEFAULT, CONSTANT_VELOCITY = "default", "constant-velocity"
PREDICTORS: dict[str, Callable[[], Predictor]] = {
    DEFAULT: Forecaster,
    "nearest-windows": NearestWindows,
    CONSTANT_VELOCITY: ConstantVelocity,
}


def make_predictor(source: Source, folder: Path | None = None) -> Predictor:
    """Make a predictor that is not fitted yet.

    Args:
        source: a name in `PREDICTORS`, `module:name`, `file.py:name`, or a class. It is called without arguments.
        folder: where a module or file is looked for first. The default is the current folder.

    Returns:
        The predictor.
    """
    make = find("predictor", source, PREDICTORS, folder or Path.cwd())
    with blamed(source):
        predictor = make()
        if not isinstance(predictor, Predictor):
            raise InputError("it needs the methods fit(data) and paths(tracks, times, samples)")
    return predictor


def name_of(source: Source) -> str:
    """What a predictor is called in messages and reports."""
    return source if isinstance(source, str) else getattr(source, "__name__", type(source).__name__)


@contextmanager
def blamed(source: Source) -> Iterator[None]:
    """Turn a fault in a user's predictor into an input error that names it, and the line."""
    with reading(f"the predictor {name_of(source)}"):
        try:
            yield
        except Exception as error:
            if isinstance(error, InputError) or source in PREDICTORS:
                raise
            frames = extract_tb(error.__traceback__)[2:]  # past this function and its caller
            place = f" ({Path(frames[0].filename).name}, line {frames[0].lineno})" if frames else ""
            raise InputError(f"{type(error).__name__}: {error}{place}") from error
