from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from passerby.qsr import BehaviourModel, Encoding, EncounterClassifier
from passerby.qsr.encounters.sequences import state_sequences
from passerby.qsr.qtc import QTC_C
from passerby.report import write_replay
from passerby.report.replay.excerpt import Excerpt
from passerby.report.replay.faults import FALSE_TRACK
from passerby.report.replay.scene import Scene
from passerby.report.replay.traffic import LEVELS
from passerby.tracks import Dataset, Encounters, InputError, Tracks, World, as_paths, load
from passerby.tracks.passing import find_encounters

TEN = 36000.0  # on the first Monday


def walks(starts, seconds=5.0):
    t = np.linspace(0, seconds, 11)
    track = np.arange(len(starts)).repeat(len(t))
    table = {"track": track, "t": np.add.outer(starts, t).ravel(), "x": np.tile(t, len(starts)), "y": 0.0}
    return Dataset({"tracks": pd.DataFrame(table)})


def scene_of(data, start=None, end=None, behaviours=None, encounters=None, fit=False):
    return Scene.of(Excerpt.of(data, start, end), behaviours, encounters, fit)


def test_idle_time_is_cut_but_not_from_a_short_window():
    assert Excerpt.of(walks([0, 6, 1000]), None, None).clips.tolist() == [[0, 13], [998, 1005]]
    assert Excerpt.of(walks([0, 100]), None, None, 40).clips.tolist() == [[0, 105]]


def test_the_default_window_is_where_most_was_seen():
    data = walks([*range(0, 50_000, 1000), *range(60_000, 60_600, 5), *range(70_000, 90_000, 1000)])
    assert Excerpt.of(data, None, None).clips.tolist() == [[59_998, 60_598]]


def test_a_default_window_keeps_to_its_seconds_and_is_shorter_in_a_crowd():
    assert np.diff(Excerpt.of(walks(range(0, 9000, 20)), None, None, 40).clips).sum() == pytest.approx(40)
    assert np.diff(Excerpt.of(walks(np.arange(0, 1000, 0.25)), None, None).clips).sum() == pytest.approx(125, abs=2)


@pytest.mark.parametrize("days", [1, 3])
def test_the_default_replay_opens_on_a_real_track(office, days):
    tables = {
        name: table[table["t"] < days * 86400] if "t" in table else table for name, table in office.tables.items()
    }
    scene = scene_of(replace(office, tables=tables))
    opened = scene.timelines[dict(scene.featured)[scene.opening]]
    assert opened.start <= scene.opening < opened.end
    assert opened.fault != FALSE_TRACK
    assert scene_of(office, TEN, TEN + 900).opening == Excerpt.of(office, TEN, TEN + 900).clips[0, 0]


def test_it_opens_where_the_panel_stays_full():
    assert scene_of(walks([0, 60, 100, 106, 112, 118, 124, 130, 136])).opening == 100
    assert scene_of(walks([0, 6, 12, 18, 100, 106, 112, 118])).opening == 0


def test_nothing_is_featured_long_after_its_end():
    assert scene_of(walks([0, 6, 100])).featured == [(0, 0), (6, 1), (12.5, -1), (100, 2), (106.5, -1)]


@pytest.mark.parametrize(("start", "fit"), [(TEN, False), (TEN + 2 * 86400, False), (TEN + 2 * 86400, True)])
def test_an_encounter_has_its_number_in_the_whole_data(office, start, fit, monkeypatch):
    monkeypatch.setattr("passerby.report.replay.annotation._behaviour_models", lambda *_: [])  # for speed
    bare = Dataset({name: office.tables[name] for name in ("tracks", "robot")})
    starts = find_encounters(bare).encounters.groupby("encounter")["t"].min()
    shown = [one for one in scene_of(office, start, start + 7200, fit=fit).timelines if one.kind == "encounter"]
    assert shown
    assert [one.start for one in shown] == starts[[int(one.name) for one in shown]].tolist()


