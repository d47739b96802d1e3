"""Every calculus against QSRlib's expected outputs. Each place where we differ on purpose is spelled out."""

import json
import re
from itertools import groupby, pairwise

import numpy as np
import pandas as pd
import pytest

from passerby.qsr import relations
from passerby.qsr.qdc import qdc

QTC = {"qtcbs": "qtc_b", "qtccs": "qtc_c", "qtcbcs": "qtc_bc"}
OURS = QTC | {"argd": qdc({"close": 10, "near": 20, "far": 30, "veryfar": 40})}


def boxes(folder, data):
    wide = pd.read_csv(folder / f"{data}.csv")
    columns = {"o": "track", "x": "x", "y": "y", "w": "width", "l": "length"}
    parts = [wide.filter(like=o[1]).rename(columns=lambda name: columns[name[0]]) for o in wide.filter(regex="^o")]
    return pd.concat(part.assign(t=wide.index + 1.0) for part in parts)


def ours(folder, data, name, tolerance=0.0):
    table = pd.concat(relations(boxes(folder, data), OURS.get(name, name), tolerance=tolerance)).dropna(axis=1)
    return {tuple(key): relation for *key, relation in table.to_numpy()}


def theirs(folder, file, name):
    found = {}
    for line in json.loads((folder / f"{file}.txt").read_text()):
        if match := re.match(rf"(.+?),((?:o\d,)+).*'{name}(?:': '|:)(.+?)'", line):
            found[float(match[1]), *match[2].split(",")[:-1]] = match[3].replace(",", "" if name in QTC else ",")
    assert len(found) > 10
    return found


@pytest.mark.parametrize("data", ["data1", "data2_first100"])
@pytest.mark.parametrize("name", [*OURS, "mos", "cardir", "ra", "rcc8", "rcc5", "rcc4", "rcc3", "rcc2"])
def test_raw_relations(real_data, data, name):
    expected = theirs(real_data / "qsrlib", f"{data}_multiple_defaults", name)
    if data == "data1" and name in QTC:  # the objects coincide in frame 25, which QSRlib reads as both standing still
        expected |= {(26.0, "o1", "o2"): "undefined", (26.0, "o2", "o1"): "undefined"}
    assert ours(real_data / "qsrlib", data, name) == expected


@pytest.mark.parametrize(
    ("data", "name", "variant", "tolerance"), [("data2", "rcc8", "defaults", 0), ("data1", "mos", "q_factor_2p0", 2)]
)
def test_many_boxes_and_a_tolerance(real_data, data, name, variant, tolerance):
    folder = real_data / "qsrlib"
    assert ours(folder, data, name, tolerance) == theirs(folder, f"{data}_{name}_{variant}", name)


def test_tpcc(real_data):
    folder, data = real_data / "qsrlib", "data2_first100"
    found, expected = ours(folder, data, "tpcc"), theirs(folder, f"{data}_multiple_defaults", "tpcc")
    at = {(t, track): complex(x, y) for track, x, y, *_, t in boxes(folder, data).to_numpy()}
    differing = [key for key in expected if found[key] != expected[key]]
    assert found.keys() == expected.keys()
    assert len(differing) <= 8
    for t, a, b, c in differing:  # an exact diagonal, or within QSRlib's wide band for "straight sideways"
        degrees = np.angle((at[t, c] - at[t, b]) / (at[t, b] - at[t, a]), deg=True)
        assert abs(degrees % 90 - 45) < 1e-9 or 0 < abs(abs(degrees) - 90) < 0.26


def validated(states):
    """QSRlib's insertion of a state between two that cannot follow each other."""
    yield states[0]
    for old, new in pairwise(states):
        pairs = list(zip(old, new, strict=False))
        falls = any(a != "0" and a != b for a, b in pairs)
        between = "".join("0" if a != b and (a != "0" or falls) else b for a, b in pairs) + new[len(pairs) :]
        yield from [between, new] if between != new else [new]


@pytest.mark.parametrize("name", QTC)
@pytest.mark.parametrize(
    "variant",
    ["q_factor_2p0", *(f"{a}_{b}" for a in ("validate", "novalidate") for b in ("nocollapse", "nonocollapse"))],
)
def test_qtc_after_qsrlibs_own_collapsing_and_validation(real_data, name, variant):
    folder = real_data / "qsrlib"
    found = ours(folder, "data1", name, 2 if variant == "q_factor_2p0" else 0)
    expected = theirs(folder, f"data1_{name}_{variant}", name)
    for pair in [("o1", "o2"), ("o2", "o1")]:
        states = [found[key] for key in sorted(found) if key[1:] == pair]
        states = [state.replace("undefined", "00" if name == "qtcbs" else "0000") for state in states]
        if not variant.endswith("_nocollapse"):
            states = [state for state, _ in groupby(states)]
        if not variant.startswith("novalidate"):
            states = list(validated(states))
        assert states == [expected[key] for key in sorted(expected) if key[1:] == pair]
