"""Find a scenario, apply `extends` and overrides, and say exactly what is wrong with it."""

import atexit
import os
import re
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from pydantic import ValidationError

from passerby.core.errors import InputError, reading, suggest
from passerby.core.files.inputs import inputs_read, note_input
from passerby.core.files.output import PathLike, staged
from passerby.scenarios import yaml_text
from passerby.scenarios.schema import Scenario
from passerby.scenarios.values import UnknownKey
from passerby.tracks.dataset import Dataset

ScenarioSource = Scenario | PathLike | Dataset
BUILT_IN = {file.stem: file for file in sorted(Path(__file__).parent.glob("built_in/*.yaml"))}
_MAX_EXTENDS = 10  # files in a chain of extends; a longer chain is probably a circle
_MAX_PROBLEMS = 5  # listed in one message, so that it stays readable
_COPIES: WeakKeyDictionary[Dataset, Path] = WeakKeyDictionary()
_OPENING = 1 << 16  # bytes


def load_scenario(source: ScenarioSource, overrides: Mapping[str, Any] | None = None) -> Scenario:
    """Load a scenario, and change some of its settings.

    Args:
        source: The name of a built-in scenario, a YAML file, or a scenario. It may also be any data with whole tracks,
            which gives a scenario that replays them.
        overrides: New values by dotted keys, such as `sensor.range` or `robot.patrol.0.at`. By default none.

    Returns:
        The checked scenario.
    """
    if isinstance(source, Dataset):
        source = _on_disk(source)
    if isinstance(source, Scenario):
        if not overrides:
            return source
        name, text, data = "scenario", "", source.model_dump(mode="json")
    elif _is_a_recording(source):
        name, text, data = str(source), "", {"recording": str(Path(source).resolve())}
    else:
        file = scenario_file(source)
        name, (text, data) = str(source), _read(file, _MAX_EXTENDS)
    with reading(name):
        for key, value in (overrides or {}).items():
            data = _with(data, key.split("."), value, key)
        try:
            return Scenario.model_validate(data)
        except ValidationError as error:
            problems = [describe_problem(problem, text, overrides or {}) for problem in error.errors()[:_MAX_PROBLEMS]]
            raise InputError("\n".join(problems)) from None


def _on_disk(dataset: Dataset) -> Path:
    """A scenario names its recording by a path, so that workers can read it. The copy lasts as long as this process."""
    if dataset not in _COPIES:
        folder = _COPIES[dataset] = Path(tempfile.mkdtemp(prefix="passerby-"), "recording")
        atexit.register(_delete_copy, folder.parent, os.getpid())
        dataset.save(folder)
    return _COPIES[dataset]


def _delete_copy(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # and not a forked child
        shutil.rmtree(folder, ignore_errors=True)


def _is_a_recording(source: PathLike) -> bool:
    """A folder, or a file that is neither named like YAML nor begins like a scenario."""
    if (isinstance(source, str) and source in BUILT_IN) or not (path := Path(source)).exists():
        return False
    if path.is_dir() or path.suffix.lower() in (".yaml", ".yml"):
        return path.is_dir()
    with reading(path), path.open("rb") as file:
        keys = "|".join([*Scenario.model_fields, "extends"]).encode()
        return not re.search(rb'(?m)^(\xef\xbb\xbf)?[\s{"]*(%b)"?\s*:' % keys, file.read(_OPENING))


def scenario_file(source: PathLike, beside: Path = Path()) -> Path:
    """The file of a built-in scenario's name, or the path itself."""
    is_file = (beside / source).is_file()
    if isinstance(source, str) and (name := source if is_file else source.lower()) in BUILT_IN:
        return BUILT_IN[name]
    if not is_file:
        raise InputError(f"{source}: no such file or built-in scenario; {suggest(str(source), BUILT_IN)}")
    return beside / source


def save_scenario(scenario: Scenario, out: PathLike, *, force: bool = False) -> None:
    """Write YAML that has every setting that differs from its default.

    Args:
        scenario: The scenario to save.
        out: The YAML file to write.
        force: Whether to replace an existing output. By default it is refused.
    """
    with staged(out, force=force, inputs=inputs_read(other_than="settings")) as draft:
        draft.write_text(yaml_text.dump(scenario.model_dump(mode="json", exclude_defaults=True)), "utf-8")


def parse_overrides(assignments: list[str]) -> dict[str, Any]:
    """`KEY=VALUE` texts, each value in YAML, as `overrides`."""
    overrides = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        with reading(f"--set {assignment}"):
            if not (key.strip() and equals):
                raise InputError("expected KEY=VALUE, such as sensor.range=5")
            overrides[key.strip()] = yaml_text.parse(value)
    return overrides


def json_schema() -> dict[str, Any]:
    """Describe the format of scenario files.

    Returns:
        The JSON Schema, which lets an editor complete and check a scenario file.
    """
    schema = Scenario.model_json_schema()
    schema["properties"]["extends"] = {"type": "string", "description": "A scenario's name or file."}
    return schema


def _read(file: Path, depth: int) -> tuple[str, dict[str, Any]]:
    with reading(file):
        text = yaml_text.read_text(note_input(file, "settings"))
        data = yaml_text.parse(text)
        if not isinstance(data, dict):
            raise InputError("a scenario is a mapping with keys such as world, people and robot")
        if isinstance(data.get("recording"), str):
            data["recording"] = str((file.parent / data["recording"]).resolve())
        if (parent := data.pop("extends", None)) is None:
            return text, data
        if not depth:
            raise InputError("`extends` goes round in a circle")
        parent_file = scenario_file(str(parent), file.parent)
    inherited = _read(parent_file, depth - 1)[1]
    if "run" in data:
        inherited.pop("run", None)  # its keys are alternatives
    return text, _merged(inherited, data)


def _merged(old: Any, new: Any) -> Any:
    """Mappings merge key by key, where null removes a key. Anything else is replaced."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    merged = old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return {key: value for key, value in merged.items() if value is not None or key not in old}


def _with(data: Any, keys: list[str], value: Any, whole: str) -> Any:
    """A copy of `data` with `value` at this path, where null removes a key."""
    if not keys:
        return value
    key, *rest = keys
    if isinstance(data, list):
        if not (key.isdecimal() and int(key) < len(data)):
            raise InputError(f"{whole}: {key!r} is not a position in a list of {len(data)}")
        return [_with(item, rest, value, whole) if i == int(key) else item for i, item in enumerate(data)]
    if not isinstance(data, dict | None):
        raise InputError(f"{whole}: there is a plain value where {key!r} would be")
    data = data or {}
    if value is None and not rest and key in data:
        return {name: item for name, item in data.items() if name != key}
    return data | {key: _with(data.get(key), rest, value, whole)}


def describe_problem(problem: Mapping[str, Any], text: str, overrides: Mapping[str, Any]) -> str:
    """One of pydantic's errors in plain words, with its line in the YAML `text` unless an override caused it."""
    cause = problem.get("ctx", {}).get("error")
    keys = [*problem["loc"], cause.key] if isinstance(cause, UnknownKey) else list(problem["loc"])
    dotted = ".".join(map(str, keys))
    message = str(cause or problem["msg"].removeprefix("Input "))
    if isinstance(problem["input"], str | int | float):
        message += f", not {problem['input']!r}"
    overridden = any(f"{dotted}.".startswith(f"{key}.") for key in overrides)
    line = None if overridden or not text else yaml_text.line_of(text, keys)
    return ": ".join(filter(None, [f"line {line}" if line else "", dotted, message]))
