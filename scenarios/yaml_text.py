"""YAML as scenarios need it: bounded, without repeated keys, and with the schema deciding each type."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar

import yaml

from passerby.core.errors import InputError

MAX_BYTES = 20_000_000
MAX_DEPTH = 32
MAX_VALUES = 1_000_000  # with aliases expanded


class _Loader(yaml.CSafeLoader):
    """Leaves scalars as text: YAML 1.1 would read 12:30 as 750, 010 as 8 and a landmark `no` as false."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value in seen:
                raise InputError(f"line {key.start_mark.line + 1}: the key {key.value!r} appears twice")
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


_Loader.add_implicit_resolver("tag:yaml.org,2002:null", re.compile(r"(~|null|Null|NULL|)$"), ["~", "n", "N", ""])
_Loader.add_implicit_resolver("tag:yaml.org,2002:merge", re.compile(r"<<$"), ["<"])


def read_text(path: Path) -> str:
    """The text of a YAML file that is within the limit of size."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"the file is larger than the limit of {MAX_BYTES // 10**6} MB")
    return path.read_text(encoding="utf-8-sig")


def parse(text: str) -> Any:
    """Nested dicts and lists of text and None."""
    try:
        _check_size(yaml.parse(text, _Loader))
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        number = error.problem_mark.line + 1 if error.problem_mark else 0
        nearby = "".join(text.split("\n")[max(number - 2, 0) : number])
        unseen = "; use plain spaces, not tabs or no-break spaces" if re.search("[\t\xa0]", nearby) else ""
        raise InputError(f"{f'line {number}: ' * bool(number)}not valid YAML: {error.problem}{unseen}") from error
    except yaml.YAMLError as error:
        raise InputError(f"not valid YAML: {error}") from error


def line_of(text: str, keys: Iterable[object]) -> int | None:
    """The line that holds the value at this path of keys and indices, if the text has it."""
    node, line = yaml.compose(text, _Loader), None
    for key in keys:
        if isinstance(node, yaml.MappingNode):
            entries = {str(name.value): (name, value) for name, value in node.value}
        elif isinstance(node, yaml.SequenceNode):
            entries = {str(index): (value, value) for index, value in enumerate(node.value)}
        else:
            break
        if str(key) not in entries:
            return None
        start, node = entries[str(key)]
        line = start.start_mark.line + 1
    return line


def dump(data: Any) -> str:
    """YAML to be read and edited by people, with each list of numbers on one line."""
    return yaml.dump(data, Dumper=yaml.CSafeDumper, sort_keys=False, default_flow_style=None, allow_unicode=True)


def _check_size(events: Iterable[yaml.Event]) -> None:
    """Refuse deep nesting, and aliases that would expand without bound, before anything is built."""
    values = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in events:
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
            sizes[event.anchor] = MAX_VALUES  # an alias inside its own anchor has no end
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = values - before + 1
        values += (
            sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else isinstance(event, yaml.NodeEvent)
        )
        if len(opened) > MAX_DEPTH:
            raise InputError(f"the nesting is deeper than the limit of {MAX_DEPTH} levels")
        if values > MAX_VALUES:
            raise InputError(f"with its aliases expanded, it has more than the limit of {MAX_VALUES:,} values")
