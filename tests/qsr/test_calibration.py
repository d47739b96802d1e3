"""Whatever is called a probability is about as often right as it says, on seeds that chose no setting."""

import numpy as np
import pytest

from passerby.dynamics import flow
from passerby.experiments.behaviours.studies import cut_and_split
from passerby.experiments.behaviours.truth import KnownTracks
from passerby.experiments.encounters.labelled import Labelled
from passerby.qsr import BehaviourModel, EncounterClassifier, hmm
from passerby.qsr.encounters.hmm_scalings import class_probabilities
from passerby.qsr.encounters.passing_side import LEFT, NEITHER, passing_sides, until
from passerby.qsr.encounters.sequences import state_sequences
from passerby.sim import simulate
from passerby.tracks import load

presets = pytest.mark.parametrize("preset", ["default", "paper"])


def calibration_error(said, right):
    """The expected calibration error, over five bands."""
    return np.abs(np.bincount((np.asarray(said) * 5).astype(int).clip(max=4), said - right)).sum() / len(said)


def log_loss(chances, outcomes):
    return -np.log(chances[np.arange(len(outcomes)), outcomes] + 1e-12).mean()


@pytest.fixture(scope="module", params=["office", "edinburgh"])
def splits(request, office):
    if request.param == "office":
        return [(KnownTracks.of(office), KnownTracks.of(simulate("office", days=3, seed=8)))]
    folder = request.getfixturevalue("real_data") / "edinburgh"
    whole = load(folder, landmarks=folder / "landmarks.csv")
    return [cut_and_split(whole, seed, None) for seed in range(5)]


@presets
def test_destinations(splits, preset):
    said, right, gain = [], [], 0.0
    for train, later in splits:
        test = later[later.truth["destination"].notna().to_numpy()]
        model = BehaviourModel(preset=preset, n_behaviours=12).fit(train.dataset())
        table = model.classify(test.tracks)
        said += table["probability"].tolist()
        right += (table["destination"] == test.truth["destination"]).tolist()
        if preset == "default":
            chances = model.destinations(test.tracks)
            ends = flow.Samples.of(test.tracks.resample(flow.STEP, flow.SMOOTHING), 1)
            votes, outcomes = (
                model.predictor_.flow.destinations(ends),
                chances.columns.get_indexer(test.truth["destination"]),
            )
            assert np.array_equal(chances.to_numpy().argmax(axis=1), votes.argmax(axis=1))
            gain += log_loss(votes, outcomes) - log_loss(chances.to_numpy(), outcomes)
    assert calibration_error(np.array(said), np.array(right)) < 0.06
    assert preset == "paper" or gain > 0


@presets
def test_classes_next_states_and_sides(staged, preset):
    model, test = (
        EncounterClassifier(preset=preset).fit(staged),
        Labelled.of(simulate("encounters", encounters=400, seed=8)),
    )
    classes, whole = (
        model.classes_.searchsorted(test.labels.astype(str)),
        state_sequences(test.encounters, model.smoothing_),
    )
    for seen in (0.3, 0.6, 1.0):
        part = test.encounters.head(seen)
        chances, so_far = model.predict_proba(part, ongoing=seen < 1), state_sequences(part, model.smoothing_)
        assert calibration_error(chances.max(axis=1), chances.argmax(axis=1) == classes) < 0.08
        if preset == "paper":
            raw = class_probabilities(list(model.hmms_.values()), so_far, seen < 1)
            assert np.array_equal(raw.argmax(axis=1), chances.argmax(axis=1))
            assert log_loss(chances, classes) < log_loss(raw, classes)
        if seen < 1:
            following = [
                hmm.STATES[hmm.frame(all_of)[len(some) + 1]] for all_of, some in zip(whole, so_far, strict=True)
            ]
            chances = model.next_states(part)
            assert calibration_error(chances.max(axis=1), chances.idxmax(axis=1) == following) < 0.08
            assert not any(row[states[-1]] for row, states in zip(chances.to_numpy(), so_far, strict=True))
    sides, closest = passing_sides(test.encounters)
    left = model.passes_left(until(test.encounters[sides != NEITHER], closest[sides != NEITHER] - 1.5))
    assert calibration_error(left, sides[sides != NEITHER] == LEFT) < 0.08
