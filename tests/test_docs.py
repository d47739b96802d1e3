import re
import runpy
import shlex
import sys
from importlib import import_module
from pathlib import Path

import pytest

from passerby.cli import main

ROOT = Path(__file__).parent.parent
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [page for page in MANUAL if re.search("```(sh|python)", page.read_text("utf-8"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    names, ran = {}, 0
    for language, code in re.findall(r"```(\w+)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        if file := re.match(r"# (\w+\.(?:yaml|py))\n", code):  # a file for the reader to save
            Path(file[1]).write_text(code)
        elif language == "python":
            exec(code, names)
            ran += 1
        for line in re.findall("^passerby .*", code, re.MULTILINE) if language == "sh" else ():
            monkeypatch.setattr(sys, "argv", shlex.split(line, comments=True))
            with pytest.raises(SystemExit) as stop:
                main()
            assert stop.value.code == 0, line
            ran += 1
    assert ran


def test_the_scenario_reference_is_that_of_the_schema():
    writer = runpy.run_path(str(ROOT / "docs/write_reference.py"))
    assert writer["page"]() == writer["PAGE"].read_text("utf-8")


@pytest.mark.parametrize("package", ["tracks", "scenarios", "sim", "qsr", "experiments.policies"])
def test_the_names_on_the_api_page_are_public(package):
    section = (ROOT / "docs/api.md").read_text("utf-8").split(f"## `passerby.{package}`")[1].split("##")[0]
    listed = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\|(.*?)\|", section, re.MULTILINE)))
    assert listed
    assert set(listed) <= set(import_module(f"passerby.{package}").__all__)


@pytest.mark.parametrize("page", [*MANUAL, ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub("```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
