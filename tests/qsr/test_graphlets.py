from collections import Counter
from dataclasses import replace
from itertools import groupby

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from passerby.qsr import CALCULI, PAPER_ENCODING, Calculus, CodeBook, Encoder, Encoding, qstag
from passerby.qsr.graphlets.episodes import episodes
from passerby.qsr.graphlets.qstag import as_graphlet, subgraphs
from passerby.tracks import Tracks

DESK = pd.DataFrame({"name": ["desk"], "x": 0.0, "y": 0.0})
ROOM = pd.DataFrame({"name": ["desk", "door", "bin"], "x": [0.0, 3, 1], "y": [0.0, 0, 2]})
UNFILTERED = replace(PAPER_ENCODING, min_episode=0)


def tracks(*paths, start=0.0, step=0.04):
    parts = [
        pd.DataFrame(path, columns=["x", "y"]).assign(track=i, t=start + step * np.arange(len(path)))
        for i, path in enumerate(paths)
    ]
    return Tracks.from_table(pd.concat(parts))


@pytest.mark.parametrize(("start", "step"), [(0, 1), (1, 1), (0.37, 0.04), (1.7e9, 0.4)])
def test_the_working_example_has_three_episodes_and_six_graphlets(start, step):
    walk = tracks([(x, 0) for x in (0.2, 0.5, 0.9, 1.5, 1.5, 1.5)], start=start, step=step)
    encoder = Encoder(DESK, UNFILTERED)
    found = encoder.episodes(walk)
    expected = [[("touch", "+"), 1, 2], [("near", "+"), 3, 3], [("near", "0"), 4, 5]]
    assert found[["relations", "first", "last"]].to_numpy().tolist() == expected
    assert found["start"].tolist() == walk.t[[1, 3, 4]].tolist()
    assert encoder.graphlets(walk).times.tolist() == [1] * 6

    graph = qstag(found)
    layers = nx.get_node_attributes(graph, "layer")
    assert Counter(layers.values()) == {"object": 2, "spatial": 3, "temporal": 3}
    temporal = [graph.nodes[node]["label"] for node in graph if layers[node] == "temporal"]
    assert sorted(temporal) == ["before", "meets", "meets"]
    assert sorted(map(len, subgraphs(graph))) == [3, 3, 3, 5, 5, 8]


positions = st.tuples(st.integers(-2, 6), st.integers(-2, 3))


@given(
    st.lists(st.lists(positions, min_size=1, max_size=14), min_size=1, max_size=3),
    st.sampled_from([UNFILTERED, replace(PAPER_ENCODING, min_episode=0.08, nearest=2), Encoding()]),
)
def test_graphlets_counted_on_arrays_equal_those_read_off_the_graph(paths, encoding):
    encoder, data = Encoder(ROOM, encoding), tracks(*paths, step=0.13)
    bags, table = encoder.graphlets(data), encoder.episodes(data)
    book = CodeBook().grown(bags)
    for track, row in enumerate(book.histograms(bags).toarray()):
        from_graph = Counter(map(as_graphlet, subgraphs(qstag(table[table["track"] == track]))))
        assert {g: n for g, n in zip(encoder.decode(book.codes), row, strict=True) if n} == from_graph


@given(st.lists(st.lists(st.integers(0, 2), max_size=20), max_size=4), st.integers(1, 4))
def test_short_episodes_merge_into_the_one_before(sequences, min_frames):
    expected = []
    for number, states in enumerate(sequences):
        kept = []
        for state, run in groupby(states):
            frames = len(list(run))
            kept += [state if frames >= min_frames or not kept else kept[-1]] * frames
        for state, run in groupby(enumerate(kept), key=lambda pair: pair[1]):
            frames = [frame for frame, _ in run]
            expected.append((number, state, frames[0], frames[-1]))
    flat = np.array([state for states in sequences for state in states], dtype=int)
    found = episodes(flat, np.cumsum([0, *map(len, sequences)]), min_frames=min_frames)
    assert list(zip(*found, strict=True)) == expected


@pytest.mark.parametrize(("pause", "count"), [(3, 1), (4, 3)])
def test_the_paper_drops_episodes_of_three_frames_or_fewer(pause, count):
    x = 5 + np.cumsum([0.011] * 10 + [0.009] * pause + [0.011] * 10)
    assert len(Encoder(DESK, PAPER_ENCODING).episodes(tracks([(v, 0) for v in x]))) == count


