"""No result depends on the order of rows or on the origin, and models travel between processes."""

import copy
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import shapely
from hmmlearn.hmm import CategoricalHMM
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from passerby.experiments.behaviours.fragments import fragments
from passerby.experiments.behaviours.truth import KnownTracks
from passerby.experiments.encounters.labelled import Labelled
from passerby.qsr import CALCULI, BehaviourModel, Encoding, EncounterClassifier, hmm, relations
from passerby.tracks import Dataset, Encounters, InputError, Tracks, World, as_paths, load
from passerby.tracks.classes import encounter_classes
from passerby.tracks.passing import find_encounters

UTM = (500_000.0, 5_000_000.0)
presets = pytest.mark.parametrize("preset", ["default", "paper"])


def shuffled(data):
    tables = {name: data.table(name).sample(frac=1, random_state=1) for name in data.tables}
    return Dataset(tables, replace(data.world, landmarks=data.world.landmarks.sample(frac=1, random_state=1)))


def shifted(data):
    def table(rows):
        return rows.assign(**{n: rows[n] + UTM["xy".index(n[-1])] for n in rows if n.split("_")[-1] in ("x", "y")})

    shapes = (
        [shapely.transform(one, lambda xy: xy + UTM) for one in part]
        for part in (data.world.walls, data.world.furniture)
    )
    regions = {name: shapely.transform(area, lambda xy: xy + UTM) for name, area in data.world.regions.items()}
    world = World(*map(tuple, shapes), table(data.world.landmarks), regions)
    return Dataset({name: table(data.table(name)) for name in data.tables}, world)


changes = pytest.mark.parametrize("change", [shuffled, shifted])


@pytest.fixture(scope="module")
def day(office):
    """To the centimetre, as many recordings are, so that values fall on the thresholds."""
    tracks = office.tracks.query("track < 900")[list(Tracks.columns())].round({"x": 2, "y": 2})
    return Dataset({"tracks": tracks}, office.world)


@pytest.fixture(scope="module")
def meetings(staged):
    table = staged.encounters.query("encounter < 90")
    return Dataset({"encounters": table.round(dict.fromkeys(Encounters.COORDINATES, 2))})


def assert_same(a, b, key):
    a, b = (table.set_index(key).sort_index() for table in (a, b))
    pd.testing.assert_frame_equal(a, b, atol=1e-4, check_like=True)


@changes
@pytest.mark.parametrize(
    ("options", "with_world"),
    [({}, True), ({"preset": "paper"}, True), ({}, False), ({"encoding": Encoding(objects="type", joint=True)}, True)],
)
def test_behaviours_stay_the_same(day, change, options, with_world):
    both = [data if with_world else data.tracks for data in (day, change(day))]
    models = [BehaviourModel(**options).fit(data) for data in both]
    assert models[0].descriptions_ == models[1].descriptions_
    tables = [model.classify(data).assign(label=model.labels_) for model, data in zip(models, both, strict=True)]
    assert_same(*tables, "track")
    assert tables[1]["track"].tolist() == change(day).tracks["track"].unique().tolist()


@presets
def test_occupancy_and_target_areas_move_with_the_origin(day, preset):
    near, far = (BehaviourModel(preset=preset, n_behaviours=4).fit(data) for data in (day, shifted(day)))
    np.testing.assert_allclose(far.occupancy().values, near.occupancy().values, atol=1e-5)
    np.testing.assert_allclose(far.occupancy_likelihood(shifted(day)), near.occupancy_likelihood(day), atol=1e-5)
    longest = as_paths(day, Tracks).displacement().argmax()
    a, b = (m.target_areas(as_paths(d, Tracks)[longest])[0].area() for m, d in ((near, day), (far, shifted(day))))
    assert (b.area, b.length, b.centroid.y) == pytest.approx((a.area, a.length, a.centroid.y + UTM[1]), abs=1e-4)


