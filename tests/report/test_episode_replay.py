"""What is recorded of a policy's episode, and what a replay makes of it."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from passerby.experiments.policies import evaluate_policies
from passerby.report import write_replay
from passerby.report.replay.excerpt import Excerpt
from passerby.report.replay.legend import COLOURS, layers_of
from passerby.report.replay.scene import Scene
from passerby.tracks import Dataset, InputError

LINE = np.array([[0.0, 0.0], [1.0, 1.0]])


def scene_of(dataset):
    return Scene.of(Excerpt.of(dataset, None, None), None, None, False)


def blind(observation):
    ahead, left = observation["goal"][:2]
    return 1.0, float(np.clip(2 * np.arctan2(left, ahead), -1, 1))


def recorded(task, policy, scenario, episodes=2, **options):
    results = evaluate_policies(task, {"mine": policy}, episodes=episodes, scenario=scenario, workers=1, **options)
    return (
        (row, results.replays(results.episodes[row.Index :][:1])[0].dataset) for row in results.episodes.itertuples()
    )


@pytest.mark.parametrize(
    ("task", "scenario", "period"),
    [("navigate", "circle-crossing", None), ("navigate", "circle-crossing", 1.0), ("corridor", "corridor", 0.2)],
)
def test_the_events_add_up_to_the_metrics_and_lie_where_the_person_was(task, scenario, period):
    kinds = set()
    for row, dataset in recorded(task, blind, scenario, 6, period=period):
        events = dataset.table("episode_events")
        counts, intrusions = events["kind"].value_counts(), events.query("kind == 'intrusion'")
        assert intrusions["seconds"].sum() == pytest.approx(row.intrusions)
        assert intrusions["distance"].min() == pytest.approx(row.min_distance)
        assert [counts.get(kind, 0) for kind in ("collision", "bump", "stall")] == [
            row.collisions,
            row.bumps,
            row.stalls,
        ]
        assert counts.get("contact", 0) <= row.contacts <= counts.get("contact", 0) + row.collisions
        for event in events.dropna(subset="person").itertuples():
            path = dataset.truth[dataset.truth["person"] == event.person]
            assert [event.x, event.y] == pytest.approx([np.interp(event.t, path["t"], path[axis]) for axis in "xy"])
            assert event.distance < (1.2 if event.kind == "intrusion" else 0.7)
        kinds |= set(counts.index)
    assert {"intrusion", "collision"} <= kinds


def test_it_says_why_each_run_failed(crash):
    driven, stood = (scene_of(dataset).episode for dataset in (crash.dataset, crash.beside))
    collision = next(event for event in driven.events if event.kind == "collision")
    intrusions = [event for event in driven.events if event.kind == "intrusion"]
    assert min(later.start - one.end for one, later in pairwise(intrusions)) > 0.4  # though the walker turns round
    assert driven.outcome.verdict == "failed: collision"
    assert f"drove into person {collision.person} at {collision.t - driven.start:.1f} s" in driven.outcome.story
    assert stood.outcome.verdict == "failed: timeout"
    assert "10.0 m from its goal. It stood for 25 of the 25 s. There were no intrusions." in stood.outcome.story
    assert [goal.at.tolist() for goal in driven.goals] == [[11, 3]]


def test_a_mere_contact_is_the_reason_where_the_scenario_says_so():
    outcomes = [scene_of(data).episode.outcome for _, data in recorded("navigate", creeping, "circle-crossing", 6)]
    touched = [outcome for outcome in outcomes if outcome.verdict.startswith("failed: contact")]
    assert touched
    assert all("any contact is a failure" in outcome.story for outcome in touched)


def creeping(observation):
    return float(observation["robot"][1] < -1), 0.0  # it stops near the middle of the circle


def test_an_approach_marks_its_target_and_follows_their_track():
    for _, dataset in recorded("approach", lambda observation: (0.0, 0.0), "office"):
        scene, person = scene_of(dataset), str(dataset.manifest["episode"]["person"])
        assert scene.people[scene.episode.target].person == person
        assert scene.timelines[scene.featured[0][1]].facts["person"] == person
        assert re.match(
            "The target's walk ended at .* ran out 6.. s later. The robot never came nearer",
            scene.episode.outcome.story,
        )
        assert {"target", "zone"} <= {layer.name for layer in layers_of([scene])} - {"goal"}


def test_the_track_nearest_the_robot_is_followed_unless_it_is_false(crash):
    dataset = crash.dataset
    ghost = dataset.robot.assign(track=9999, x=dataset.robot["x"] + 0.1)[["track", "t", "x", "y"]]
    tables = {**dataset.tables, "tracks": pd.concat([dataset.tracks, ghost], ignore_index=True)}
    for is_false in False, True:
        tables["labels"] = pd.concat([dataset.labels, pd.DataFrame({"track": [9999], "is_false": is_false})])
        scene = scene_of(replace(dataset, tables=tables))
        featured = {scene.timelines[number].name for _, number in scene.featured if number >= 0}
        assert featured
        assert ("9999" in featured) != is_false
        (encounter,) = [one for one in scene.timelines if one.facts.get("track") == "9999"][:1]
        assert bool(encounter.fault) == is_false


def test_each_decision_has_the_path_and_the_forecasts_that_the_policy_gave(crash, tmp_path):
    crash.dataset.save(tmp_path / "episode")
    scene = scene_of(Dataset.open(tmp_path / "episode"))
    decisions = scene.episode.decisions
    assert decisions[0].t == scene.clips[0].start
    assert np.diff([decision.t for decision in decisions]) == pytest.approx(0.2)
    for decision in decisions:
        assert decision.path[0] == pytest.approx(scene.robot[0].pose(decision.t)[:2], abs=0.2)
        assert [(share, line.tolist()) for share, line in decision.forecasts] == [(1, [[2, 5], [10, 5]])]
    assert not scene_of(crash.beside).episode.decisions


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda: ([], [], []), None),
        (lambda: (np.random.rand(500, 2), np.random.rand(900, 1, 2), np.random.rand(900)), None),  # noqa: NPY002
        (lambda: "ahead", "three arrays"),
        (lambda: (np.zeros((2, 3)), [], []), "its path must have the shape"),
        (lambda: (LINE, LINE, [1]), "its forecasts must have the shape"),
        (lambda: (LINE, [LINE], [0.5, 0.5]), "one probability"),
        (lambda: (LINE, [LINE], [np.nan]), "one probability"),
        (lambda: (LINE + np.inf, [], []), "finite"),
        (lambda: 1 / 0, "ZeroDivisionError: division by zero (test_episode_replay.py, line"),
    ],
)
def test_no_intention_changes_or_loses_the_episode(tmp_path, answer, cause):
    class Mine:
        def __init__(self, briefing):
            self.intention = answer

        def __call__(self, observation):
            return 0.5 + np.random.rand() / 2, 0.0  # noqa: NPY002

    row, dataset = next(recorded("navigate", Mine, "circle-crossing"))
    assert dataset.manifest["outcome"]["metrics"]["path_length"] == row.path_length
    write_replay(dataset, tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text()
    assert cause in page if cause else "not drawn" not in page
    assert len(page) < 150_000


def test_a_long_episode_plays_whole(trial):
    changes = {"navigate.time_limit": 700}
    scenario = next(iter(trial.places.values())).scenario
    _, dataset = next(recorded("navigate", lambda observation: (0.0, 0.0), scenario, period=5, overrides=changes))
    assert np.diff(Excerpt.of(dataset, None, None).clips).ravel() == pytest.approx([700])


def test_only_runs_of_one_episode_play_side_by_side(crash, episode, tmp_path):
    shown = write_replay(crash.dataset, tmp_path / "a.html", beside=crash.beside)
    assert shown["seconds"] == pytest.approx(25)
    _, other = next(recorded("navigate", blind, "circle-crossing"))
    for beside, message in (other, "not runs of the same episode"), (episode, "only recorded episodes"):
        with pytest.raises(InputError, match=message):
            write_replay(crash.dataset, tmp_path / "b.html", beside=beside)


def test_a_gif_of_two_runs_has_both_goals_and_the_collisions_of_one(crash, tmp_path):
    write_replay(crash.dataset, tmp_path / "a.gif", beside=crash.beside, speed=100)
    with Image.open(tmp_path / "a.gif") as gif:
        gif.seek(gif.n_frames - 1)
        maps = np.array_split(np.asarray(gif.convert("RGB"), int)[65:-60, 200:], 2)  # without the words

    def found(colour):
        return [(np.abs(own - list(bytes.fromhex(COLOURS[colour][1:]))).max(axis=2) < 8).any() for own in maps]

    assert found("goal") == found("zone") == [True, True]
    assert found("alarm") == [True, False]
