"""A trajectory predictor drives the shared planner."""

import numpy as np
import pytest

from passerby.experiments.policies import evaluate_policies
from passerby.tracks import InputError

OPTIONS = {"scenario": "frontal", "episodes": 30, "days": 0, "overrides": {"people.oncoming.robot_reaction": "ignore"}}


class Straight:
    direction = 1

    def fit(self, data):
        pass

    def paths(self, tracks, times, samples):
        earlier = np.maximum(tracks.last - 3, tracks.first)
        seconds = (tracks.t[tracks.last] - tracks.t[earlier]).clip(0.1)[:, None]
        velocity = self.direction * (tracks.xy[tracks.last] - tracks.xy[earlier]) / seconds
        return tracks.xy[tracks.last, None, None] + velocity[:, None, None] * times[:, None]


class Backwards(Straight):
    direction = -1


def test_a_better_forecast_makes_a_better_robot():
    results = evaluate_policies("navigate", predictors=[Straight, Backwards, "default"], **OPTIONS)
    assert list(results.policies) == ["reactive", *(f"planner with {n}" for n in ("Straight", "Backwards", "default"))]
    gains = results.differences("planner with Backwards").query("metric == 'min_distance'")
    assert (gains["low"] > 0).all()


def test_a_predictor_is_fitted_once_on_the_robots_own_tracks_and_asked_in_the_maps_frame():
    given, asked = [], []

    class Spy(Straight):
        def fit(self, data):
            given.append(data)

        def paths(self, tracks, times, samples):
            asked.append(tracks.xy)
            return super().paths(tracks, times, samples)

    evaluate_policies("navigate", predictors=[Spy], scenario="frontal", episodes=3, days=1, workers=1)
    (data,) = given
    assert list(data.tables) == ["tracks"]
    assert list(data.tracks) == ["track", "t", "x", "y"]
    assert len(data.tracks) > 100
    assert np.abs(np.concatenate(asked)[:, 1]).max() < 2
    assert np.concatenate(asked)[:, 0].min() < 1  # the corridor's own frame begins 13 m further west


def test_a_faulty_predictor_is_named():
    class Flat(Straight):
        def paths(self, tracks, times, samples):
            return np.zeros(3)

    with pytest.raises(InputError, match=r"the predictor Flat: `paths` returned the shape"):
        evaluate_policies("navigate", predictors=[Flat], **OPTIONS)
    with pytest.raises(InputError, match="did you mean 'default'"):
        evaluate_policies("navigate", predictors=["defualt"], **OPTIONS)
