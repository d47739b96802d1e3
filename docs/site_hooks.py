"""MkDocs hooks that add the pages which are not files in docs/: linked repository files, and the API reference."""

import posixpath
import re
from importlib import import_module
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel

DOCS = Path(__file__).resolve().parent
ROOT = DOCS.parent
# Code comes first, so that `table[key](argument)` inside it is not taken for a link.
CODE_OR_LINK = re.compile(r"```.*?```|`[^`]*`|\]\((?P<path>[^)#:\s]+)(?P<anchor>#[^)]*)?\)", re.DOTALL)


def public_names() -> dict[str, list[str]]:
    """The public names of each package that has a section in api.md.

    They are its `__all__`, the names in the section's table, and the exports of subpackages without a section.
    """
    sections = dict(re.findall(r"^## `([\w.]+)`(.*?)(?=^## |\Z)", (DOCS / "api.md").read_text("utf-8"), re.M | re.S))
    public = {}
    for package, text in sections.items():
        names = set(re.findall(r"`([\w.]+)`", " ".join(re.findall(r"^\|(.*?)\|", text, re.M))))
        names.update(getattr(import_module(package), "__all__", ()))
        for stub in ROOT.joinpath(*package.split(".")[1:]).glob("*/__init__.pyi"):
            if (inner := f"{package}.{stub.parent.name}") not in sections:
                names.update(f"{stub.parent.name}.{name}" for name in import_module(inner).__all__)
        public[package] = sorted(names, key=lambda name: (name.lower(), name))
    return public


def on_config(config: MkDocsConfig) -> None:
    """List the reference pages in the navigation."""
    (section,) = (entry for entry in config.nav if "API reference" in entry)
    section["API reference"] = [{package: f"reference/{package}.md"} for package in public_names()]


def on_files(files: Files, config: MkDocsConfig) -> None:
    """Add the reference and each linked file outside docs/, and point the links to their places on the site."""
    for package, names in public_names().items():
        entries = "".join(f"::: {package}.{name}\n\n" for name in names)
        files.append(File.generated(config, f"reference/{package}.md", content=f"# {package}\n\n{entries}"))

    waiting, done = {ROOT / "README.md", *DOCS.rglob("*.md")}, set()
    while waiting:
        source = waiting.pop()
        done.add(source)
        text, targets = _page(source)
        waiting |= {target for target in targets - done if target.is_file() and not target.is_relative_to(DOCS)}
        if source.is_relative_to(DOCS):
            files.get_file_from_path(_address(source)).content_string = text
        else:
            files.append(File.generated(config, _address(source), content=text, inclusion=InclusionLevel.NOT_IN_NAV))


def _address(source: Path) -> str:
    if source.is_relative_to(DOCS):
        return source.relative_to(DOCS).as_posix()
    name = source.relative_to(ROOT).as_posix()
    return "index.md" if name == "README.md" else f"repository/{name.removesuffix('.md')}.md"


def _page(source: Path) -> tuple[str, set[Path]]:
    """A file as Markdown for the site, and the files that it links to."""
    text, targets = source.read_text("utf-8"), set()
    if source.suffix != ".md":
        return f"# {source.relative_to(ROOT).as_posix()}\n\n````{source.suffix[1:]}\n{text}\n````\n", targets

    def relink(match: re.Match[str]) -> str:
        if not match["path"]:
            return match[0]
        target = (source.parent / match["path"]).resolve()
        targets.add(target)
        folder = posixpath.dirname(_address(source)) or "."
        return f"]({posixpath.relpath(_address(target), folder)}{match['anchor'] or ''})"

    return CODE_OR_LINK.sub(relink, text), targets