def test_the_trackers_faults_are_named(office):
    scene, labels = scene_of(office, TEN, TEN + 3600), office.labels.set_index("track")
    faults = {int(one.name): one.fault and one.fault.name for one in scene.timelines if one.kind == "track"}
    labels = labels.loc[list(faults)].assign(fault=faults.values())
    assert labels["is_false"].any()
    assert (labels["is_false"] == (labels["fault"] == "false track")).all()
    assert ((labels["purity"] < 1) & ~labels["is_false"]).eq(labels["fault"] == "identity switch").all()
    jumping = walks([0, 10]).tracks.pipe(lambda table: table.assign(y=6.0 * (table["t"] > 12)))
    first, second = scene_of(Dataset({"tracks": jumping})).timelines
    assert (first.fault, second.fault.words) == (None, "After 2.0 s, the position jumps by 6.0 m in one step.")


def test_the_traffic_layer_is_the_models_density_at_that_time(office, corridor, traffic, apart):
    excerpt = Excerpt.of(office, TEN, TEN + 100)
    layer = Scene.of(excerpt, None, None, False, traffic).traffic
    cells = np.argwhere((layer.shades > 5) & (layer.shades < LEVELS))
    centres = layer.box[:2] + (cells[:, ::-1] + 0.5) * (layer.box[2] - layer.box[0]) / layer.shades.shape[1]
    drawn = float(layer.peak) * (layer.shades[tuple(cells.T)] / LEVELS) ** 2
    assert len(cells) > 50
    assert drawn == pytest.approx(traffic.density(centres, TEN), rel=0.25)
    far = Dataset({"tracks": walks([0]).tracks.assign(y=500.0)})
    for data, message in (corridor, "its walls are not"), (far, "no track of these data"), (apart, "its own place"):
        with pytest.raises(InputError, match=message):
            Scene.of(Excerpt.of(data, None, None, 10), None, None, False, traffic)


def test_too_few_tracks_play_without_a_model_and_many_alike_give_one():
    assert "too little to learn" in scene_of(walks(range(0, 15, 5)), fit=True).sources[0]
    assert "were learned for this page" in scene_of(walks(range(0, 500, 5)), fit=True).sources[0]


@given(st.lists(st.integers(0, 5000), min_size=1, max_size=30), st.integers(-100, 5100), st.sampled_from("<>="))
def test_a_window_plays_the_movement_in_it_and_no_more_than_was_asked(starts, t, side):
    start, end = {">": (t, None), "<": (None, t), "=": (t, t + 900)}[side]
    low, high = -np.inf if start is None else start, np.inf if end is None else end
    moving = np.array([time for first in starts for time in first + np.arange(0.5, 5) if low < time < high])
    try:
        clips = Excerpt.of(walks(starts), start, end, 30).clips
    except InputError:
        assert not len(moving)
        return
    assert (np.diff(clips.ravel()) > 0).all()
    assert low <= clips.min() < clips.max() <= high
    played = clips.ravel().searchsorted(moving) % 2 == 1
    if side == "=" or np.diff(clips).sum() != pytest.approx(30):
        assert played.all()
        assert side == "=" or np.diff(clips).sum() < 30 or len(clips) == 1
        assert side == "=" or np.diff(clips).sum() <= 180
    else:
        assert played[moving < clips.max() if side == ">" else moving > clips.min()].all()


def test_the_people_are_where_the_truth_has_them_even_in_a_long_rest(office, tmp_path):
    office.save(tmp_path / "office")
    scene, t = scene_of(Dataset.open(tmp_path / "office"), TEN, TEN + 60), TEN + 30
    drawn = [[np.interp(t, p.t, axis) for axis in p.at.T] for p in scene.people if p.t[0] <= t <= p.t[-1]]
    true = [
        [np.interp(t, rows["t"], rows[axis]) for axis in "xy"]
        for _, rows in office.truth.groupby("person")
        if rows["t"].iloc[0] <= t and not rows[rows["t"] <= t]["leaves"].iloc[-1]
    ]
    assert len(true) > 10
    np.testing.assert_allclose(drawn, true, atol=0.01)


