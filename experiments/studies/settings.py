"""From the settings in a check's or a sweep's file to a study that is ready to run. Reading one runs no code."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError

from passerby.core.errors import InputError, lookup, reading
from passerby.core.files.inputs import note_input
from passerby.core.files.output import PathLike
from passerby.experiments.studies import STUDIES
from passerby.experiments.studies.base import InScenario, Study
from passerby.scenarios import BUILT_IN, Scenario, load_scenario, yaml_text
from passerby.scenarios.loader import describe_problem, scenario_file
from passerby.tracks.fetching import data_folder

M = TypeVar("M", bound=BaseModel)
PUBLIC = "$PASSERBY_DATA"  # begins the path of public data, which a machine may well lack
MAX_SEEDS = 10_000
_PLAIN = re.compile(r"true|false|-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")
# What the commands' options are called here.
_CALLED = {"days": "run.days", "seconds": "run.seconds", "preset": "method", "model.preset": "method"}
_PATHS = ("data", "test", "landmarks", "experience")


def _counted(seeds: Any) -> Any:
    """A number stands for that many, from 0."""
    if isinstance(seeds, list):
        return seeds
    if not (str(seeds).isdecimal() and 1 <= int(seeds) <= MAX_SEEDS):
        raise ValueError(f"should be a list of seeds, or their number from 1 to {MAX_SEEDS:,}")
    return list(range(int(seeds)))


Seeds = Annotated[
    list[Annotated[int, Field(ge=0, lt=2**31)]],
    Field(min_length=1, max_length=MAX_SEEDS),
    BeforeValidator(_counted),
    AfterValidator(lambda seeds: list(dict.fromkeys(seeds))),
]


class NoData(InputError):
    """A public dataset is not on this machine."""


def read_file(kind: type[M], path: Path) -> M:
    """A YAML file, within the limits of a scenario's."""
    with reading(path):
        text = yaml_text.read_text(note_input(path, "settings"))
        if not isinstance(data := yaml_text.parse(text), dict):
            raise InputError(f"expected a mapping with the keys {', '.join(kind.model_fields)}")
        return _validated(kind, data, text)


def prepare(name: str, settings: Mapping[str, Any], folder: Path, public: PathLike | None = None) -> Study:
    """The study of that name. Keys may be dotted, and those of a scenario's sections change the scenario.

    Paths count from `folder`, or from `public` if they begin with `PUBLIC`.
    """
    kind = lookup("study", name, STUDIES)
    own: dict[str, Any] = {}
    overrides: dict[str, Any] = {}
    for key, value in settings.items():
        if key in _CALLED and key not in kind.model_fields:
            raise InputError(f"{key}: unknown key; did you mean {_CALLED[key]!r}?")
        first, _, rest = key.partition(".")
        if issubclass(kind, InScenario) and first in Scenario.model_fields and first not in kind.model_fields:
            overrides |= _dotted(key, value)
        elif rest or isinstance(value, Mapping):
            if not isinstance(own.setdefault(first, {}), dict):
                raise InputError(f"{first} is given both as a plain value and with keys")
            own[first] |= {rest: value} if rest else value
        else:
            own[key] = value
    if "overrides" in own:
        raise InputError("overrides: give a scenario's settings among the others, such as sensor.range: 5")
    if any(key.startswith("run.") for key in overrides):
        overrides = {"run": {}} | overrides  # its keys are alternatives
    if own.get("scenario") is not None:
        own["scenario"] = load_scenario(_scenario_source(str(own["scenario"]), folder, public), overrides)
    elif overrides:
        own["overrides"] = overrides
    paths = {key: str(own[key]) for key in _PATHS if own.get(key) is not None}
    study = _validated(kind, own | {key: _located(path, folder, public) for key, path in paths.items()})
    for written in sorted(paths.values(), key=lambda path: path.startswith(PUBLIC)):  # a user's own slip comes first
        if not (path := _located(written, folder, public)).exists():
            raise (NoData if written.startswith(PUBLIC) else InputError)(f"{path}: no such file or folder")
    return study


def named_files(settings: Mapping[str, Any], folder: Path) -> list[Path]:
    """The paths that the settings of a file in `folder` name, whether they exist or not."""
    return [_located(str(settings[key]), folder, None) for key in (*_PATHS, "scenario") if settings.get(key)]


def rebased(settings: Mapping[str, Any], old: Path, new: Path) -> dict[str, Any]:
    """The settings of a file in the folder `old`, for one in `new`."""
    moved = dict(settings)
    for key in (*_PATHS, "scenario"):
        path = settings.get(key)
        named = key == "scenario" and str(path) in BUILT_IN
        if isinstance(path, str) and not (named or path.startswith((PUBLIC, "~")) or Path(path).is_absolute()):
            moved[key] = Path(os.path.relpath((old / path).resolve(), new.resolve())).as_posix()
    return moved


def typed(value: Any) -> Any:
    """Settings are read as text. This turns plain numbers, `true` and `false` into values, for writing them."""
    if isinstance(value, dict):
        return {key: typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [typed(item) for item in value]
    return json.loads(value) if isinstance(value, str) and _PLAIN.fullmatch(value) else value


def _scenario_source(written: str, folder: Path, public: PathLike | None) -> Path:
    """A scenario's file, or data to replay."""
    path = _located(written, folder, public)
    if written.startswith(PUBLIC) and not path.exists():
        raise NoData(f"{path}: no such file or folder")
    return path if written not in BUILT_IN and path.exists() else scenario_file(written, folder)


def _located(path: str, folder: Path, public: PathLike | None) -> Path:
    if path.startswith(PUBLIC):
        return Path(public or data_folder(), path.removeprefix(PUBLIC).lstrip("/")).absolute()
    return (folder / Path(path).expanduser()).absolute()


def _dotted(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    """A nested setting changes only the keys that it has."""
    if isinstance(value, Mapping) and value:
        for name, item in value.items():
            yield from _dotted(f"{key}.{name}", item)
    else:
        yield key, value


def _validated(kind: type[M], data: Mapping[str, Any], text: str = "") -> M:
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        raise InputError(describe_problem(error.errors()[0], text, {})) from None
