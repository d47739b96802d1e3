"""A behaviour model refuses data from another place, and only those."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from passerby.cli import app
from passerby.qsr import BehaviourModel, Encoding
from passerby.report.replay import write_replay
from passerby.scenarios import generate_office
from passerby.sim import simulate
from passerby.tracks import Dataset, InputError, Tracks, World, as_paths, load

ELSEWHERE = pytest.raises(InputError, match="another place")
GATES = pd.DataFrame({"name": ["north", "south"], "type": "gate", "x": [8.0, 9.0], "y": [12.0, 0.5]})


@pytest.fixture(scope="module")
def hall():
    """Straight walks across an open hall, whose coordinates lie inside the office's."""
    rng, t = np.random.default_rng(0), np.arange(0, 6, 0.1)
    starts, ways = rng.uniform([4, 4], [14, 10], (80, 2)) @ [1, 1j], np.exp(2j * np.pi * rng.random(80))
    at = (starts[:, None] + ways[:, None] * 0.65 * t).ravel()
    return pd.DataFrame({"track": np.arange(80).repeat(60), "t": np.tile(t, 80), "x": at.real, "y": at.imag})


@pytest.fixture(scope="module", params=["default", "paper", "without a world", "stored"])
def model(request, office, tmp_path_factory):
    if request.param == "stored":
        BehaviourModel(n_behaviours=4).fit(office).save(file := tmp_path_factory.mktemp("stored") / "model")
        return BehaviourModel.load(file)
    if request.param == "without a world":
        return BehaviourModel(n_behaviours=4).fit(office.tracks)
    return BehaviourModel(preset=request.param, n_behaviours=4).fit(office)


@pytest.fixture(scope="module")
def other_days():
    return simulate("office", days=4, seed=2)


def stream(model, tracks):
    live = model.live()
    for track in tracks:
        for start in range(0, len(track.t), 20):
            live.update(track.ids[0], track.t[start : start + 20], track.xy[start : start + 20])
        live.end(track.ids[0])


@pytest.mark.parametrize(
    "method", ["predict", "transform", "score", "classify", "destinations", "occupancy_likelihood", "target_areas"]
)
def test_every_entry_refuses_another_place_at_the_same_coordinates(model, hall, method):
    for data in (
        hall,
        Dataset.from_table(hall, World(landmarks=GATES)),
        hall.query("track == 0").assign(x=500 + hall["x"]),
    ):
        with ELSEWHERE:
            getattr(model, method)(data)


def test_a_stream_and_a_replay_refuse_it(model, hall, tmp_path):
    with ELSEWHERE:
        stream(model, as_paths(hall, Tracks))
    with ELSEWHERE:
        write_replay(Dataset.from_table(hall), tmp_path / "replay.html", behaviours=model)


def test_the_same_place_is_answered(model, other_days):
    tracks, labels = as_paths(other_days, Tracks), other_days.labels
    anomalous = tracks[np.isin(tracks.ids, labels["track"][labels["anomaly"].eq(True)])]
    backwards = other_days.tracks.assign(t=-other_days.tracks["t"])
    renamed = other_days.world.landmarks.assign(name=lambda table: "new " + table["name"])
    assert len(anomalous) > 10
    for data in (
        other_days,
        other_days.tracks,
        anomalous,
        backwards,
        Dataset(other_days.tables, World(landmarks=renamed)),
    ):
        assert (model.predict(data) >= 0).any()
    for track in anomalous:
        model.predict(track)
    stream(model, tracks[:150])


def test_other_landmarks_or_walls_are_enough_for_one_track(office, hall):
    model, walk = (
        BehaviourModel(n_behaviours=4).fit(office),
        pd.DataFrame({"track": 0, "t": [0, 1], "x": [9, 10], "y": 7}),
    )
    assert model.predict(walk) >= 0
    for world in World(landmarks=GATES), replace(generate_office(1).world.geometry(), landmarks=GATES[:0]):
        with ELSEWHERE:
            model.predict(Dataset.from_table(walk, world))
    with ELSEWHERE:
        model.partial_fit(Dataset.from_table(hall, office.world))


def test_a_model_with_landmarks_or_a_region_of_its_own_answers_for_its_data(office):
    own = office.world.landmarks.assign(x=lambda table: table["x"] + 2)
    bare = Dataset(office.tables, World(landmarks=office.world.landmarks))
    assert (BehaviourModel(own, n_behaviours=4).fit(bare).predict(bare) >= 0).any()
    model = BehaviourModel(n_behaviours=2, region=office.world.regions["kitchen"]).fit(office.tracks)
    assert (model.predict(office.tracks) >= 0).any()


def test_a_model_by_type_is_moved_only_to_types_that_it_knows_and_then_has_no_probabilities(office, hall):
    model = BehaviourModel(n_behaviours=4, encoding=Encoding(objects="type")).fit(office)
    there = Dataset.from_table(hall, World(landmarks=GATES.assign(type="exit")))
    table = model.for_data(there).classify(there)
    assert table["destination"].notna().all()
    assert table["probability"].isna().all()
    with ELSEWHERE:
        model.classify(there)
    with pytest.raises(InputError, match="one of its types"):
        model.moved_to(GATES)


def test_an_office_and_edinburgh_refuse_each_other(model, office, real_data):
    forum = load(real_data / "edinburgh", landmarks=real_data / "edinburgh/landmarks.csv")
    for data in forum, forum.tracks, as_paths(forum, Tracks)[:40]:
        with ELSEWHERE:
            model.classify(data)
    with ELSEWHERE:
        BehaviourModel(n_behaviours=4).fit(forum).classify(office.tracks)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("behaviours predict model hall.csv --out out.csv", "another place"),
        ("view hall.csv --behaviours model --out out.html", "another place"),
        ("behaviours predict model office.csv --landmarks more.csv --out out.csv", "no landmark 'north'"),
        ("view office.csv --behaviours model --landmarks more.csv --out out.html", "no landmark 'north'"),
        ("behaviours fit hall.csv --k 90 --out out.model", "--k 90 is too many"),
        ("relations hall.csv --calculus qdc --box 1 --out out.csv", "does not apply"),
    ],
)
def test_commands_refuse_what_they_would_ignore(office, hall, tmp_path, monkeypatch, command, message):
    monkeypatch.chdir(tmp_path)
    BehaviourModel(n_behaviours=4).fit(office).save("model")
    hall.to_csv("hall.csv", index=False)
    office.tracks.query("track < 50").to_csv("office.csv", index=False)
    pd.concat([office.world.landmarks, GATES]).to_csv("more.csv", index=False)
    result = CliRunner().invoke(app, command.split())
    assert result.exit_code
    assert message in f"{result.output} {result.exception}"
    assert not list(tmp_path.glob("out*"))