def test_each_prediction_is_the_models_own_on_the_track_so_far(office, behaviours):
    scene, tracks = scene_of(office, TEN, TEN + 900, behaviours), as_paths(office, Tracks)
    timeline = max((one for one in scene.timelines if one.kind == "track"), key=lambda one: len(one.predictions))
    track = tracks[tracks.ids == int(timeline.name)]
    nearest = behaviours.predictor_.encoder.episodes(track)["object"].unique()[:6]
    assert [name for name, _ in timeline.lanes] == nearest.tolist()
    for prediction in timeline.predictions[1], timeline.predictions[-1]:
        part = track.cut(np.array([0]), np.array([(track.t <= prediction.t).sum()]))
        said = behaviours.classify(part).iloc[0]
        assert prediction.label == behaviours.descriptions_[said["behaviour"]]
        assert prediction.probabilities[0] == (said["destination"], pytest.approx(said["probability"]))
        drawn = shapely.union_all([shapely.Polygon(ring) for ring in prediction.area[1] if len(ring) > 3])
        area = behaviours.target_areas(part)[0].area()
        assert (drawn & area).area > 0.8 * drawn.area > 0


def test_an_encounter_has_the_models_states_and_probabilities(corridor, classifier):
    timeline = next(
        one for one in scene_of(corridor, 32400, 32460, None, classifier).timelines if one.kind == "encounter"
    )
    first = as_paths(corridor, Encounters)[0]
    assert [state for _, state in timeline.states] == [
        QTC_C.labels[state] for state in state_sequences(first, classifier.smoothing_)[0]
    ]
    probabilities = classifier.predict_proba(first, ongoing=True)[0]
    assert dict(timeline.predictions[-1].probabilities) == pytest.approx(
        dict(zip(classifier.classes_, probabilities, strict=True))
    )
    assert timeline.facts["label"] == corridor.encounters["label"].iloc[0]


def test_no_model_classifies_what_it_learned_from(corridor, monkeypatch):
    classified = {Tracks: set(), Encounters: set()}

    def watch(kind, method):
        fit, classify = kind.fit, getattr(kind, method)

        def fitting(self, paths, *rest):
            self.learned = set(paths.ids)
            return fit(self, paths, *rest)

        def classifying(self, paths, **how):
            assert not self.learned & set(paths.ids)
            classified[type(paths)] |= set(paths.ids)
            return classify(self, paths, **how)

        monkeypatch.setattr(kind, "fit", fitting)
        monkeypatch.setattr(kind, method, classifying)

    watch(BehaviourModel, "classify")
    watch(EncounterClassifier, "predict_proba")
    scene = scene_of(corridor, 0, 3.5 * 86400, fit=True)
    assert len(classified[Tracks]) + len(classified[Encounters]) > 0.95 * len(scene.timelines) > 200
    assert all("learned for this page" in source for source in scene.sources)


def test_encounters_recorded_apart_are_laid_end_to_end_each_in_its_own_place(staged):
    table = staged.encounters.query("encounter < 4")
    table = table.assign(t=table["t"] - table.groupby("encounter")["t"].transform("min"))
    table.loc[table["encounter"] == 2, ["human_x", "robot_x"]] += 100
    scene = scene_of(Dataset.from_table(table), fit=True)
    assert [clip.box[0] > 50 for clip in scene.clips] == [False, False, True, False]
    assert all(c.start < s.start < s.end < c.end for c, s in zip(scene.clips, scene.timelines, strict=True))
    assert scene.sources == ["No encounter model was given, and these data have too few labels to learn one from."]
    assert scene_of(Dataset.from_table(table), scene.timelines[1].end + 0.2).clips[1].box[0] > 50


@pytest.mark.parametrize("suffix", ["html", "gif"])
@pytest.mark.parametrize("left_out", [(), ("tracks", "labels"), ("tracks", "labels", "truth")])
def test_an_episode_is_written_however_little_was_seen(episode, tmp_path, left_out, suffix):
    tables = {name: table[:0] if name in left_out else table for name, table in episode.tables.items()}
    shown = write_replay(replace(episode, tables=tables), tmp_path / f"a.{suffix}", speed=200)
    assert shown["seconds"] == pytest.approx(60, abs=0.1)
    assert bool(shown["tracks"]) != bool(left_out)


