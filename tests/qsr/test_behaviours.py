import numpy as np
import pandas as pd
import pytest
import shapely
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from passerby.qsr import BehaviourModel, Encoding
from passerby.tracks import InputError, Tracks, as_paths

PLACES = pd.DataFrame(
    {"name": ["desk", "printer", "door"], "type": ["desk", "printer", "exit"], "x": [0.0, 10, 10], "y": [0.0, 0, 8]}
)
ROUTES = [[0, 10], [10, 0], [10 + 8j, 0]]


def walks(routes=ROUTES, *, each=25, rate=25, noise=0.02, piece=None, seed=0):
    """Tracks along routes in turn: whole, or a random `piece` of so many metres."""
    rng, parts = np.random.default_rng(seed), []
    for number in range(each * len(routes)):
        corners = np.array(routes[number % len(routes)], dtype=complex)
        marks = np.append(0, np.abs(np.diff(corners)).cumsum())
        start = rng.uniform(0, marks[-1] - piece) if piece else 0
        along = np.arange(start, start + (piece or marks[-1]), 1.2 / rate)
        at = (
            np.interp(along, marks, corners) + rng.normal(0, noise, (len(along), 2)) @ [1, 1j] + rng.normal(0, 0.1) * 1j
        )
        parts.append(pd.DataFrame({"track": number, "t": np.arange(len(at)) / rate, "x": at.real, "y": at.imag}))
    return Tracks.from_table(pd.concat(parts))


@pytest.fixture(scope="module", params=["default", "paper"])
def model(request, office):
    return BehaviourModel(preset=request.param).fit(office)


@pytest.mark.parametrize(("rate", "noise"), [(25, 0.04), (2.5, 0.04)])
def test_routes_are_found_and_put_into_words_at_any_rate(rate, noise):
    fitted = BehaviourModel(PLACES).fit(walks())
    assert fitted.n_behaviours_ == 3
    assert fitted.descriptions_[fitted.labels_[0]] == "away from the desk, towards the printer, heading east"
    table = fitted.classify(walks(rate=rate, noise=noise, seed=1))
    assert table["behaviour"].tolist() == fitted.labels_.tolist()
    assert table["destination"].tolist() == ["printer", "desk", "desk"] * 25


def test_chaining_pieces_finds_a_destination_round_a_corner():
    fitted = BehaviourModel(PLACES).fit(walks([[0, 6, 6 + 8j, 10 + 8j]], each=300, piece=2.5))
    start = walks([[1, 3]], each=5, seed=1)  # heading straight for the printer
    assert (fitted.destinations(start)["door"] > 0.8).all()
    (area,) = fitted.target_areas(walks([[2, 4.5]], each=1), seconds=3)
    assert area.area(0.3).contains(shapely.Point(6, 2.1))
    assert area.area(0.3).area < 5


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_a_new_route_is_novel_and_a_known_one_is_not(preset):
    fitted = BehaviourModel(PLACES, preset=preset).fit(walks(each=40))
    assert (fitted.classify(walks(seed=1))["novelty"] > 1).mean() < 0.3
    assert (fitted.classify(walks([[5 - 4j, 5 + 6j]], each=5))["novelty"] > 1).all()


def test_the_papers_histograms_sum_to_one_and_its_grid_is_rings():
    fitted = BehaviourModel(PLACES[:1], preset="paper", n_behaviours=2).fit(walks([[2.2, 3.8], [7.5, 4.5]], noise=0))
    assert fitted.cluster_centers_.sum(axis=1) == pytest.approx(1)
    grid = fitted.occupancy()
    ring = np.abs(grid.centres)[grid.values[fitted.labels_[0]] > 0]
    assert (grid.cell, ring.min(), ring.max()) == pytest.approx((0.05, 2, 4), abs=0.01)


def test_live_ends_at_the_batch_answer_with_tracks_interleaved(model, office):
    tracks = as_paths(office, Tracks)[:150]
    live, last = model.live(), {}
    for (_, track), chunk in office.tracks[office.tracks["track"].isin(tracks.ids)].groupby(["chunk", "track"]):
        last[track] = live.update(track, chunk["t"], chunk[["x", "y"]])
    expected = model.classify(tracks).set_index("track").rename_axis(None).dropna()
    found = pd.DataFrame(
        {track: one[:3] for track, one in last.items() if one}, ["behaviour", "destination", "novelty"]
    ).T
    assert len(found) > 50
    pd.testing.assert_frame_equal(found.loc[expected.index], expected[found.columns], check_dtype=False)
    assert len(found) == len(expected)


def test_live_refuses_a_bad_chunk_and_goes_on(model):
    live = model.live()
    live.update("a", [0, 0.4], [(2, 7), (2.5, 7)])
    for t, xy in [([0.2], [(3, 7)]), ([0.8], [(np.nan, 7)]), ([0.8], [3, 7])]:
        with pytest.raises(InputError, match="track a"):
            live.update("a", t, xy)
    assert live.update("a", [0.4, 0.8], [(2.5, 7), (3, 7)]).probabilities.sum() == pytest.approx(1)


def test_a_saved_model_answers_the_same(model, office, tmp_path):
    model.save(tmp_path / "m")
    loaded = BehaviourModel.load(tmp_path / "m")
    pd.testing.assert_frame_equal(loaded.classify(office), model.classify(office))
    assert np.array_equal(loaded.occupancy().values, model.occupancy().values)


def test_every_track_has_a_row_even_if_too_short(model):
    table = model.classify(pd.DataFrame({"track": ["dot", "walk", "walk"], "t": [0, 0, 1], "x": [2, 2, 3], "y": 7.0}))
    assert table.isna().sum(axis=1).tolist() == [4, 0]


