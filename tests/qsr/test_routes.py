"""Behaviours are routes: by walking distance, each with one direction and a true description."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import shapely
from sklearn.metrics import adjusted_rand_score

from passerby.qsr import CALCULI, ROUTE_ENCODING, BehaviourModel, Encoder, Encoding
from passerby.tracks import Dataset, InputError, Tracks, World, as_paths

PRINTER = pd.DataFrame({"name": ["printer"], "x": [2.0], "y": [0.0]})
WALL = World(walls=(shapely.LineString([(0, -6), (0, 4)]), shapely.box(-6, -6, 6, 6).exterior))  # open above y = 4


def straight(pairs, seed=0):
    """A track at 1.2 m/s between each pair of points."""
    rng, parts = np.random.default_rng(seed), []
    for number, (start, end) in enumerate(pairs):
        at = np.linspace(start, end, int(abs(end - start) / 0.24) + 1, dtype=complex)
        at += rng.normal(0, 0.01, (len(at), 2)) @ [1, 1j]
        parts.append(pd.DataFrame({"track": number, "t": np.arange(len(at)) * 0.2, "x": at.real, "y": at.imag}))
    return Tracks.from_table(pd.concat(parts))


def pieces(count, way=1, seed=0):
    """Pieces of 3 m, anywhere in a corridor of 30 by 2 m."""
    starts = np.random.default_rng(seed).uniform([0, 0], [30, 2], (count, 2)) @ [1, 1j]
    return [(start, start + 3 * way) for start in starts]


@pytest.mark.parametrize(("degrees", "relation"), [(0, "-"), (45, "-"), (55, "0"), (125, "0"), (135, "+")])
def test_heading_for_a_landmark_is_more_than_getting_nearer(degrees, relation):
    step = 0.1 * np.exp(1j * np.radians(degrees))
    assert CALCULI["qtc_b_heading"].between([(0, 0), (step.real, step.imag)], (5, 0)) == [relation]


def test_walking_distance_goes_round_a_wall_and_is_straight_off_the_map():
    encoder = Encoder(PRINTER, ROUTE_ENCODING, world=WALL)
    (found,) = encoder.distances(np.array([-2 + 0j, 4 + 0j, 32 + 0j, -6.5 + 0j]), np.zeros((1, 1), int))
    assert found == pytest.approx([2 * np.hypot(2, 4.2), 2, 30, 8.5], rel=0.08)


@pytest.mark.parametrize(("walking", "relations"), [(True, ("ignore", "-")), (False, ("medium", "+"))])
def test_someone_who_makes_for_the_door_approaches_what_is_behind_the_wall(walking, relations):
    encoder = Encoder(PRINTER, Encoding(walking=walking, still_speed=0.05), world=WALL)
    assert encoder.episodes(straight([(-1 + 0.5j, -1 + 2.5j)]))["relations"].iloc[0][1] == relations[1]
    assert encoder.episodes(straight([(-1 - 1j, -1 + 0j)]))["relations"].iloc[0][0] == relations[0]


def test_a_site_too_large_for_one_grid_still_has_its_walls():
    site = World(walls=(shapely.LineString([(0, -6), (0, 4)]), shapely.LineString([(-250, -250), (-251, -250)])))
    assert Encoder(PRINTER, ROUTE_ENCODING, world=site).distances(np.array([-2 + 0j]), np.zeros((1, 1), int)) > 8


def test_a_one_way_corridor_has_one_behaviour_and_a_two_way_corridor_has_two(tmp_path):
    one_way = BehaviourModel().fit(straight(pieces(200)))
    assert one_way.n_behaviours_ == 1
    assert one_way.descriptions_[0].endswith("heading east")
    tracks = straight(pieces(200) + pieces(150, -1, seed=1))
    BehaviourModel().fit(tracks).save(tmp_path / "model")
    assert BehaviourModel.load(tmp_path / "model").predict(tracks).tolist() == [0] * 200 + [1] * 150


def test_a_fork_stays_two_behaviours():
    assert BehaviourModel().fit(straight([(0, 10 + 4j), (0, 10 - 4j)] * 20)).n_behaviours_ == 2


def test_a_large_building_has_as_many_behaviours_as_routes():
    rooms = [complex(15 * x, 15 * y) for x in range(6) for y in range(4)]
    routes = [pair for room in rooms for pair in ((room, room + 6), (room + 6, room))]
    ends = np.array(routes)[:, 0]
    landmarks = pd.DataFrame({"name": [f"door_{i}" for i in range(48)], "x": ends.real, "y": ends.imag})
    model = BehaviourModel(landmarks).fit(straight(routes * 6))
    assert adjusted_rand_score(model.labels_, list(range(48)) * 6) == 1


def test_a_description_names_regions_and_the_direction():
    regions = {"kitchen": shapely.box(0, -6, 4, 0), "corridor": shapely.box(0, 0, 20, 2)}
    landmarks = pd.DataFrame({"name": ["kettle", "exit", "stairs"], "x": [2.0, 20, 0], "y": [-5.0, 1, 1]})
    tracks = straight([(6 + 1j, 12 + 1j)] * 12 + [(2 + 1j, 2 - 3j)] * 10)
    model = BehaviourModel().fit(Dataset({"tracks": tracks.to_table()}, World(landmarks=landmarks, regions=regions)))
    assert model.descriptions_ == [
        "along the corridor, away from the stairs, towards the exit, heading east",
        "from the corridor to the kitchen, away from the stairs, towards the kettle, heading south",
    ]


def test_in_the_office_each_behaviour_has_one_direction_and_its_own_words_from_any_seed(office):
    first, second = (BehaviourModel(random_state=seed).fit(office) for seed in (0, 1))
    assert adjusted_rand_score(*(model.labels_[first.labels_ >= 0] for model in (first, second))) >= 0.85
    assert len(set(first.descriptions_)) == first.n_behaviours_
    tracks = as_paths(office, Tracks)
    ways = np.sign((tracks.xy[tracks.last] - tracks.xy[tracks.first]) @ [1, 1j])
    assert min(abs(ways[first.labels_ == behaviour].mean()) for behaviour in range(first.n_behaviours_)) > 0.6


def test_behaviours_that_only_a_given_k_tells_apart_still_differ_in_words():
    assert len(set(BehaviourModel(n_behaviours=12).fit(straight(pieces(100))).descriptions_)) == 12


@pytest.mark.parametrize("change", [{"joint": True}, {"objects": "type"}, {"calculi": ("qdc",)}])
def test_route_weights_refuse_what_they_cannot_hold(change):
    with pytest.raises(InputError, match="routes=False"):
        replace(ROUTE_ENCODING, **change)
