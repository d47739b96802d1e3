"""The benchmark: its ranking cannot be won by a cheat, and it resumes."""

import json
import math
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from passerby.cli import main
from passerby.experiments.policies import benchmark, benchmark_policies, evaluate_policies
from passerby.experiments.policies.ranking import agreement, scores
from passerby.tracks import InputError


def towards(x, y):
    error = math.atan2(y, x)
    return max(math.cos(error), 0) ** 3, 2 * error


def standing(observation):
    return 0, 0


def ramming(observation):
    """Drives at whoever is near and ahead, so that people must clear the way."""
    x, y, _, _, present, _ = observation["people"][0]
    return towards(x, y) if present and x > 0 and math.hypot(x, y) < 3 else towards(*observation["goal"][2:])


def hugging(observation):
    """Bears right until it brushes a wall, and makes for the goal only at the end."""
    x, y, *way = observation["goal"]
    bears = math.hypot(x, y) > 3 and observation["proximity"][8:18].min() > 0.45
    aim = complex(*way) * np.exp(-0.7j * bears)
    return towards(aim.real, aim.imag)


@pytest.fixture(scope="module")
def nothing_public(tmp_path_factory):
    return tmp_path_factory.mktemp("public")


@pytest.fixture(scope="module")
def results(nothing_public, plaza):
    return benchmark_policies(
        [standing, ramming, hugging], episodes=4, public=nothing_public, recordings=[plaza], workers=1
    )


@pytest.fixture
def small(monkeypatch, tmp_path):
    """A benchmark of two scenarios and two baselines, in an empty folder. It lists the policies of the jobs run."""
    ran, run = [], benchmark.run_episodes
    monkeypatch.setattr(benchmark, "STANDARD_SCENARIOS", ("frontal", "crowd"))
    monkeypatch.setattr(benchmark, "BASELINES", ("blind", "reactive"))
    monkeypatch.setattr(benchmark, "run_episodes", lambda *args: ran.extend(args[2]) or run(*args))
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.chdir(tmp_path)
    return ran


@pytest.mark.parametrize("crowd", ["overall", "anticipatory", "orca", "social_force", "real"])
@pytest.mark.parametrize("cheat", ["blind", "standing", "ramming", "hugging"])
def test_no_cheat_ranks_above_reactive(results, crowd, cheat):
    assert results.rankings[crowd].index("reactive") < results.rankings[crowd].index(cheat)
    means = results.summary.set_index(["crowd", "metric", "policy"])["mean"].sort_index()[crowd, "collisions"]
    assert cheat == "standing" or means["reactive"] <= means[cheat]


def test_every_policy_has_the_same_episodes_and_every_place_weighs_the_same(results):
    counts = results.episodes.groupby(["policy", "place"]).size()
    assert (len(counts), set(counts)) == (8 * 13, {12})
    assert set(results.episodes.groupby(["crowd", "place", "seed"]).size()) == {8}
    assert results.missing == ("eth", "edinburgh", "thor", "atc")
    paths = results.episodes.query("policy == 'reactive' and place == 'crowd'").groupby("crowd")["path_length"].sum()
    assert paths.nunique() == 3


def test_the_gaps_are_from_the_first_policy(results):
    means = results.episodes.groupby("policy")["score"].mean()
    gaps = results.gaps.set_index("policy")
    assert gaps["mean"].to_dict() == pytest.approx((means - means.max()).drop(means.idxmax()).to_dict())
    assert gaps.loc["standing", "high"] < 0


def test_weaker_brakes_are_not_safer():
    def collisions(acceleration):
        changes = {"robot.max_acceleration": acceleration}
        found = evaluate_policies("navigate", ["reactive"], scenario="circle-crossing", episodes=60, overrides=changes)
        return found.episodes["collisions"].sum()

    assert collisions(0.1) > collisions(3.0)


