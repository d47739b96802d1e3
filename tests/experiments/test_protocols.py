import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from passerby.experiments import published
from passerby.experiments.behaviours.methods import AHEAD, DEFAULT, EM, K_MEANS, PAPER, area_to_hit
from passerby.experiments.behaviours.scores import Split, macro_scores
from passerby.experiments.behaviours.studies import exit_study
from passerby.experiments.behaviours.truth import KnownTracks, seen_part
from passerby.experiments.comparison import Habits, compare
from passerby.experiments.encounters.labelled import PAPER_CLASSES, Labelled
from passerby.experiments.encounters.paper_protocol import paper_recalls
from passerby.experiments.encounters.scores import BALANCED, answers, calibration, cross_validation, recalls
from passerby.experiments.statistics import auroc, jeffreys_interval, mcnemar_z, mean_with_interval
from passerby.qsr import Smoothing
from passerby.qsr.behaviours.occupancy import OccupancyGrid
from passerby.tracks import Dataset, InputError, Tracks, load


def chosen(*labels):
    return {label: [label] for label in labels}


def scores(splits, seen=1.0):
    return recalls(answers(splits, (seen,))).set_index(["method", "class"])["mean"]


def test_table_1_gives_the_published_z():
    assert mcnemar_z(*published.DISCORDANT) == pytest.approx(6.70, abs=0.005)


def test_intervals_and_auroc_equal_the_textbook():
    table = mean_with_interval(pd.DataFrame({"m": "a", "value": [1.0, 2, 3]}), ["m"])
    assert table.iloc[0, 1:].tolist() == pytest.approx([2, 2 - 4.3027 / 3**0.5, 2 + 4.3027 / 3**0.5], abs=1e-3)
    rng = np.random.default_rng(0)
    positive = rng.random(300) < 0.2
    values = rng.integers(5, size=300) + positive
    area, low, high = auroc(positive, values, np.arange(300))
    assert low < area == pytest.approx(roc_auc_score(positive, values))
    assert area < high


def test_no_answer_is_a_wrong_answer():
    assert macro_scores(np.array([0, 0, 1, 1]), np.array([0, -1, 1, 1]))["recall"] == 0.75


def test_the_area_that_hits_counts_every_cell_that_is_as_good():
    grid = OccupancyGrid(0j, 0.5, np.array([[3.0, 2, 2, 0]]))
    assert [area_to_hit(grid, x + 0.1j) for x in (0.1, 0.6, 1.6, 9)] == [0.25, 0.75, np.inf, np.inf]


def test_a_part_is_whole_chunks():
    track = Tracks.from_table(pd.DataFrame({"track": 0, "t": 1e6 + np.arange(95) * 0.04, "x": 0.0, "y": 0.0}))
    assert [seen_part(track, fraction).lengths[0] for fraction in (0.01, 0.2, 0.25, 1)] == [10, 20, 30, 95]


@pytest.mark.parametrize(("days", "kind", "folds"), [(5, "block", 5), (28, "week", 4)])
def test_folds_are_weeks_if_there_are_enough(days, kind, folds):
    starts = np.arange(0, days * 86400, 10_000)
    table = pd.DataFrame(
        {"track": np.repeat(starts, 2), "t": np.ravel([starts, starts + 2], "F"), "x": [0, 2] * len(starts), "y": 0}
    )
    found, fold = KnownTracks.of(Dataset.from_table(table)).folds()
    assert (found, fold.max() + 1) == (kind, folds)
    assert (np.diff(fold) >= 0).all()


def test_folds_keep_a_group_whole(corridor):
    for train, test in cross_validation(Labelled.of(corridor, PAPER_CLASSES, strict=False), 0):
        assert not set(train.details["group"]) & set(test.details["group"])


def test_on_the_office_the_default_beats_the_others_against_the_truth(office):
    known = KnownTracks.of(office)
    split = Split(known[:900], known[900:], fractions=(0.2,))
    found = split.scores.set_index(["measure", "seen", "method"])["value"].sort_index()
    assert (
        found["destination accuracy", 1.0][DEFAULT]
        > found["destination accuracy", 1.0][[PAPER, AHEAD, EM, K_MEANS]].max()
    )
    assert found["agreement with true routes", 1.0][DEFAULT] > found["agreement with true routes", 1.0][PAPER]
    assert found["occupancy F1", 1.0][DEFAULT] >= 0.75
    assert np.median(split.areas[DEFAULT]) < 0.5 * np.median(split.areas[PAPER])


