import dataclasses
from unittest import SkipTest

import pandas as pd
import pytest

from passerby.dynamics import flow
from passerby.experiments.checks import Baseline
from passerby.experiments.policies import POLICIES
from passerby.experiments.studies import STUDIES, Study, exact
from passerby.experiments.studies.settings import NoData, prepare, typed
from passerby.qsr import CALCULI
from passerby.qsr.graphlets import encoder
from passerby.tracks import InputError


class Echo(Study):
    number: float = 1.0

    def measure(self, seed):
        if self.number < 0:
            raise InputError("too few tracks")
        return {"sum": self.number + seed, "third": self.number / 3, "word": "-+", "never": float("nan")}


@pytest.fixture
def baseline(tmp_path, monkeypatch):
    monkeypatch.setitem(STUDIES, "echo", Echo)

    def write(*checks, **options):
        (tmp_path / "b.yaml").write_text("checks:\n" + "".join(f"  {check}\n" for check in checks))
        return Baseline(tmp_path / "b.yaml", **options)

    return write


def test_the_exact_checks_pass():
    Baseline().check("papers", "sight").require()


def test_every_built_in_check_is_recorded_and_has_valid_settings(tmp_path):
    baseline = Baseline()
    for check in baseline.checks.values():
        assert check.expect
        assert all(one.target is not None for one in check.expect.values())
        if "$PASSERBY_DATA" in str(check.settings):
            with pytest.raises(NoData):
                prepare(check.study, check.settings, tmp_path, tmp_path)
        else:
            prepare(check.study, check.settings, tmp_path)
    assert {check.study for check in baseline.checks.values()} == set(STUDIES) - {"transfer"}


@pytest.mark.parametrize("place", range(4))
def test_a_wrong_qtc_sign_is_drift(monkeypatch, place):
    flipped = [
        s[:place] + s[place].translate(str.maketrans("-+", "+-")) + s[place + 1 :] for s in CALCULI["qtc_c"].labels
    ]
    monkeypatch.setitem(CALCULI, "qtc_c", dataclasses.replace(CALCULI["qtc_c"], labels=tuple(flipped)))
    with pytest.raises(AssertionError, match="DRIFT Figure 1"):
        Baseline().check("papers").require()


@pytest.mark.parametrize(("slip", "halt"), [(-1, 3), (1, 4)])
def test_an_episode_filter_that_is_one_frame_out_is_drift(monkeypatch, slip, halt):
    right = encoder.episodes
    monkeypatch.setattr(encoder, "episodes", lambda *rest, min_frames: right(*rest, min_frames=min_frames + slip))
    assert [one.measure for one in Baseline().check("papers").drifted] == [f"episodes around a halt of {halt} frames"]


@pytest.mark.parametrize(
    ("blind_to", "hidden"),
    [({"world.walls": []}, "behind a wall"), ({"sensor.people_occlude": False}, "behind that person")],
)
def test_a_sensor_that_sees_through_things_is_drift(monkeypatch, blind_to, hidden):
    """By a setting, since a change to the compiled test of occlusion would take a new compilation."""
    right = exact.observe
    monkeypatch.setattr(exact, "observe", lambda data, seed, overrides: right(data, overrides=overrides | blind_to))
    assert [one.measure for one in Baseline().check("sight").drifted] == [hidden]


@pytest.mark.parametrize(
    ("expectation", "passed"),
    [
        ("sum: 2", True),
        ("sum: 2.001", False),
        ("sum: {value: 2.1, within: 0.1}", True),
        ("sum: {value: 1.8, within: 0.1, published: 2}", False),
        ("sum: {published: 1.9, within: 0.1}", True),
        ("word: '-+'", True),
        ("word: '+-'", False),
        ("never: {value: 0, within: 1e9}", False),
        ("sun: 2", False),
    ],
)
def test_the_mean_over_the_seeds_is_held_to_its_tolerance(baseline, expectation, passed):
    assert baseline(f"a: {{study: echo, seeds: 3, expect: {{{expectation}}}}}").check().summary()["passed"] == passed


def test_a_study_that_cannot_finish_is_drift_with_its_reason(baseline):
    found = baseline("a: {study: echo, settings: {number: -1}, expect: {sum: 1}}").check()
    assert "DRIFT sum: measured nothing, expected 1; too few tracks" in str(found)


def test_recorded_settings_are_written_as_they_were_typed():
    read = {"fragments": "true", "sizes": ["2", "0.5"], "name": "no", "id": "010"}
    assert typed(read) == {"fragments": True, "sizes": [2, 0.5], "name": "no", "id": "010"}


def test_recording_keeps_notes_tolerances_and_published_values(baseline, tmp_path):
    draft = baseline(
        "all: {study: echo, about: 'no: 010', settings: {number: 12345.678}}",
        "some: {study: echo, expect: {sum: {published: 5}, third: {value: 9, within: 0}}}",
    )
    with pytest.raises(InputError, match="all: a value is not recorded yet"):
        draft.check()
    draft.record(tmp_path / "new.yaml")
    recorded = Baseline(tmp_path / "new.yaml")
    assert recorded.checks["all"].about == "no: 010"
    assert list(recorded.checks["all"].expect) == ["sum", "third", "word"]
    assert recorded.checks["all"].expect["sum"].model_dump() == {"value": 12350, "within": 250, "published": None}
    assert [(one.check, one.measure) for one in recorded.check().drifted] == [("some", "sum")]
    with pytest.raises(InputError, match="exists"):
        draft.record(tmp_path / "new.yaml")


