"""Evaluations in `navigate` and on recordings, and what their reports may say."""

import os
from itertools import product
from pathlib import Path

import gymnasium
import pandas as pd
import pytest

from passerby.experiments.policies import Memory, Predictions, QualitativeStates, evaluate_policies
from passerby.experiments.policies.intervals import MEASURES
from passerby.experiments.policies.leakage import shared_tracks
from passerby.experiments.policies.places import STANDARD_SCENARIOS
from passerby.experiments.studies.settings import prepare
from passerby.qsr import CALCULI
from passerby.report import report_page
from passerby.report.policies import add_policy_evaluation
from passerby.report.policy_words import verdict
from passerby.tracks import InputError, load


def standing(observation):
    return 0, 0


def test_navigate_runs_on_the_standard_scenarios_at_their_own_periods():
    found = evaluate_policies("navigate", ["reactive", standing], episodes=12, days=0, workers=1)
    assert {name: place.period for name, place in found.places.items()} == {
        name: 0.25 if name == "circle-crossing" else 0.2 for name in STANDARD_SCENARIOS
    }
    means = found.summary.set_index(["policy", "metric"])["mean"]
    successes = found.episodes.query("success == 1")
    assert means["reactive", "time_to_goal"] == pytest.approx(successes["time"].mean())
    assert pd.isna(means["standing", "time_to_goal"])


def test_on_a_recording_the_intervals_are_over_blocks_of_time(plaza):
    found = evaluate_policies("navigate", ["blind", "reactive"], scenario=plaza, episodes=60)
    assert found.sampling_unit == "blocks"
    assert 15 <= found.episodes["block"].nunique() <= 21
    assert set(found.episodes.groupby("seed")["block"].nunique()) == {1}
    assert found.differences("blind").set_index("metric").loc["collisions", "high"] < 0


@pytest.mark.parametrize("same", [False, True])
def test_experience_is_learned_from_and_a_leak_is_reported(plaza, plaza_yesterday, same, tmp_path):
    options = {"scenario": plaza, "episodes": 6}
    without = evaluate_policies("navigate", ["reactive", "learned"], **options).episodes
    found = evaluate_policies(
        "navigate", ["reactive", "learned"], experience=plaza if same else plaza_yesterday, **options
    )
    assert set(found.episodes["policy"][found.episodes["path_length"] != without["path_length"]]) == {"learned"}
    with report_page("", tmp_path / "out") as page:
        add_policy_evaluation(page, found, "reactive")
    assert any("also in the experience" in warning for warning in page.warnings) == same
    assert all("collisions" in line and "delay to people" in line for line in page.findings)


def test_a_leak_is_found_under_other_ids_and_times(plaza, tmp_path):
    part = pd.read_csv(plaza).query("track < 75")
    part.assign(track=part["track"] + 1000, t=part["t"] + 86400).to_csv(tmp_path / "part.csv", index=False)
    assert shared_tracks(str(plaza), str(tmp_path / "part.csv")) == 0.25


def test_a_place_is_learned_once_however_many_workers_share_it(tmp_path):
    class Marking:
        """Marks the memory with the first process that had it."""

        def __init__(self, briefing):
            (tmp_path / f"{vars(briefing.memory).setdefault('learner', os.getpid())} {os.getpid()}").touch()

        def __call__(self, observation):
            return 1, 0

    evaluate_policies("navigate", [Marking], scenario="frontal", episodes=30, days=1, seed=3, workers=2)
    learners, users = zip(*(file.name.split() for file in tmp_path.iterdir()), strict=True)
    assert len(set(learners)) == 1 < len(set(users))


def test_what_could_have_no_effect_is_refused(plaza):
    for task, options, message in [
        ("navigate", {"scenario": plaza, "days": 2}, "no other days"),
        ("navigate", {"scenario": plaza, "overrides": {"walking.model": "orca"}}, "no effect"),
        ("navigate", {"scenario": plaza, "experience": plaza, "days": 1}, "either days or experience"),
        ("navigate", {"experience": plaza}, "give the scenario"),
        ("avoid", {"scenario": "frontal", "overrides": {"navigate.time_limit": 9}}, "no effect"),
    ]:
        with pytest.raises(InputError, match=message):
            evaluate_policies(task, ["reactive"], **options)


def test_the_study_takes_a_recording(plaza):
    settings = {"task": "navigate", "policy": "blind", "episodes": 10, "scenario": "$PASSERBY_DATA/plaza.csv"}
    study = prepare("policies", settings, Path(), plaza.parent)
    assert study.files() == [plaza]
    assert study.measure(0)["contacts"] > 0


def test_neither_policy_is_called_better_while_it_collides_or_fails_more():
    said = set()
    for gaps in product([-2, -0.5, 0, 0.5, 2], repeat=3):
        table = pd.DataFrame({"mean": gaps}, ["collisions", "success", "intrusions"])
        text = verdict(table.assign(low=table["mean"] - 1, high=table["mean"] + 1), "other", "intrusions")
        for word, sign in ("better", 1), ("worse", -1):
            if word in text:
                said.add(word)
                assert sign * gaps[0] <= 0 <= sign * gaps[1]
    assert said == {"better", "worse"}


def test_the_manual_has_the_table_of_metrics():
    manual = (Path(__file__).parents[2] / "docs/policies.md").read_text("utf-8")
    rows = [f"| `{name}` | {one.unit} | {one.better or 'neither'} | {one.meaning} |" for name, one in MEASURES.items()]
    assert "\n".join(rows) in manual


def test_the_wrappers_see_a_holonomic_robot_move_sideways(plaza):
    plain = gymnasium.make("passerby.sim:Navigate-v0")
    env = Predictions(QualitativeStates(plain), Memory().learn([load(plaza)]).behaviours)
    env.reset(seed=0)
    symbols = set()
    for _ in range(10):
        observation = env.step([0, 0, 1])[0]
        assert observation in env.observation_space
        for (_, left, *_), code in zip(observation["people"][:5], observation["qtc_c"][:5], strict=True):
            symbols |= {(left > 0, CALCULI["qtc_c"].labels[code][1])} if abs(left) > 1.5 else set()
    assert symbols == {(True, "-"), (False, "+")}