def test_only_the_five_landmarks_nearest_the_first_pose_count():
    row = pd.DataFrame({"name": list("abcdefg"), "x": np.arange(7.0), "y": 1.0})
    found = Encoder(row, UNFILTERED).episodes(tracks([(6, 0), (0, 0)]))
    assert found["object"].tolist() == list("gfedc")


@pytest.mark.parametrize("rate", [2.5, 9, 25])
def test_the_default_episodes_hold_at_any_rate_and_through_noise(rate):
    t = np.arange(0, 6.01, 1 / rate)
    clean = np.c_[0.3 + 1.1 * t, np.zeros_like(t)]
    noisy = [clean + np.random.default_rng(seed).normal(0, 0.02, clean.shape) for seed in range(20)]
    found = Encoder(DESK).episodes(tracks(*noisy, step=1 / rate))
    assert found["relations"].tolist() == [(band, "+") for band in ("touch", "near", "medium", "far")] * 20


def test_the_code_book_grows_without_moving_its_columns():
    encoder = Encoder(DESK, UNFILTERED)
    leaving, nearing = (encoder.graphlets(tracks([(a, 0), (b, 0)])) for a, b in [(5, 6), (0.9, 0.5)])
    book = CodeBook().grown(leaving)
    assert book.histograms(nearing).toarray().tolist() == [[0]]
    assert book.grown(nearing).histograms(leaving).toarray().tolist() == [[1, 0]]


def test_a_users_calculus_gives_episodes():
    north = Calculus("north", ("south", "north"), lambda frames: (frames.a.imag > frames.b.imag).astype(int))
    found = Encoder(DESK, replace(UNFILTERED, calculi=[north])).episodes(tracks([(1, -1), (1, 1), (1, 2)]))
    assert found[["relations", "first", "last"]].to_numpy().tolist() == [
        [("south",), 0, 0],
        [("north",), 1, 2],
    ]


@given(st.lists(st.lists(positions, min_size=1, max_size=10), min_size=1, max_size=3))
def test_joint_graphlets_are_the_graphs_touching_episodes_of_two_objects(paths):
    encoder, data = Encoder(ROOM, replace(UNFILTERED, joint=True)), tracks(*paths)
    bags, table = encoder.graphlets(data), encoder.episodes(data)
    for track in range(len(paths)):
        graph, expected, found = qstag(table[table["track"] == track]), Counter(), Counter()
        for node, relation in graph.nodes(data="label"):
            if node[0] == "allen" and relation != "before":
                ends = [("episode", number) for number in node[1:]]
                a, b = ((next(n[1] for n in graph[e] if n[0] == "object"), (graph.nodes[e]["label"],)) for e in ends)
                expected += Counter([(a, relation, b), (b, relation.converse, a)] if a[0] != b[0] else [])
        own = (bags.track == track) & (bags.code < 0)
        for (*a, (relation, b)), times in zip(encoder.decode(bags.code[own]), bags.times[own], strict=True):
            found += Counter({(tuple(a), relation, b[:2]): times, (b[:2], relation.converse, tuple(a)): times})
        assert found == expected


SIDE = Calculus("side", ("right", "left"), lambda f: ((f.b - f.a) * np.conj(f.a - f.a_before)).imag > 0, of_motion=True)


@pytest.mark.parametrize("calculus", [*CALCULI.values(), SIDE], ids=lambda calculus: calculus.name)
def test_any_calculus_gives_episodes_a_qstag_and_graphlets(calculus):
    path = np.array([(-3, 0.1), (-2, 0.2), (-0.5, 0.3), (-0.5, 0.3), (0.4, -0.2), (2, 1), (2, 3)])
    encoder = Encoder(DESK, replace(UNFILTERED, calculi=[calculus]))
    found, bags = encoder.episodes(tracks(path)), encoder.graphlets(tracks(path))
    boxes = [np.c_[path, np.ones((len(path), 2))], (0, 0, 1, 1)]
    paths = [path[0], path, (0, 0)] if calculus.objects == 3 else boxes[: calculus.objects]
    expected = [(label,) for label, _ in groupby(calculus.between(*paths, tolerance=0.01 * calculus.of_motion))]
    assert found["relations"].tolist() == expected
    assert len(expected) > 1
    counted = dict(zip(encoder.decode(bags.code), bags.times, strict=True))
    assert counted == Counter(map(as_graphlet, subgraphs(qstag(found))))
