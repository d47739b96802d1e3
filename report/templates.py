"""The HTML templates beside this file, in which all text is escaped."""

from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

import jinja2

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True
)


def render(template: str, **values: object) -> str:
    """A template filled with these values, and with the package's `version`."""
    return _TEMPLATES.get_template(template).render(version=version("passerby"), **values)


def setting_text(value: object) -> str:
    """A setting or a fact, as a page shows it."""
    if isinstance(value, Mapping):
        return ", ".join(f"{key}={setting_text(item)}" for key, item in value.items()) or "none"
    if isinstance(value, list | tuple):
        return "; ".join(map(setting_text, value)) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "none" if value is None else str(value)