def test_compare_finds_the_difference_that_is_there(staged):
    rows = staged.encounters
    hurried = Dataset({"tracks": staged.tracks, "encounters": rows.assign(t=rows["t"] / 1.5)})
    habits = {name: Habits.of(data, "head_on") for name, data in {"a": staged, "b": hurried}.items()}
    gaps = compare(habits).set_index("measure")["mean"]
    assert gaps["walking speed (m/s)"] == pytest.approx(0.5 * habits["a"].measures["speed"].mean(), rel=0.2)
    assert gaps["passing distance (m)"] < 0.03


def test_edinburgh_exits_are_named_without_labels(real_data):
    found = exit_study(load(real_data / "edinburgh"), seeds=2).set_index(["measure", "method"])["mean"]
    found = found["destination accuracy"]
    assert found[DEFAULT] >= 0.8 > found[AHEAD]


def test_the_papers_method_tells_head_on_from_overtaking_in_lincoln(real_data):
    found = paper_recalls(Labelled.of(load(real_data / "lincoln"), PAPER_CLASSES), Smoothing())
    assert found["mean"].min() >= 0.93


def test_trained_on_real_data(real_data):
    lincoln = Labelled.of(load(real_data / "lincoln")).without_failures()
    found = answers(cross_validation(lincoln, 0), (0.3, 1.0))
    balanced = recalls(found).set_index(["method", "class", "seen"])["mean"].sort_index()[DEFAULT, BALANCED]
    assert balanced[1.0] >= 0.98
    assert balanced[0.3] >= 0.93
    bands = calibration(found).query("method == @DEFAULT")
    assert np.average(abs(bands["confidence"] - bands["right"]), weights=bands["answers"]) < 0.06
    four = Labelled.of(load(real_data / "navwareset"), chosen("head_on", "robot_overtakes", "crossing", "blind_corner"))
    assert scores(cross_validation(four, 0))[DEFAULT, BALANCED] >= 0.97


def test_head_on_and_overtaking_transfer_between_simulation_and_both_real_sets(real_data, staged):
    real = [
        Labelled.of(load(real_data / name), PAPER_CLASSES, strict=False).without_failures()
        for name in ("lincoln", "navwareset")
    ]
    simulated = Labelled.of(staged, PAPER_CLASSES)
    for split in [(simulated, real[0]), (simulated, real[1]), real, real[::-1]]:
        assert scores([split])[DEFAULT].min() >= 0.97


def test_four_simulated_classes_transfer_to_lincoln(real_data, staged):
    four = Labelled.of(load(real_data / "lincoln"), chosen("head_on", "human_overtakes", "robot_overtakes", "crossing"))
    assert scores([(Labelled.of(staged), four.without_failures())])[DEFAULT, BALANCED] >= 0.9


def test_numbers_will_do_as_labels(corridor):
    data = Labelled.of(corridor, {"0": ["head_on"], "1": ["human_overtakes"]})
    assert scores([(data, data)]).min() > 0.9


def test_an_unknown_method_is_refused(office, staged):
    known, data = KnownTracks.of(office), Labelled.of(staged)
    with pytest.raises(InputError, match="unknown method 'defualt'"):
        Split(known[:100], known[100:200], methods=["defualt"])
    with pytest.raises(InputError, match="unknown method 'defualt'"):
        answers([(data, data)], methods=["defualt"])


def test_jeffreys_interval_reaches_0_and_1_only_at_the_extremes():
    bounds = jeffreys_interval(np.array([0, 5, 10]), np.array([10, 10, 10]))
    assert bounds == pytest.approx(np.array([[0, 0.217], [0.224, 0.776], [0.783, 1]]), abs=1e-3)


def test_macro_scores_are_those_of_scikit_learn():
    final, guessed = np.random.default_rng(0).choice([-1, 0, 1, 3, 4], (2, 50))
    guessed[guessed == 4] = 7  # one cluster is never guessed, and one guess is no final cluster
    theirs = precision_recall_fscore_support(final, guessed, labels=[0, 1, 3, 4], average="macro", zero_division=0)
    assert list(macro_scores(final, guessed).values()) == pytest.approx(theirs[:3])
