"""JSON files, read one document at a time, within limits of size and nesting."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from passerby.core.errors import InputError
from passerby.core.files.unpacking import first_bytes, open_text, plain_name

MAX_DEPTH = 64
MAX_DOCUMENT = 64_000_000  # characters; MongoDB's own limit is 16 MB
SUFFIXES = (".json", ".jsonl", ".ndjson")
_BLOCK = 4_000_000  # characters read at a time, so that a large export needs little memory
_BETWEEN = re.compile(r"[\s,\[\]]*")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_DECODER = json.JSONDecoder()


def documents(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object and its line, in a file that has one after another, or an array of them."""
    text, line, open_arrays = "", 1, 0
    with open_text(path) as file:
        while True:
            text += (block := file.read(max(_BLOCK, len(text))))
            _check_depth(text)
            done = 0
            while (between := _BETWEEN.match(text, done)) is not None:
                start, skipped = between.end(), between[0]
                line, open_arrays = line + skipped.count("\n"), open_arrays + skipped.count("[") - skipped.count("]")
                if start == len(text):
                    break
                if text[start] != "{":
                    raise InputError(f"line {line}: expected a JSON object, not {text[start : start + 20]!r}")
                try:
                    document, done = _DECODER.raw_decode(text, start)
                except json.JSONDecodeError as error:
                    if block and (error.msg.startswith("Unterminated") or error.pos > len(text) - 20):
                        break  # the rest is in the next block
                    line += text.count("\n", start, error.pos)
                    raise InputError(f"line {line}: not valid JSON: {error.msg}") from error
                yield line, document
                line += text.count("\n", start, done)
            if len(text := text[start:]) > MAX_DOCUMENT:
                raise InputError(f"line {line}: the object is larger than the limit of {MAX_DOCUMENT // 10**6} MB")
            if not block:
                break
    if open_arrays:
        raise InputError(f"line {line}: not valid JSON: the array does not end; is the file cut short?")


def read_json(path: Path) -> Any:
    """The one value in a JSON file."""
    if path.stat().st_size > MAX_DOCUMENT:
        raise InputError(f"the file is larger than the limit of {MAX_DOCUMENT // 10**6} MB")
    _check_depth(text := path.read_text(encoding="utf-8-sig"))
    return json.loads(text)


def opening(path: Path) -> str:
    """The start of a file that seems to hold JSON objects, and nothing for any other. It is enough to tell formats."""
    text = first_bytes(path, 1_000_000).decode("utf-8-sig", errors="replace")
    return text if plain_name(path).suffix.lower() in SUFFIXES or re.match(r'[\s\[]*\{\s*"', text) else ""


def _check_depth(text: str) -> None:
    marks = np.frombuffer(re.sub(rb"\\.", b"", text.encode()).translate(None, _NOT_STRUCTURE), np.uint8)
    marks = marks[~np.logical_xor.accumulate(marks == ord('"'))]
    steps = np.isin(marks, list(b"[{")).astype(np.int8) - np.isin(marks, list(b"]}"))
    if steps.cumsum(dtype=np.int32).max(initial=0) > MAX_DEPTH:
        raise InputError(f"the nesting is deeper than the limit of {MAX_DEPTH} levels")
