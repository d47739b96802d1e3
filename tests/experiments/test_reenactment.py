import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from passerby.cli import app
from passerby.experiments.encounters import reenact, walks
from passerby.experiments.studies import STUDIES
from passerby.sim.people.registry import WALKING_MODELS
from passerby.sim.reenactment import STEP, OpenFloor, Script
from passerby.tracks import Dataset, InputError
from passerby.tracks.passing import encounter_table

T = np.arange(0, 8.01, 0.1)


def head_on(name=0, bulge=0.8, offset=0.1, origin=0j, **details):
    """The person bends round the robot, which is `offset` to the right of their line. They meet half way."""
    human = T + 1j * bulge * np.sin(np.pi * T / 8) ** 2
    return encounter_table(name, T + 100 * name, human + origin, 6 - 0.5 * T - 1j * offset + origin, **details)


def dataset(*tables):
    return Dataset.from_table(pd.concat(tables, ignore_index=True))


def errors(*tables):
    return reenact(dataset(*tables)).errors.set_index("model")


def test_errors_of_a_straight_line_follow_from_geometry():
    straight = errors(head_on(), head_on(1, bulge=-0.8)).loc["straight"]
    assert straight["real_passing_distance"].tolist() == pytest.approx([0.9, 0.7], abs=0.01)
    assert straight["passing_distance_error"].tolist() == pytest.approx([0.8, 0.6], abs=0.02)
    assert straight["side_error"].tolist() == [0, 1]
    assert straight["path_error"].between(0.4, 0.45).all()  # half the bulge, and a little for arriving early


def test_each_model_avoids_the_robot_in_its_own_way_and_arrives():
    result = reenact(dataset(head_on()))
    distances = result.errors.set_index("model")["passing_distance"][list(WALKING_MODELS)]
    assert distances.between(0.5, 1).all()
    assert distances.is_unique
    assert all(abs(paths[0][-1] - 8) < 0.8 for paths in result.paths.values())


def test_the_simulated_person_knows_nothing_of_the_real_path():
    left, right = head_on(), head_on()
    middle = (T > 2) & (T < 6)
    left["human_y"] = np.where(middle, np.sin(np.pi * (T - 2) / 4) ** 2, 0)
    right["human_y"] = -left["human_y"]
    assert errors(left)["passing_distance"].tolist() == errors(right)["passing_distance"].tolist()


def test_a_result_depends_neither_on_other_encounters_nor_on_the_origin():
    alone = errors(head_on(1))
    among = errors(head_on(0, offset=-0.3), head_on(1, origin=5e5 + 4e6j)).query("encounter == 1")
    assert among["path_error"].tolist() == pytest.approx(alone["path_error"].tolist(), abs=1e-3)


def test_standing_before_the_walk_does_not_lower_the_speed():
    t = np.arange(0, 14, 0.1)
    script = walks.RealWalks.of(dataset(encounter_table(0, t, np.clip(t - 4, 0, 6) + 0j, 9 - 0.5 * t + 1j))).scripts[0]
    assert script.speed == pytest.approx(1, abs=0.01)
    assert script.robot[0] == pytest.approx(6.9 + 1j, abs=0.05)


def test_one_wild_pose_is_ignored():
    wild = head_on()
    wild.loc[20, "human_y"] = 30
    assert errors(wild)["path_error"].tolist() == pytest.approx(errors(head_on())["path_error"].tolist(), abs=0.02)


def test_unusable_encounters_are_left_out_with_their_reason():
    jumped = head_on(3)
    jumped.loc[40:, "human_y"] += 5
    tables = [head_on(), head_on(1, tracker_failure=True), head_on(2).drop(range(20, 60)), jumped]
    tables += [head_on(4).assign(human_x=0.0), head_on(5)[:5], head_on(6, offset=9), head_on(7).assign(t=T * 100)]
    reasons = reenact(dataset(*tables)).walks.left_out.set_index("encounter")["reason"].sort_index()
    assert reasons.tolist() == [*[walks.FAILED] * 3, walks.STOOD, walks.BRIEF, walks.FAR, walks.LONG]
    with pytest.raises(InputError, match="in 1, the person ended less than 1 m"):
        reenact(dataset(tables[4]))


def test_people_who_meet_the_robot_together_are_marked():
    companion, twice = head_on(bulge=-1).assign(encounter=1), head_on(2).assign(encounter=3)
    assert walks.RealWalks.of(dataset(head_on(), companion, head_on(2), twice)).details["in_company"].sum() == 2


def test_repeating_a_scene_does_not_narrow_the_intervals():
    def scores(repeats):
        scenes = [head_on(n, bulge=0.5 + 0.2 * (n % 3), group=n % 3) for n in range(3 * repeats)]
        return reenact(dataset(*scenes)).differences[["mean", "low", "high"]].to_numpy()

    assert scores(4) == pytest.approx(scores(1), abs=1e-6)


def closest(script, **changes):
    reaction = WALKING_MODELS["anticipatory"].reactions["calibrated"]._replace(**changes)
    return abs(OpenFloor([script], 0.215).play("anticipatory", reaction)[0] - script.robot).min()


def test_a_slow_walker_steps_briskly_out_of_the_way():
    overtaken = Script(0j, 5 + 0j, 0.15, -2 + 0.8 * STEP * np.arange(200) + 0.02j)
    assert closest(overtaken, sidestep=0.0) < 0.45 < 0.55 < closest(overtaken)


def test_a_fast_walker_leaves_more_room():
    slow, fast = (Script(0j, 8 * speed + 0j, speed, np.full(200, 4 * speed + 0.1j)) for speed in (0.6, 1.4))
    assert closest(fast) > closest(slow) + 0.15


@pytest.mark.parametrize("count", [1, 4])
def test_the_command_and_the_study_agree(tmp_path, count):
    tables = [head_on(n, bulge=0.6 + n / 10, label="ab"[n % 2]) for n in range(count)]
    dataset(*tables, head_on(9)[:5]).save(tmp_path / "data")
    command = ["encounters", "reenact", str(tmp_path / "data"), "--out", str(tmp_path / "out"), "--json"]
    models = json.loads(CliRunner().invoke(app, command, catch_exceptions=False).stdout)["models"]
    assert list(models) == [*WALKING_MODELS, "straight"]
    assert all(set(model["path_error"]) == {"mean", "low", "high"} for model in models.values())
    assert walks.BRIEF in (tmp_path / "out" / "report.html").read_text()
    ours, straight = (models[name]["passing_distance_error"]["mean"] for name in ("anticipatory", "straight"))
    measures = STUDIES["reenact"](data=tmp_path / "data").measure(0)
    assert measures["passing_distance_error minus straight's"] == pytest.approx(ours - straight)