def test_the_code_book_grows_with_new_data(tmp_path):
    BehaviourModel(PLACES).fit(walks(ROUTES[:1])).save(tmp_path / "m")
    fitted = BehaviourModel.load(tmp_path / "m")
    before = fitted.code_book_.codes
    fitted.partial_fit(walks(ROUTES[1:]))
    assert np.array_equal(fitted.code_book_.codes[: len(before)], before)
    assert len(fitted.code_book_) > len(before)
    assert adjusted_rand_score(fitted.predict(walks(seed=1)), [0, 1, 2] * 25) == 1


def test_learning_in_a_region_leaves_other_tracks_out(office):
    fitted, tracks = BehaviourModel(region="kitchen").fit(office), as_paths(office, Tracks)
    inside = shapely.contains_xy(office.world.regions["kitchen"], *tracks.xy[tracks.first].T)
    assert (fitted.labels_ >= 0).tolist() == (inside & (tracks.displacement() >= 1)).tolist()
    assert (fitted.predict(office)[~inside] == -1).all()


@pytest.mark.parametrize("joint", [False, True])
def test_a_model_by_type_works_in_another_building(joint):
    fitted = BehaviourModel(PLACES, encoding=Encoding(objects="type", joint=joint)).fit(walks())
    turned = PLACES.assign(name=["d", "p", "e"], x=50 - PLACES["y"], y=PLACES["x"])[::-1]
    table = fitted.for_landmarks(turned).classify(walks([50 + 1j * np.array(route) for route in ROUTES]))
    assert table["behaviour"].tolist() == fitted.labels_.tolist()
    assert table["destination"].tolist() == ["p", "d", "d"] * 25


def test_a_model_by_name_refuses_another_building():
    with pytest.raises(InputError, match="stand elsewhere"):
        BehaviourModel(PLACES).fit(walks()).for_landmarks(PLACES.assign(x=PLACES["x"] + 5))


def test_without_landmarks_they_are_proposed():
    fitted = BehaviourModel().fit(walks())
    assert adjusted_rand_score(fitted.labels_, [0, 1, 2] * 25) > 0.8
    proposed = (fitted.landmarks_["x"] + 1j * fitted.landmarks_["y"]).to_numpy()
    assert np.abs(proposed[:, None] - [0, 10, 10 + 8j]).min(axis=0).max() < 0.5


def test_it_works_with_clone_pipelines_and_searches():
    pipeline = make_pipeline(FunctionTransformer(lambda tracks: tracks.head(0.8)), clone(BehaviourModel(PLACES)))
    search = GridSearchCV(pipeline, {"behaviourmodel__n_behaviours": [2, 3]}, cv=3).fit(walks())
    assert search.best_params_ == {"behaviourmodel__n_behaviours": 3}


@pytest.mark.parametrize(
    ("options", "tracks", "message"),
    [
        ({}, walks([[0, 0.5]]), "only 0 of the 25 tracks move 1 m"),
        ({"preset": "paper"}, walks([[0, 3]], noise=0, each=4)[[0, 0, 0]], "too little to cluster"),
        ({"preset": "papr"}, walks(), "did you mean 'paper'"),
        ({"n_behaviours": 0}, walks(), "1 or more"),
    ],
)
def test_what_cannot_be_learned_is_refused(options, tracks, message):
    with pytest.raises(InputError, match=message):
        BehaviourModel(PLACES, **options).fit(tracks)


def test_loading_runs_no_code_and_names_the_damage(model, tmp_path):
    model.save(tmp_path / "m")
    with np.load(tmp_path / "m") as archive:
        arrays = dict(archive)
    for change, message in [
        ({"centres": np.array([print])}, "allow_pickle"),
        ({"centres": np.ones((2, 2))}, "centres"),
    ]:
        np.savez(tmp_path / "bad.npz", **arrays | change)
        with pytest.raises(InputError, match=message):
            BehaviourModel.load(tmp_path / "bad.npz")


def test_a_few_near_identical_walks_are_not_novel_and_give_distinct_landmarks():
    tracks = walks(each=8, noise=0.002, rate=2.5)
    fitted = BehaviourModel().fit(tracks)
    assert (fitted.classify(tracks)["novelty"] < 1).all()
    assert len(fitted.landmarks_) == 3


def test_a_notebook_shows_the_behaviours_as_text(office):
    landmarks = office.world.landmarks.assign(name=lambda table: "<i>" + table["name"])
    shown = BehaviourModel(landmarks, n_behaviours=4).fit(office)._repr_mimebundle_()["text/html"]
    assert shown.count("<tr>") == 4
    assert "towards the &lt;i&gt;" in shown
    assert "<i>" not in shown


def test_a_box_needs_a_calculus_of_boxes():
    with pytest.raises(InputError, match="`box` does not apply"):
        Encoding(box=0.6)
    assert Encoding(calculi=("qdc", "rcc8"), box=0.6).box == 0.6


def test_a_stored_box_that_had_no_effect_still_opens(tmp_path):
    encoding = Encoding()
    object.__setattr__(encoding, "box", 0.6)  # as older versions allowed
    fitted = BehaviourModel(PLACES, encoding=encoding).fit(walks())
    fitted.save(tmp_path / "model")
    assert BehaviourModel.load(tmp_path / "model").predict(walks()).tolist() == fitted.labels_.tolist()


def test_a_target_area_that_ignores_time_refuses_another_horizon():
    paper = BehaviourModel(PLACES, preset="paper").fit(walks())
    moved = BehaviourModel(PLACES, encoding=Encoding(objects="type")).fit(walks()).moved_to(PLACES)
    for fitted in (paper, moved):
        assert all(fitted.target_areas(walks(each=1), seconds=3))
        with pytest.raises(InputError, match="leave `seconds` out"):
            fitted.target_areas(walks(each=1), seconds=10)
