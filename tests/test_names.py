import ast
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_no_class_name_is_defined_twice():
    folders = [marker.parent for marker in ROOT.glob("*/py.typed")]
    places = defaultdict(list)
    for file in (file for folder in folders for file in folder.rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ClassDef):
                places[node.name].append(str(file.relative_to(ROOT)))
    assert {"BehaviourModel", "Scenario", "Dataset"} <= set(places)
    assert {name: files for name, files in places.items() if len(files) > 1} == {}
