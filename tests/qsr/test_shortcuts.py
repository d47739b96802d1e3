"""What is written here for speed gives the answers of the plain way."""

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM
from scipy.spatial.distance import cdist
from sklearn import cluster, metrics

from passerby.qsr import EncounterClassifier, hmm
from passerby.qsr.behaviours.kmeans import silhouette
from passerby.qsr.behaviours.seeding import kmeans_plusplus
from passerby.qsr.encounters.base import OnDemandClassifier
from passerby.qsr.encounters.forward_backward import BatchedHMM
from passerby.tracks import Encounters, InputError, as_paths
from passerby.tracks.classes import encounter_classes

ROWS = np.random.default_rng(0).random((200, 3))
DISTANCES = cdist(ROWS, ROWS, "sqeuclidean")


@pytest.mark.parametrize("k", [1, 2, 19])
def test_the_seeds_are_those_of_scikit_learn(k):
    ours = kmeans_plusplus(DISTANCES.__getitem__, len(ROWS), k, np.random.RandomState(k))
    assert ours.tolist() == cluster.kmeans_plusplus(ROWS, k, random_state=k)[1].tolist()


def test_the_silhouette_is_that_of_scikit_learn_with_an_empty_and_a_lone_cluster():
    labels = np.append(9, (ROWS[1:, 0] * 4).astype(int))
    assert silhouette(DISTANCES, labels) == pytest.approx(
        metrics.silhouette_score(DISTANCES, labels, metric="precomputed")
    )


@pytest.mark.parametrize("sequences", [1, 8, 21])
def test_any_hmm_learns_as_in_hmmlearn_however_the_sequences_fill_the_lanes(sequences):
    rng = np.random.default_rng(sequences)
    lengths = [40, *rng.integers(1, 30, sequences - 1)]
    X = rng.integers(4, size=(sum(lengths), 1))
    ours, stock = (
        kind(3, n_features=4, n_iter=3, random_state=0).fit(X, lengths) for kind in (BatchedHMM, CategoricalHMM)
    )
    for name in ("startprob_", "transmat_", "emissionprob_"):
        assert getattr(ours, name) == pytest.approx(getattr(stock, name))


def test_a_symbol_that_the_hmm_lacks_or_an_impossible_sequence_is_refused():
    model = hmm.initial_hmm()
    for symbol in (-1, len(hmm.STATES)):
        with pytest.raises(InputError, match="0 to 82"):
            hmm.log_likelihoods([model], [np.array([symbol])])
    assert hmm.log_likelihoods([model], [np.array([hmm.START]), np.array([0])]).clip(-99).ravel()[0] == -99
    with pytest.raises(InputError, match="impossible"):
        model.fit([[0], [1]])


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_parts_that_are_learned_on_demand_or_again_are_the_same(corridor, preset):
    encounters, labels = as_paths(corridor, Encounters)[:40], encounter_classes(corridor).to_numpy()[:40]
    whole = EncounterClassifier(preset=preset).fit(encounters, labels)
    lazy = OnDemandClassifier(preset=preset).fit(encounters[:20], labels[:20][::-1])
    assert not np.allclose(lazy.next_states(encounters), whole.next_states(encounters))
    lazy.fit(encounters, labels)
    for method in ("unfamiliarity", "next_states", "predict_proba", "passes_left"):
        assert np.array_equal(getattr(lazy, method)(encounters), getattr(whole, method)(encounters))
