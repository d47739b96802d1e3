import json
import math
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from passerby.core.files import json_input as documents
from passerby.tracks import InputError, load, read_landmarks

START = 1_430_000_000


def pose(x, y, heading=0.0):
    turn = {"x": 0.0, "y": 0.0, "z": math.sin(heading / 2), "w": math.cos(heading / 2)}
    return {"position": {"x": x, "y": y, "z": 0.0}, "orientation": turn}


def chunk(uuid, steps, **more):
    stamps = [{"secs": START + step // 2, "nsecs": step % 2 * 500_000_000} for step in steps]
    poses = [{"header": {"stamp": t}, "pose": pose(step * 0.5, 2.0)} for t, step in zip(stamps, steps, strict=True)]
    robot = [pose(9.0, step * 0.1, 1.0) for step in steps]
    return {"_id": {"$oid": "55"}, "uuid": uuid, "trajectory": poses, "robot": robot, "complete": False, **more}


def soma(id, kind, x, y, **more):
    return {"id": str(id), "map": "g4s", "config": "a", "type": kind, "pose": pose(x, y), **more}


def canonical(value):
    if isinstance(value, dict):
        return {key: canonical(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(canonical, value))
    return (
        {{int: "$numberLong", float: "$numberDouble"}[type(value)]: str(value)}
        if type(value) in (int, float)
        else value
    )


STYLES = {
    "lines": lambda items: "".join(json.dumps(item) + "\n" for item in items),
    "array": json.dumps,
    "pretty": lambda items: "\n".join(json.dumps(item, indent="\t") for item in items),
    "canonical": lambda items: json.dumps(canonical(items), indent=1),
}


@pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)
def test_chunks_join_and_soma_gives_the_places(tmp_path, style):
    corners = [soma(n, "Kitchen", *at, roi_id="3") for n, at in {10: (0, 2), 8: (2, 0), 7: (0, 0), 9: (2, 2)}.items()]
    newer = {
        "id": "4",
        "map": "g4s",
        "config": "a",
        "type": "Lab",
        "posearray": {"poses": [c["pose"] for c in corners[:3]]},
    }
    (tmp_path / "people.json").write_text(style([chunk("a", [2, 3, 4]), chunk("b", [3, 4]), chunk("a", [0, 1, 2])]))
    (tmp_path / "soma.json").write_text(
        style([soma(1, "Printer", 0.0, 0.0), soma(1, "Printer", 4.0, 5.0), *corners, newer])
    )
    data = load(tmp_path)
    first = data.tracks[data.tracks["track"] == "a"]
    assert (first["t"] - START).tolist() == first["x"].tolist() == [0, 0.5, 1, 1.5, 2]
    assert data.manifest["dropped_rows"] == {"repeated time": 1}
    assert data.robot.iloc[-1].tolist() == pytest.approx([START + 2, 9, 0.4, 1], abs=1e-6, rel=0)
    assert len(data.robot) == 5
    assert data.world.landmarks.to_numpy().tolist() == [["Printer_1", "Printer", 4, 5]]
    assert {name: area.area for name, area in data.world.regions.items()} == {"Kitchen_3": 4, "Lab_4": 2}
    assert (
        load(tmp_path / "people.json", landmarks=tmp_path / "soma.json").world.to_geojson() == data.world.to_geojson()
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (STYLES["lines"]([chunk("a", [0]), {"uuid": "b"}]), "line 2: the trajectory has no field 'trajectory'"),
        (json.dumps(chunk("a", [0], robot=[7])), "line 1: .* wrong type"),
        (json.dumps([chunk("a", [0])])[:-1], "cut short"),
        (STYLES["lines"]([chunk("a", [0])] * 3)[:-30], "line 3: not valid JSON"),
        (json.dumps(soma(1, "Desk", 0, 0)), "no trajectories here; .*--landmarks"),
        (json.dumps([soma(1, "Desk", 0, 0), soma(1, "Desk", 0, 0, config="b")]), "several maps .*g4s/a, g4s/b"),
        (json.dumps(soma(1, "Lab", 0, 0, roi_id="1")), "Lab_1 needs three"),
        ('{"trajectory": ' + "[" * 1_000_000, "deeper than the limit of 64"),
        ('{"name": "something else"}', "JSON, but not"),
    ],
    ids=range(9),
)
def test_a_bad_export_is_refused(tmp_path, text, message):
    (tmp_path / "in.json").write_text(text)
    with pytest.raises(InputError, match=f"in.json: .*{message}"):
        load(tmp_path / "in.json")


def test_an_endless_object_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MAX_DOCUMENT", 1000)
    (tmp_path / "in.json").write_text(json.dumps(soma(1, "a" * 5000, 0, 0)))
    with patch.object(documents, "_BLOCK", 100), pytest.raises(InputError, match="larger than the limit"):
        read_landmarks(tmp_path / "in.json")


words = st.text('a"\\[]{}\né\U0001f600', max_size=80)
values = st.recursive(st.none() | st.booleans() | st.floats(allow_nan=False) | words, st.lists, max_leaves=5)


@given(
    st.lists(st.dictionaries(words, values, max_size=3), max_size=4),
    st.sampled_from(list(STYLES)[:3]),
    st.integers(1, 50),
)
def test_documents_come_back_wherever_the_blocks_end(tmp_path_factory, items, style, block):
    (file := tmp_path_factory.getbasetemp() / "any.json").write_text(STYLES[style](items))
    with patch.object(documents, "_BLOCK", block):
        assert [item for _, item in documents.documents(file)] == items
