from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hmmlearn.hmm import CategoricalHMM
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import cross_val_score

from passerby.qsr import CALCULI, BehaviourModel, EncounterClassifier, Smoothing, hmm, neighbourhood_graph
from passerby.qsr.encounters.sequences import illegal_transitions, state_sequences
from passerby.tracks import Encounters, InputError, as_paths
from passerby.tracks.classes import encounter_classes

LEGAL = neighbourhood_graph(CALCULI["qtc_c"])


def encounter(name, t, human, robot):
    human, robot = (np.broadcast_to(np.asarray(at, complex), len(t)) for at in (human, robot))
    return pd.DataFrame(
        dict(zip(Encounters.columns(), [name, t, human.real, human.imag, robot.real, robot.imag], strict=True))
    )


def head_on(name, offset=0.7, t=None):
    t = np.arange(0, 6, 0.04) if t is None else t
    return encounter(name, t, t + 1j * offset, 5 - 0.5 * t)


@pytest.fixture(scope="module", params=["default", "paper"])
def model(request, staged):
    return EncounterClassifier(preset=request.param).fit(staged)


def test_the_papers_exact_values():
    assert len(hmm.STATES) == 83
    assert hmm.allowed_transitions().sum() == 1250
    trained = hmm.train_hmm([np.array([0, 1, 4])] * 4, learn_emissions=False)
    assert np.diag(trained.emissionprob_)[:81] == pytest.approx(0.95)
    assert (trained.transmat_[: hmm.END] > 0).tolist() == hmm.allowed_transitions()[: hmm.END].tolist()
    assert trained.transmat_[hmm.START, 80] == pytest.approx(1e-10 / 4, rel=1e-3)  # one pseudo-count in four


@pytest.mark.parametrize(
    ("window", "threshold", "expected"),
    [(0.1, 0.01, ["--00", "0-00"]), (0.1, 0.05, ["-000", "0000"]), (0.3, 0.05, ["--00", "0-00"])],
)
def test_the_threshold_is_per_smoothed_step_and_equal_states_collapse(window, threshold, expected):
    t = np.arange(0, 3, 0.01)
    data = Encounters.from_table(encounter(0, t, np.minimum(t, 1.5), 9 - 0.3 * t))
    (states,) = state_sequences(data, Smoothing(window=window, threshold=threshold))
    assert [hmm.STATES[state] for state in states] == expected


def test_illegal_transitions_are_counted():
    assert illegal_transitions([np.array([hmm.STATES.index(s) for s in ("--00", "-000", "+000", "0+00")])]) == 2


@settings(max_examples=20)
@given(st.lists(st.lists(st.integers(0, 80), min_size=1, max_size=12), min_size=1, max_size=6), st.booleans())
def test_batched_training_and_scoring_equal_stock_hmmlearn(sequences, learn_emissions):
    sequences = [np.array(states) for states in sequences]
    ours, stock = hmm.initial_hmm(learn_emissions), CategoricalHMM(**hmm.initial_hmm(learn_emissions).get_params())
    stock.startprob_, stock.transmat_, stock.emissionprob_ = ours.startprob_, ours.transmat_, ours.emissionprob_
    framed = [hmm.frame(states)[:, None] for states in sequences]
    for one in (ours, stock):
        one.fit(np.concatenate(framed), list(map(len, framed)))
    assert isinstance(ours, CategoricalHMM)
    assert np.allclose(ours.transmat_, stock.transmat_, rtol=1e-5, atol=1e-12)
    assert np.allclose(ours.emissionprob_, stock.emissionprob_, rtol=1e-5, atol=1e-12)
    assert hmm.log_likelihoods([ours], sequences)[:, 0] == pytest.approx([stock.score(x) for x in framed], abs=1e-5)
    assert ours.score(framed[0]) == pytest.approx(stock.score(framed[0]), abs=1e-5)


def test_decoding_sampling_and_the_likeliest_path_are_legal(model, staged):
    some, own = as_paths(staged, Encounters)[:12], model.hmms_["head_on"]
    observed = state_sequences(some, model.smoothing_)
    assert illegal_transitions(observed) > 0
    decoded, rng = model.decode(some), np.random.default_rng(0)
    assert list(map(len, decoded)) == list(map(len, observed))
    for path in [*decoded, *(hmm.sample_path(own, rng) for _ in range(20)), hmm.most_probable_path(own)]:
        assert path
        assert all(LEGAL.has_edge(a, b) for a, b in pairwise(path))
    assert {"start", "end"} <= set(hmm.hmm_graph(own))


