"""Recordings as the crowd of an environment."""

import gymnasium
import numpy as np
import pandas as pd
import pytest
import shapely
from gymnasium.utils.env_checker import check_env

from passerby.scenarios import load_scenario
from passerby.scenarios.from_recording import recorded_tracks
from passerby.sim import check_scenario, simulate
from passerby.tracks import Dataset, InputError, Tracks, as_paths
from passerby.tracks.walked_floor import walked_floor

NAVIGATE = "passerby.sim:Navigate-v0"


def ring(shift=0j):
    """Sixty people walk half way round a pillar. Every third one stops for a while."""
    rng, parts = np.random.default_rng(0), []
    for track in range(60):
        steps = np.full(60, 0.05) * rng.choice([-1, 1])
        steps[40:52] *= track % 3 > 0
        at = shift + rng.uniform(4, 6) * np.exp(1j * (rng.uniform(0, 7) + steps.cumsum()))
        parts.append(
            pd.DataFrame({"track": track, "t": 1.6e9 + 4 * track + np.arange(60) / 4, "x": at.real, "y": at.imag})
        )
    return pd.concat(parts, ignore_index=True)


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    ring().to_csv(file := tmp_path_factory.mktemp("recorded") / "ring.csv", index=False)
    return file


def test_the_floor_is_where_people_walked():
    floor = walked_floor(as_paths(ring(), Tracks))
    assert floor.contains(shapely.Point(0, 0).buffer(6) - shapely.Point(0, 0).buffer(4))
    assert floor.within(shapely.Point(0, 0).buffer(6.7) - shapely.Point(0, 0).buffer(3.3))


@pytest.mark.parametrize("task", ["Navigate", "Avoid", "Corridor", "Approach"])
def test_every_task_runs_on_a_recording(recording, task, blind, episodes):
    env = gymnasium.make(f"passerby.sim:{task}-v0", scenario=recording, period=0.2)
    check_env(env.unwrapped, skip_render_check=True)
    assert episodes(env, blind, 10)["min_distance"].median() < 2


def test_people_keep_to_their_tracks_and_never_appear_on_the_robot(recording, blind):
    env, table = gymnasium.make(NAVIGATE, scenario=str(recording), record=True).unwrapped, ring()
    corner, bodies, appeared = env.batch.prepared.frame.corner, env.batch.each[0].crowd.bodies, []
    paths = shapely.MultiLineString([own[["x", "y"]].to_numpy() for _, own in table.groupby("track")])
    for seed in range(25):
        observation, info = env.reset(seed=seed)
        assert np.abs(bodies["at"][1:] - bodies["at"][0])[bodies["present"][1:]].min(initial=9) > 0.6
        while not info:
            before, robot = bodies["present"].copy(), bodies["at"][0]
            observation, *_, info = env.step(blind(observation))
            new = bodies[bodies["present"] & ~before]
            closing = (new["velocity"] / np.sign(robot - new["at"])).real.clip(0)
            appeared += (np.abs(robot - new["at"]) - 1.5 * closing).tolist()  # what is left after 1.5 s
        at = bodies["at"][1:][bodies["present"][1:]] + corner
        assert (shapely.distance(paths, shapely.points(at.real, at.imag)) < 1e-5).all()
    assert len(appeared) > 50
    assert 1.5 < min(appeared) < 1.6
    assert set(env.dataset().labels["activity"].dropna()) == {"recorded"}


def test_results_do_not_depend_on_the_origin_or_on_how_the_data_come(recording, blind, episodes, tmp_path):
    (tmp_path / "moved.yaml").write_text("recording: moved\n")
    Dataset.from_table(ring(500_000 + 5_000_000j)).save(tmp_path / "moved")
    here, there, in_memory = (
        episodes(gymnasium.make(NAVIGATE, scenario=data, period=0.2), blind, 10)
        for data in (recording, tmp_path / "moved.yaml", Dataset.from_table(ring()))
    )
    assert here["collisions"].sum() > 0
    pd.testing.assert_frame_equal(here, there, atol=1e-3)
    pd.testing.assert_frame_equal(here, in_memory, atol=1e-3)


def test_a_simulated_dataset_replays_its_truth_within_its_own_walls(tmp_path, blind, episodes):
    simulate("benchmark-10", seconds=200, out=tmp_path / "data")
    env = gymnasium.make(NAVIGATE, scenario=tmp_path / "data", period=0.2)
    assert env.unwrapped.scenario.world.walls == load_scenario("benchmark-10").world.walls
    assert episodes(env, blind, 10)["contacts"].sum() > 0


def test_nobody_is_replayed_across_a_jump_of_the_tracker(tmp_path):
    table = ring()
    table.loc[table["track"] == 1, ["track", "t"]] = [(0, 1.6e9 + 15 + n / 4) for n in range(60)]
    table.to_csv(tmp_path / "swapped.csv", index=False)
    tracks = recorded_tracks(str(tmp_path / "swapped.csv"))
    assert tracks.lengths.tolist() == [60] * 60


def test_what_a_recording_cannot_do_is_refused(recording):
    assert check_scenario(load_scenario(recording)) == []
    with pytest.raises(InputError, match="cannot be simulated"):
        simulate(recording)
    with pytest.raises(InputError, match="no effect"):
        gymnasium.make(NAVIGATE, scenario=recording, overrides={"walking.model": "orca"})


@pytest.mark.parametrize("name", ["eth", "edinburgh", "thor/exp-1-run-2.csv"])
def test_real_people_are_met(real_data, name, blind, episodes):
    found = episodes(gymnasium.make(NAVIGATE, scenario=real_data / name, period=0.2), blind, 40)
    assert found["timeout"].mean() < 0.1
    assert 0.2 < (found["collisions"] > 0).mean() < 0.95