def test_a_baseline_on_own_data_moves_with_its_paths_and_notices_a_change(baseline, tmp_path):
    walk = pd.DataFrame({"track": 1, "t": [0, 1, 2], "x": [0, 1, 2.0], "y": 0})
    walk.to_csv(tmp_path / "2024.csv", index=False)
    baseline("mine: {study: tracks, settings: {data: 2024.csv}}").record(tmp_path / "tests/b.yaml")
    Baseline(tmp_path / "tests/b.yaml").check().require()
    walk.assign(x=[0, 1, 2.5]).to_csv(tmp_path / "2024.csv", index=False)
    assert "mean displacement" in [one.measure for one in Baseline(tmp_path / "tests/b.yaml").check().drifted]


def test_only_public_data_may_be_missing(baseline, tmp_path):
    check = "a: {study: tracks, settings: {data: %s}, expect: {tracks: 1}}"
    with pytest.raises(SkipTest, match=r"a: .*eth: no such file"):
        baseline(check % "$PASSERBY_DATA/eth", public=tmp_path).check().require()
    with pytest.raises(InputError, match=r"b\.yaml: a: .*eth: no such file"):
        baseline(check % "eth").check()


@pytest.mark.parametrize(
    ("check", "message"),
    [
        ("study: trakcs", "did you mean 'tracks'"),
        ("study: tracks, seed: 1", "line 2: checks.a.seed: unknown key; did you mean 'seeds'"),
        ("study: tracks, seeds: 0", "their number from 1"),
        ("study: tracks", "give a scenario"),
        ("study: tracks, settings: {scenario: office, sensor.rang: 3}", "did you mean 'range'"),
        ("study: tracks, settings: {data: b.yaml, sensor.range: 3}", "sensor.range would have no effect"),
        ("study: behaviours, settings: {scenario: office, model.nearst: 3}", "did you mean 'nearest'"),
        ("study: behaviours, settings: {scenario: office, model: {calculi: [qtc]}}", "unknown calculus"),
        ("study: behaviours, settings: {scenario: office, model.preset: paper}", "did you mean 'method'"),
        ("study: policies, settings: {task: avoid, policy: 'mine:drive'}", "unknown built-in policy"),
        ("study: papers, settings: {sensor.range: 3}", "sensor: unknown key"),
        ("study: !!python/object/apply:builtins.print [tracks]", "not valid YAML"),
    ],
)
def test_a_bad_file_names_the_cause(baseline, check, message):
    with pytest.raises(InputError, match=message):
        baseline(f"a: {{{check}, expect: {{tracks: 1}}}}").check()


def test_nested_and_dotted_settings_change_only_their_own_keys(tmp_path):
    nested = prepare("tracks", {"scenario": "corridor", "robot": {"radius": "0.2"}, "run": {"days": "2"}}, tmp_path)
    assert nested == prepare("tracks", {"scenario": "corridor", "robot.radius": "0.2", "run.days": "2"}, tmp_path)
    assert (nested.scenario.robot.policy, nested.scenario.run.encounters) == ("random", None)


def test_a_models_settings_reach_the_model(tmp_path, office, corridor):
    office.save(tmp_path / "office")
    corridor.save(tmp_path / "corridor")

    def measured(study, **settings):
        return prepare(study, settings, tmp_path).measure(0)

    assert measured("behaviours", data="office", model={"n_behaviours": "3", "calculi": "cardir"})["k"] == 3
    fine, blind = (
        measured(
            "encounters",
            data="corridor",
            test="corridor",
            method="paper",
            classes=["head_on", "human_overtakes"],
            model={"threshold": m},
        )
        for m in (0.01, 9)
    )
    assert (fine["balanced accuracy"] > 0.9, blind["balanced accuracy"]) == (True, 0.5)


def drifted_in_brief(name, **shorter):
    """The measures of a built-in check that drift, on one seed and with less to simulate."""
    baseline = Baseline()
    check = baseline.checks[name]
    baseline.checks[name] = check.model_copy(update={"settings": check.settings | shorter, "seeds": [1]})
    return {result.measure: result.measured for result in baseline.check(name).drifted}


def test_destinations_that_fall_back_on_the_prior_are_drift(monkeypatch):
    monkeypatch.setattr(flow.Flow, "probabilities", lambda self, ends: flow.landmarks_ahead(ends, self._landmarks))
    drifted = drifted_in_brief("learned destinations", **{"run.days": 1})
    assert drifted["destination accuracy minus landmarks ahead's"] == 0


def test_a_learned_policy_that_is_merely_reactive_is_drift(monkeypatch):
    monkeypatch.setitem(POLICIES, "learned", POLICIES["reactive"])
    assert drifted_in_brief("learned approach", episodes=4)["min_distance minus reactive's"] == 0