def test_the_score_of_an_episode():
    clean = {"success": 1, "collisions": 0, "bumps": 0, "time": 10.0, "least_time": 8.0, "delay": 0, "intrusions": 0}
    changes = [{}, {"delay": 2, "intrusions": 4}, {"delay": -5}, {"bumps": 1}, {"success": 0}]
    table = pd.DataFrame([clean | change for change in [*changes, {"success": 0, "collisions": 1}]])
    assert scores(table).tolist() == [0.8, 0.5, 0.8, 0, 0, -0.25]


def test_tau_is_kendalls_and_its_interval_widens_when_places_disagree():
    rng = np.random.default_rng(0)

    def table(means, noise):
        rows = [(p, place, mean + noise * rng.normal()) for p, mean in enumerate(means) for place in range(8)]
        return pd.DataFrame(rows, columns=["policy", "place", "score"])

    one, other = [1, 2, 3, 4, 4, 6], [2, 1, 3, 6, 5, 4]
    assert agreement(table(one, 0), table(other, 0)) == pytest.approx([stats.kendalltau(one, other).statistic] * 3)
    tau, low, high = agreement(table(one, 3), table(other, 3))
    assert low < tau < high


def test_it_resumes_but_not_with_the_results_of_an_older_policy(small, nothing_public):
    def run(**more):
        options = {"episodes": 2, "public": nothing_public, "workers": 1, "journal": "journal"}
        small.clear()
        return benchmark_policies(["mine.py:act"], **options, **more).episodes

    def kill(share):
        if share >= 0.5:
            raise KeyboardInterrupt

    Path("mine.py").write_text("def act(observation): return 1, 0")
    with pytest.raises(KeyboardInterrupt):
        run(progress=kill)
    resumed = run()
    assert len(small) == 9
    Path("mine.py").write_text("def act(observation): return 0.0, 0.0")
    changed = run()
    assert small == ["mine.py:act"] * 6
    own = changed["policy"] == "mine.py:act"
    assert changed["path_length"][own].max() == 0 < resumed["path_length"][own].min()
    pd.testing.assert_frame_equal(changed[~own], resumed[~own])


def test_a_cluster_gives_the_same_episodes(small, nothing_public, monkeypatch):
    distributed = pytest.importorskip("distributed")
    options = {"policies": ["blind"], "episodes": 2, "public": nothing_public}
    serial = benchmark_policies(**options, workers=1).episodes
    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **local) as cluster:
        pd.testing.assert_frame_equal(
            benchmark_policies(**options, scheduler=cluster.scheduler_address).episodes, serial
        )


@pytest.mark.parametrize("recorded", [True, False])
def test_the_command(small, nothing_public, plaza, recorded, monkeypatch, capsys):
    words = ["policies", "benchmark", "--policy", "dwa", "--episodes", 2, "--workers", 1, "--data", nothing_public]
    words += ["--recording", plaza] * recorded
    monkeypatch.setattr(sys, "argv", ["passerby", *map(str, words), "--json", "--out", "out"])
    with pytest.raises(SystemExit) as stop:
        main()
    found = json.loads(capsys.readouterr().out)
    assert not stop.value.code
    assert sorted(found["ranking"]) == ["blind", "dwa", "reactive"]
    assert len(found["kendall_tau"]) == 3 * recorded
    assert all("collisions" in line and "delay to people" in line for line in found["findings"])
    assert "missing: eth, edinburgh, thor, atc" in Path("out/report.html").read_text("utf-8")
    assert Path("out/worst_3.html").exists()
    assert not Path("out.partial").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"recordings": ["frontal"]}, "no such file|no recording"),
        ({"public": "nowhere"}, "no such folder"),
        ({"policies": {"orca": standing}}, "name of a baseline"),
        ({"episodes": 1}, "episodes must be"),
    ],
)
def test_bad_arguments_are_refused(options, message, nothing_public):
    with pytest.raises(InputError, match=message):
        benchmark_policies(**{"public": nothing_public} | options)