@pytest.mark.parametrize("name", CALCULI)
def test_relations_on_a_lattice_do_not_depend_on_the_origin(name):
    rng = np.random.default_rng(0)
    xy = rng.integers(-3, 4, (600, 2)) * 0.1 + 0.3
    data = Dataset(
        {"tracks": pd.DataFrame({"track": np.arange(600) % 3, "t": np.arange(600) // 3, "x": xy[:, 0], "y": xy[:, 1]})}
    )
    options = {"tolerance": 0.1, "box": 0.2 if CALCULI[name].of_boxes else None}
    pd.testing.assert_frame_equal(*(pd.concat(relations(one, name, **options)) for one in (data, shifted(data))))


def test_a_model_by_type_stays_where_it_is_for_its_own_landmarks_in_another_order(day):
    model = BehaviourModel(n_behaviours=4, encoding=Encoding(objects="type")).fit(day)
    assert model.for_landmarks(shuffled(day).world.landmarks) is model


def test_a_shuffled_file_gives_the_same_saved_model(day, tmp_path):
    tables = []
    for number, data in enumerate((day, shuffled(day))):
        data.tracks.to_csv(tmp_path / "tracks.csv", index=False)
        data.world.landmarks.to_csv(tmp_path / "landmarks.csv", index=False)
        read = load(tmp_path / "tracks.csv", landmarks=tmp_path / "landmarks.csv")
        BehaviourModel().fit(read).save(tmp_path / str(number))
        tables.append(BehaviourModel.load(tmp_path / str(number)).classify(read))
    assert_same(*tables, "track")


@presets
@changes
def test_encounters_stay_the_same(meetings, change, preset):
    both, labels = (meetings, change(meetings)), encounter_classes(meetings).iloc[::-1]
    models = [EncounterClassifier(preset=preset).fit(data) for data in both]
    tables = [
        model.classify(data, ongoing=True, reject=True)
        .assign(left=model.passes_left(data), score=model.score(data, labels))
        .join(model.next_states(data), on="encounter")
        for model, data in zip(models, both, strict=True)
    ]
    assert_same(*tables, "encounter")


def test_folds_fragments_and_found_encounters_do_not_depend_on_the_order_of_rows(office, meetings):
    a, b = (Labelled.of(data) for data in (meetings, shuffled(meetings)))
    assert [a.encounters.ids[t].tolist() for _, t in a.folds(1, 0)] == [
        b.encounters.ids[t].tolist() for _, t in b.folds(1, 0)
    ]
    assert b.details["encounter"].tolist() == b.encounters.ids.tolist()
    mixed = shuffled(office)
    pd.testing.assert_frame_equal(KnownTracks.of(office).truth, KnownTracks.of(mixed).truth)
    pd.testing.assert_frame_equal(find_encounters(office).encounters, find_encounters(mixed).encounters)
    a, b = (fragments(Dataset({"tracks": data.tracks})) for data in (office, mixed))
    pd.testing.assert_frame_equal(a.tracks, b.tracks)
    pd.testing.assert_frame_equal(a.labels, b.labels)


@presets
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_a_copy_answers_the_same(day, meetings, preset, duplicate):
    model = BehaviourModel(preset=preset, n_behaviours=4).fit(day)
    classifier = EncounterClassifier(preset=preset).fit(meetings)
    for _ in ("before its first answer", "and after"):
        pd.testing.assert_frame_equal(duplicate(model).classify(day), model.classify(day))
        pd.testing.assert_frame_equal(duplicate(classifier).classify(meetings), classifier.classify(meetings))
    assert np.array_equal(duplicate(model).occupancy().values, model.occupancy().values)
    assert duplicate(model.live()).update(0, [0, 1], [(9, 7), (10, 7)])


@pytest.mark.parametrize("name", CALCULI)
def test_every_calculus_can_be_pickled(name):
    assert pickle.loads(pickle.dumps(CALCULI[name])).labels == CALCULI[name].labels


def test_behaviours_are_a_step_of_a_pipeline_and_go_to_workers(day):
    tracks, model = as_paths(day, Tracks), BehaviourModel(day.world.landmarks, n_behaviours=4)
    assert np.array_equal(model.fit_transform(tracks), model.transform(tracks))
    assert make_pipeline(model, StandardScaler()).fit_transform(tracks).shape == (len(tracks), 4)
    assert np.array_equal(*(cross_val_score(model, tracks, cv=2, n_jobs=n, error_score="raise") for n in (1, 2)))


@pytest.mark.parametrize("kind", [BehaviourModel, EncounterClassifier])
def test_every_method_of_an_unfitted_model_says_so(kind, day, meetings, tmp_path):
    data = day if kind is BehaviourModel else meetings
    arguments = {"live": (), "occupancy": (), "save": (tmp_path / "m",)}
    methods = {name for name in vars(kind.__base__) if not name.startswith("_")} - {"fit", "partial_fit", "load"}
    assert len(methods) >= 10
    for name in methods:
        keywords = {"seconds": 2, "step": 1} if name == "forecast" else {}
        with pytest.raises(NotFittedError):
            getattr(kind(), name)(*arguments.get(name, (data,)), **keywords)


def test_inherited_methods_equal_stock_hmmlearn(caplog):
    sequences = [np.array([0, 1, 4]), np.array([3, 4])]
    ours = hmm.train_hmm(sequences)
    assert not caplog.records
    stock = CategoricalHMM(**ours.get_params())
    stock.startprob_, stock.transmat_, stock.emissionprob_ = ours.startprob_, ours.transmat_, ours.emissionprob_
    X, lengths = np.concatenate([hmm.frame(states) for states in sequences])[:, None], [5, 4]
    for name in ("aic", "bic", "score", "predict", "predict_proba"):
        assert getattr(ours, name)(X, lengths) == pytest.approx(getattr(stock, name)(X, lengths))
    for name in ("decode", "score_samples"):
        assert getattr(ours, name)(X, lengths)[0] == pytest.approx(getattr(stock, name)(X, lengths)[0])
    assert ours.sample(9, random_state=0)[1].tolist() == stock.sample(9, random_state=0)[1].tolist()
    for one in (ours, stock):
        with pytest.raises(ValueError, match="underflow"):
            one.score([[0]])  # no sequence begins without the start
    with pytest.raises(InputError, match="sum to the 9"):
        ours.score(X, [5, 3])