def test_a_gif_shows_the_view_cut_by_walls_and_a_person_who_moves(episode, tmp_path):
    write_replay(episode, tmp_path / "a.gif", end=32408, speed=10, title="$\\oops$")
    with Image.open(tmp_path / "a.gif") as gif:
        first = np.asarray(gif.convert("RGB"), dtype=int)
        gif.seek(gif.n_frames - 1)
        assert gif.n_frames > 3
        assert (first != np.asarray(gif.convert("RGB"))).any()
    lit = np.abs(first - [0xFD, 0xE9, 0xC4]).max(axis=2) < 8
    dark = np.flatnonzero((first.max(axis=2) < 120).sum(axis=0) > 300)  # the hall's two ends
    sector = shapely.Polygon([(0.6, 1), *((0.6 + 7 * np.cos(a), 1 + 7 * np.sin(a)) for a in np.linspace(-1, 1))])
    shadow = shapely.Polygon([(3, 0.6), (3, 1.6), (12.6, 4), (12.6, -1)])
    expected = ((sector & shapely.box(0, 0, 12, 6)) - shadow).area
    assert lit.sum() * (12 / np.ptp(dark)) ** 2 == pytest.approx(expected, rel=0.06)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.mp4", {}, "must end in .html or .gif"),
        ("a.html", {"start": 5, "end": 5}, "must come before the end"),
        ("a.html", {"start": np.nan}, "numbers of seconds"),
        ("a.html", {"start": 1e6}, "nothing moves at that time; the tracks run from 0 to 30005 s"),
        ("a.html", {"start": 20_000, "end": 20_010}, "nothing moves at that time"),
        ("a.html", {"start": 0, "end": 1e9}, "hours of movement, and the limit is 4"),
        ("a.html", {"speed": 0}, "the speed must be"),
        ("a.gif", {"start": 0, "end": 200, "speed": 1}, "would last 200 s, and the limit is 80"),
    ],
)
def test_a_bad_request_gets_a_message_and_leaves_no_file(tmp_path, name, options, message):
    data = walks([*range(0, 15_000, 10), 30_000], 10.0) if "limit" in message else walks([0, 30_000])
    with pytest.raises(InputError, match=message):
        write_replay(data, tmp_path / name, fit=False, **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("name", "kind"), [("lincoln", "encounters"), ("edinburgh", "tracks")])
def test_real_data_get_predictions_in_a_small_page(real_data, tmp_path, name, kind):
    shown = write_replay(load(real_data / name), tmp_path / "a.html")
    assert shown[kind] > 50
    assert "learned for this page" in shown["models"][0]
    assert (tmp_path / "a.html").stat().st_size < 1e6


def test_lincolns_six_tracker_failures_are_flagged(real_data):
    faults = [one.fault.name for one in scene_of(load(real_data / "lincoln")).timelines if one.fault]
    assert faults.count("tracker failure") == 6


def test_a_model_with_nothing_to_classify_is_refused(office, staged, behaviours, classifier):
    with pytest.raises(InputError, match="its own place"):
        scene_of(Dataset.from_table(staged.encounters.query("encounter < 4")), None, None, behaviours)
    with pytest.raises(InputError, match="nothing to classify"):
        scene_of(Dataset({"tracks": office.tracks}), None, None, None, classifier)


@pytest.mark.parametrize("suffix", ["html", "gif"])
def test_a_moved_model_names_a_destination_without_a_probability(office, tmp_path, suffix):
    model = BehaviourModel(n_behaviours=4, encoding=Encoding(objects="type")).fit(office)
    there = Dataset(office.tables, World(landmarks=office.world.landmarks[1:]))
    start = scene_of(office).clips[0].start
    probabilities = [
        m.probabilities
        for s in scene_of(there, start, start + 30, model).timelines
        if s.kind == "track"
        for m in s.predictions
    ]
    assert probabilities
    assert all(np.isnan(probability) for ((_, probability),) in probabilities)
    write_replay(there, tmp_path / f"replay.{suffix}", start=start, end=start + 10, behaviours=model, fit=False)
