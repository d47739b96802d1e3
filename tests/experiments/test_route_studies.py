import numpy as np
import pandas as pd
import pytest
import shapely

from passerby.experiments.behaviours.destination_scores import destination_scores
from passerby.experiments.behaviours.methods import COUNTED, DEFAULT, MIDPOINT, NO_RELATIONS, START, STRAIGHT
from passerby.experiments.behaviours.routes import ablation_study, route_scores, route_study
from passerby.experiments.behaviours.scores import AGREEMENT, Split
from passerby.experiments.behaviours.studies import split_in_time
from passerby.experiments.behaviours.truth import KnownTracks
from passerby.tracks import InputError, World, load


def test_destinations_are_scored_by_region_and_by_log_loss():
    landmarks = pd.DataFrame({"name": ["a", "b", "c"], "x": [1.0, 2, 9], "y": 1.0})
    world = World(landmarks=landmarks, regions={"room": shapely.box(0, 0, 3, 3)})
    chances = pd.DataFrame([[0.3, 0.3, 0.4], [np.nan] * 3, [1, 0, 0]], columns=["a", "b", "c"])
    scores = destination_scores(pd.Series(["a", "c", None]), np.array(["c", None, "a"]), chances, world)
    expected = {
        "destination accuracy": 0,
        "region accuracy": 0.5,
        "destination log loss": -np.log([0.3, 1 / 3]).mean(),
        "region log loss": -np.log([0.6, 1 / 2]).mean(),
    }
    assert scores == pytest.approx(expected, abs=1e-3)


def test_the_default_agrees_with_routes_better_than_places_and_straight_lines_do(office):
    rows = route_scores(KnownTracks.of(office), 0)
    found = {method: value for method, measure, value in rows if measure == AGREEMENT}
    assert found[DEFAULT] > max(found[method] for method in (MIDPOINT, START, STRAIGHT, COUNTED))


def test_without_relations_only_the_behaviours_change():
    found = ablation_study(seeds=1, days=1).pivot_table("mean", "measure", "method")
    changed = found[DEFAULT] != found[NO_RELATIONS]
    assert changed[changed].index.tolist() == [AGREEMENT]


def test_leaving_out_the_maps_changes_no_other_score(office):
    parts = split_in_time(KnownTracks.of(office))
    full, quick = (Split(*parts, 0, [DEFAULT], (0.2,), maps=maps).scores for maps in (True, False))
    others = full[~full["measure"].str.startswith("occupancy")].reset_index(drop=True)
    assert len(others) < len(full)
    pd.testing.assert_frame_equal(quick, others)


def test_a_block_with_too_few_routes_is_refused(real_data):
    with pytest.raises(InputError, match="fewer seeds or more data"):
        route_study(load(real_data / "edinburgh"), seeds=100)
