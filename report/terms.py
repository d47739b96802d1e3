"""The definitions on a page. Each term is explained once, where it is first shown."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from passerby.experiments.glossary.measures import definitions
from passerby.experiments.glossary.methods import Topic, method_meaning
from passerby.experiments.glossary.words import WORDS

_WORDS = {word: meaning for group in WORDS.values() for word, meaning in group.items()}


class Definition(NamedTuple):
    """A term, with its `kind`: method, measure or word. A measure's `note` says how to read it."""

    kind: str
    term: str
    meaning: str
    note: str = ""


class Terms:
    """Remembers what a page has defined so far."""

    def __init__(self) -> None:
        self._shown: set[Definition] = set()

    def new(
        self, topic: Topic | None, methods: Iterable[str], measures: Iterable[str], words: Iterable[str]
    ) -> list[Definition]:
        """The definitions of those of these terms that the page still lacks."""
        wanted = [
            *(Definition("method", name, method_meaning(topic, name)) for name in methods if topic),
            *(
                Definition("measure", one.label, one.meaning, one.note)
                for name in measures
                for one in definitions(name)
            ),
            *(Definition("word", word.partition(" (")[0], _WORDS[word]) for word in words),
        ]
        lacking = [one for one in dict.fromkeys(wanted) if one not in self._shown]
        self._shown.update(lacking)
        return lacking

    def around_methods(self, text: str) -> list[str]:
        """The text in parts, of which every second is the name of a method that has been defined."""
        names = sorted({one.term for one in self._shown if one.kind == "method"}, key=len, reverse=True)
        return re.split(rf"(?<![\w-])({'|'.join(map(re.escape, names))})(?![\w-])", text) if names else [text]


def self_scored_warnings(measures: Iterable[str]) -> list[str]:
    """A warning if any of these measures compares a model with itself."""
    names = {entry.name: None for name in measures for entry in definitions(name) if entry.self_scored}
    return [f"These scores compare a model with itself, and not with the truth: {'; '.join(names)}."] * bool(names)
