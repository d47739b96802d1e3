"""Files as each released format version wrote them. They must open in every later release, so never remake them."""

from pathlib import Path

import pandas as pd
import pytest

from passerby.qsr import BehaviourModel, EncounterClassifier
from passerby.scenarios import load_scenario
from passerby.tracks import load
from passerby.tracks.classes import encounter_classes

pytestmark = pytest.mark.parametrize("folder", sorted(Path(__file__).parent.glob("v*")), ids=lambda path: path.name)


def test_the_dataset_and_its_scenario_open_whole(folder):
    data = load(folder / "dataset")
    assert {f"{name}.parquet" for name in data.tables if len(data.table(name))} == {
        file.name for file in folder.glob("dataset/*.parquet")
    }
    assert data.world.landmarks["name"].tolist() == list(load_scenario(folder / "scenario.yaml").world.landmarks)


def test_the_models_still_answer(folder):
    data = load(folder / "dataset")
    predicted = EncounterClassifier.load(folder / "encounters.model").predict(data)
    assert predicted.tolist() == encounter_classes(data).tolist()
    walk = pd.DataFrame({"track": 0, "t": [0, 2, 4], "x": [0.0, 2.4, 4.8], "y": 0.0})
    assert BehaviourModel.load(folder / "behaviours.model").classify(walk)["destination"].tolist() == ["printer"]
