from dataclasses import replace

import pytest

from passerby.qsr import BehaviourModel, EncounterClassifier
from passerby.sim import simulate


@pytest.fixture(scope="session")
def behaviours(office):
    return BehaviourModel(n_behaviours=6).fit(office)


@pytest.fixture(scope="session")
def classifier(corridor):
    return EncounterClassifier().fit(corridor)


@pytest.fixture
def episode(hall):
    """A minute in the hall, with a screen before the robot, as a policy's evaluation would record it."""
    walls = [[[0, 0], [12, 0], [12, 6], [0, 6], [0, 0]], [[3, 0.6], [3, 1.6]]]
    data = simulate(hall(world__walls=walls, sensor={"range": 7, "field_of_view": 2.0}), seconds=60)
    return replace(data, manifest={**data.manifest, "episode": {"policy": "<b>mine</b>", "intrusions": 1.2345}})
