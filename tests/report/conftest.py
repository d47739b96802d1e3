from dataclasses import replace

import numpy as np
import pytest

from passerby.dynamics import TrafficModel
from passerby.experiments.policies import Intention, evaluate_policies
from passerby.qsr import BehaviourModel, EncounterClassifier
from passerby.scenarios import Scenario
from passerby.sim import simulate
from passerby.tracks import Dataset


class Straight:
    """Drives ahead whoever is there. It claims to be bound north, and to expect someone along the north wall."""

    def __init__(self, briefing):
        self.at = None

    def __call__(self, observation):
        self.at = observation["robot"][:2]
        return 1.0, 0.0

    def intention(self):
        return Intention(np.array([self.at, self.at + np.array([0, 1.5])]), np.array([[[2, 5], [10, 5]]]), np.ones(1))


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


@pytest.fixture(scope="session")
def traffic(office):
    return TrafficModel().fit(office)


@pytest.fixture(scope="session")
def trial():
    """Two policies in a hall, where a person walks at the robot and ignores it. One drives on, and one stands."""
    scenario = {
        "world": {
            "walls": [[[0, 0], [12, 0], [12, 6], [0, 6], [0, 0]]],
            "landmarks": {"east": {"at": [9, 3], "radius": 0}, "west": {"at": [3.5, 3], "radius": 0}},
        },
        "people": {"walker": {"route": ["east", "west"], "robot_reaction": "ignore"}},
        "robot": {"patrol": [{"at": [1, 3]}, {"at": [11, 3]}]},
        "navigate": {"start": [1, 3], "goal": [11, 3], "time_limit": 25},
        "tracker": {"false_tracks": 0},
    }
    policies = {"straight": Straight, "still": lambda observation: (0.0, 0.0)}
    return evaluate_policies("navigate", policies, episodes=2, scenario=Scenario.model_validate(scenario), workers=1)


@pytest.fixture(scope="session")
def crash(trial):
    return trial.replays(trial.worst("straight"))[0]


@pytest.fixture(scope="session")
def apart():
    """Encounters that were recorded apart, at times that binary fractions cannot hold. The tracker failed in one."""
    table = simulate("encounters", encounters=40, seed=7).encounters
    table = table.assign(t=table["t"] * 1.0137, tracker_failure=table["encounter"] == 2)
    return Dataset.from_table(table)