def test_odd_encounters_get_a_finite_answer_or_none(model):
    t = np.arange(0, 6, 0.04)
    odd = [
        encounter("one sample", [0.0], 0, 3),
        encounter("coincident", t, 1, 1),
        encounter("circling", t, 2 * np.exp(3j * t), 0.5 * np.exp(-5j * t)),
        head_on("gap", t=np.r_[t[:50], t[100:]]).assign(t=np.r_[t[:50], 9000 + t[100:]]),
    ]
    table = model.classify(pd.concat(odd)).set_index("encounter")
    assert table.loc["one sample"].isna().all()
    assert table.loc[["circling", "gap"], "confidence"].between(1 / 6, 1).all()
    assert model.predict_proba(pd.concat(odd)).sum(axis=1) == pytest.approx(1)
    assert model.classify(pd.concat([odd[2], head_on("usual")]), reject=True)["predicted"].tolist() == [
        "none",
        "head_on",
    ]


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_a_class_may_have_one_example_but_not_none(preset):
    t = np.arange(0, 6, 0.04)
    data = pd.concat([head_on(0), head_on(1, -0.6), encounter(2, t, t + 0.7j, 1.5 + 0.3 * t)])
    assert EncounterClassifier(preset=preset).fit(data, [5, 5, 9]).predict(data).tolist() == [5, 5, 9]
    with pytest.raises(InputError, match="two classes"):
        EncounterClassifier(preset=preset).fit(data, ["a", "a", None])
    with pytest.raises(InputError, match="class 'b' is too short"):
        EncounterClassifier(preset=preset).fit(pd.concat([head_on(0), encounter(1, [0.0], 0, 3)]), ["a", "b"])


def test_live_equals_the_batch_call_and_foresees_the_side(model):
    for offset, left in [(0.7, True), (-0.7, False)]:
        rows, live = head_on(0, offset)[:50], model.live()
        beliefs = [live.update(row[1], row[2:4], row[4:6]) for row in rows.to_numpy()]
        assert beliefs[0] is None
        assert beliefs[-1].probabilities == pytest.approx(model.predict_proba(rows, ongoing=True)[0])
        assert (model.passes_left(live.so_far)[0] > 0.5) == left
        assert model.next_states(live.so_far).sum(axis=1).item() == pytest.approx(1)
    with pytest.raises(InputError, match="must rise"):
        live.update(0.0, (0, 0), (1, 1))


def test_a_saved_model_answers_the_same_and_knows_its_kind(model, corridor, tmp_path):
    model.save(tmp_path / "m")
    for options in ({}, {"ongoing": True, "reject": True}):
        pd.testing.assert_frame_equal(
            EncounterClassifier.load(tmp_path / "m").classify(corridor, **options), model.classify(corridor, **options)
        )
    with pytest.raises(InputError, match="a model of encounters, not of behaviours"):
        BehaviourModel.load(tmp_path / "m")


def test_the_default_tells_a_stopping_robot_under_scikit_learns_cross_validation(corridor):
    policies = encounter_classes(corridor, column="robot_policy").to_numpy(str)
    assert cross_val_score(EncounterClassifier(), as_paths(corridor, Encounters), policies, cv=3).mean() >= 0.9


def test_labels_indexed_by_id_are_matched_by_id():
    t = np.arange(0, 6, 0.04)
    data = pd.concat([head_on("z"), encounter("a", t, t + 0.7j, 1.5 + 0.3 * t)])
    labels = pd.Series({"a": "overtakes", "z": "head_on"})
    assert EncounterClassifier().fit(data, labels).predict(data).tolist() == ["head_on", "overtakes"]


@pytest.mark.parametrize(
    "damage", [lambda m: m * 0.9, lambda m: m * np.nan, lambda m: 2 * m - m[..., ::-1], lambda m: m[..., 1:]]
)
def test_a_model_whose_matrices_are_damaged_is_refused(model, tmp_path, damage):
    model.save(tmp_path / "m")
    with np.load(tmp_path / "m") as archive:
        np.savez(tmp_path / "damaged.npz", **{**archive, "matrices": damage(archive["matrices"])})
    with pytest.raises(InputError, match=r"damaged\.npz: the model is damaged"):
        EncounterClassifier.load(tmp_path / "damaged.npz")


def test_a_notebook_shows_the_classes_as_text():
    t = np.arange(0, 6, 0.04)
    data = pd.concat([head_on("z"), encounter("a", t, t + 0.7j, 1.5 + 0.3 * t)])
    assert "not fitted" in EncounterClassifier()._repr_html_()
    shown = EncounterClassifier().fit(data, ["<i>one</i>", "two"])._repr_mimebundle_()["text/html"]
    assert "&lt;i&gt;one" in shown
    assert "<i>" not in shown
