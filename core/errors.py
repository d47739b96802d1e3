"""The one error that bad input raises, and help with wording it."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from typing import TypeVar

T = TypeVar("T")


class InputError(ValueError):
    """A file, table or setting cannot be used. The message names the place and the cause."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of a message about an unknown word: its near miss, or else the choices."""
    known = list(choices)
    if close := get_close_matches(word.lower(), known, n=1):
        return f"did you mean {close[0]!r}?"
    return f"choose from {', '.join(known[:20])}" if known else "there are none"


def lookup(kind: str, name: str, choices: Mapping[str, T]) -> T:
    """`choices[name]`, or an error that suggests what was meant."""
    if name not in choices:
        raise InputError(f"unknown {kind} {name!r}; {suggest(name, choices)}")
    return choices[name]


@contextmanager
def reading(source: object, *faults: type[Exception]) -> Iterator[None]:
    """Put `source`, unless None, in front of each input error raised inside. `faults` are a parser's own errors."""
    place = "" if source is None else f"{source}: "
    blamed: tuple[type[Exception], ...] = (InputError, *faults)
    try:
        yield
    except UnicodeDecodeError as error:
        raise InputError(f"{place}not UTF-8 text; save it as UTF-8") from error
    except OSError as error:
        raise InputError(f"{place}{error.strerror or error}") from error
    except blamed as error:
        cause = f"missing {error}" if isinstance(error, KeyError) else str(error).strip()
        raise InputError(f"{place}{cause}") from error
