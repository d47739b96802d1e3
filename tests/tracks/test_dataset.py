import json

import pandas as pd
import pytest
import shapely

from passerby.core.files.inventory import dataset_files
from passerby.core.files.output import staged
from passerby.tracks import Dataset, InputError, World, load, write_csv
from passerby.tracks.classes import encounter_classes
from passerby.tracks.dataset import TABLES
from passerby.tracks.world import landmark_table

WORLD = World(
    walls=(shapely.LineString([(0, 0), (4, 0), (4, 3)]),),
    furniture=(shapely.box(1, 1, 2, 2),),
    landmarks=landmark_table([("printer_1", "printer", 3.0, 1.0)]),
    regions={"lab": shapely.box(0, 0, 4, 3)},
)


@pytest.fixture
def dataset():
    positions = dict.fromkeys(["human_x", "human_y", "robot_x", "robot_y"], 1.0)
    table = pd.DataFrame({"encounter": [1, 2, 3], "t": 0.0, **positions, "label": ["pb", "hot", "rot"]})
    return Dataset.from_table(table, WORLD)


def test_a_saved_dataset_opens_whole_and_in_pandas(dataset, tmp_path):
    dataset.save(tmp_path / "data")
    opened = load(tmp_path / "data")
    pd.testing.assert_frame_equal(opened.encounters, dataset.encounters)
    assert list(pd.read_parquet(tmp_path / "data/tracks.parquet")) == ["track", "t", "x", "y"]
    assert opened.world.to_geojson() == WORLD.to_geojson()
    assert [path.name for path in tmp_path.iterdir()] == ["data"]


def test_a_dataset_can_be_saved_over_itself(dataset, tmp_path):
    dataset.save(tmp_path / "data")
    with pytest.raises(InputError, match="--force"):
        dataset.save(tmp_path / "data")
    load(tmp_path / "data").save(tmp_path / "data", force=True)
    assert len(load(tmp_path / "data").encounters) == 3


def test_force_spares_a_folder_of_other_files(dataset, tmp_path):
    (tmp_path / "thesis.tex").write_text("precious")
    with pytest.raises(InputError, match="did not write"):
        dataset.save(tmp_path, force=True)
    assert (tmp_path / "thesis.tex").exists()


def test_a_failure_keeps_the_old_output_and_leaves_nothing_else(tmp_path):
    def fail():
        with staged(tmp_path / "out", force=True) as partial:
            partial.write_text("half")
            raise KeyboardInterrupt

    (tmp_path / "out").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        fail()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("manifest.json", json.dumps({"format_version": 99}), "format version 99"),
        ("manifest.json", "{", "manifest.json"),
        pytest.param("world.geojson", "[" * 100_000, "nesting is deeper", id="nested"),
        ("tracks.parquet", "not parquet", "tracks.parquet"),
        ("world.geojson", "{}", "world.geojson: missing 'features'"),
    ],
)
def test_a_damaged_folder_names_the_file(dataset, tmp_path, file, content, message):
    dataset.save(tmp_path / "data")
    (tmp_path / "data" / file).write_text(content)
    with pytest.raises(InputError, match=message):
        load(tmp_path / "data")


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    write_csv(pd.DataFrame({"a": ["=1+1", "@x", "-A1", "-+-0", "-3", None], "b": -1.5}), tmp_path / "out.csv")
    cells = [line.split(",")[0] for line in (tmp_path / "out.csv").read_text().splitlines()[1:]]
    assert cells == ["'=1+1", "'@x", "'-A1", "-+-0", "-3", ""]


def test_classes_are_chosen_pooled_and_renamed(dataset):
    classes = encounter_classes(dataset, {"overtaking": ["hot", "rot"]})
    assert classes.dropna().to_dict() == {2: "overtaking", 3: "overtaking"}
    with pytest.raises(InputError, match="did you mean 'hot'"):
        encounter_classes(dataset, {"overtaking": ["hott"]})
    with pytest.raises(InputError, match="in two classes"):
        encounter_classes(dataset, {"a": ["hot"], "b": ["hot"]})


def test_labels_in_another_letter_case_are_the_same_class(dataset):
    assert encounter_classes(dataset.encounters.assign(label=["pb", "PB", "pb"])).tolist() == ["pb"] * 3
    with pytest.raises(InputError, match=r"encounter 1 has more than one label: \['pb', 'hot', 'rot'\]"):
        encounter_classes(dataset.encounters.assign(encounter=1))


def test_an_empty_dataset_is_refused(dataset, tmp_path):
    Dataset({"tracks": dataset.tracks[:0]}).save(tmp_path / "data")
    with pytest.raises(InputError, match="data: the dataset is empty"):
        load(tmp_path / "data")


def test_a_notebook_shows_the_tables_and_keeps_names_as_text(dataset, tmp_path):
    world = World(WORLD.walls, landmarks=landmark_table([("<script>", "x", 0.0, 0.0)]))
    data = Dataset({"tracks": dataset.tracks.assign(**{"<i>": 0})}, world, {"file": "<img>"})
    data.save(tmp_path / "data")
    page = data._repr_html_()
    assert page == load(tmp_path / "data")._repr_html_()
    assert all(f"&lt;{tag}&gt;" in page and f"<{tag}>" not in page for tag in ("script", "i", "img"))
    assert page.count("<polyline") == 4
    Dataset({"tracks": dataset.tracks[:0]}).save(tmp_path / "empty")
    assert "track, t, x, y" in Dataset.open(tmp_path / "empty")._repr_html_()


def test_the_inventory_knows_every_table_of_a_dataset(tmp_path):
    Dataset({name: pd.DataFrame(columns=list(columns)) for name, columns in TABLES.items()}).save(tmp_path / "all")
    assert dataset_files(tmp_path / "all") - {"manifest.json", "world.geojson"} == {f"{n}.parquet" for n in TABLES}
