import re
import runpy
import shlex
import sys
from pathlib import Path

import pytest

from passerby.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if "```sh" in page.read_text("utf-8")]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "docs/data.md"], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names, ran = {}, 0
    for language, code in re.findall(r"```(\w+)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        if language == "yaml":
            Path(code.split()[1]).write_text(code)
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
