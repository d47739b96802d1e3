"""The API reference is built from docstrings, so each public function must document its parameters and its result."""

import dataclasses
import inspect
from functools import cached_property
from importlib import import_module
from pathlib import Path

import pytest
from docstring_parser import DocstringStyle, parse

import passerby

FOLDERS = [
    Path(import_module(f"passerby.{name}").__file__).parent
    for name in ("cli", "core", "dynamics", "experiments", "qsr", "report", "scenarios", "sim", "tracks")
]
PACKAGES = sorted(
    ".".join(("passerby", *file.parent.relative_to(folder.parent).parts))
    for folder in FOLDERS
    for file in folder.rglob("__init__.py*")
    if file.suffix == ".pyi" or (file.suffix == ".py" and "__all__ = [" in file.read_text("utf-8"))
)


def is_ours(thing):
    return getattr(thing, "__module__", "").startswith(f"{passerby.__name__}.")


def parsed(thing):
    return parse(inspect.getdoc(thing) or "", DocstringStyle.GOOGLE)


def undocumented(function, *docstrings):
    described = {entry.arg_name.lstrip("*") for doc in docstrings for entry in doc.params if entry.description}
    return [name for name in inspect.signature(function).parameters if name not in {"self", "cls", *described}]


def function_gaps(function):
    doc = parsed(function)
    gaps = undocumented(function, doc) + ["a summary"] * (not doc.short_description)
    returns = inspect.signature(function).return_annotation not in (None, "None", inspect.Signature.empty)
    return gaps + ["its result"] * (returns and not doc.many_returns)


def class_gaps(cls):
    """Yield the name and the gaps of the class, and of each public method and property that Passerby gives it."""
    bases = [base for base in cls.__mro__ if is_ours(base)]
    gaps = ["a summary"] * (not cls.__doc__)
    if dataclasses.is_dataclass(cls) or issubclass(cls, tuple):
        gaps += undocumented(cls, *map(parsed, bases))
    elif is_ours(cls.__init__):
        gaps += undocumented(cls.__init__, parsed(cls.__init__), *map(parsed, bases))
    yield cls.__name__, gaps
    for name in sorted({name for base in bases for name in vars(base) if not name.startswith("_")}):
        member = inspect.getattr_static(cls, name)
        if isinstance(member, property | cached_property):
            yield f"{cls.__name__}.{name}", ["a summary"] * (not inspect.getdoc(member))
        elif inspect.isroutine(member) and is_ours(method := getattr(cls, name)):
            yield f"{cls.__name__}.{name}", function_gaps(method)


@pytest.mark.parametrize("package", PACKAGES)
def test_public_names_document_their_parameters_and_results(package):
    module, gaps = import_module(package), {}
    for name in module.__all__:
        thing = getattr(module, name)
        if inspect.isclass(thing):
            gaps.update(class_gaps(thing))
        elif inspect.isfunction(function := inspect.unwrap(thing)):
            gaps[name] = function_gaps(function)
    lacking = [f"{name} lacks {', '.join(missing)}" for name, missing in gaps.items() if missing]
    assert not lacking, "\n".join(lacking)


def test_a_missing_parameter_or_result_is_noticed():
    def speed(distance: float, time: float) -> float:
        """Divide.

        Args:
            distance: In metres.
        """

    assert function_gaps(speed) == ["time", "its result"]
