"""Reports define their terms. Each report that any test writes is checked too; see tests/conftest.py."""

import re
import runpy
from dataclasses import replace
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb

from passerby.experiments.behaviours import methods as behaviour_methods
from passerby.experiments.checks import Baseline
from passerby.experiments.encounters import reenact
from passerby.experiments.encounters import scores as encounter_scores
from passerby.experiments.findings import Expectation, Findings, Result
from passerby.experiments.forecasts.loading import PREDICTORS
from passerby.experiments.glossary.measures import MEASURES, SHARE, definitions, measure, policy_measures
from passerby.experiments.glossary.methods import METHODS
from passerby.experiments.glossary.studies import STUDY_SUMMARIES
from passerby.experiments.policies import POLICIES
from passerby.experiments.policies.intervals import summarised
from passerby.experiments.policies.learning_loop import CURIOUS, SHUFFLED
from passerby.experiments.provenance import provenance
from passerby.experiments.statistics import mean_with_interval
from passerby.experiments.studies import STUDIES
from passerby.qsr.hmm import STATES, hmm_graph, initial_hmm, most_probable_path
from passerby.report import plot_scores, report_page
from passerby.report.colours import method_colours
from passerby.report.policy_words import same_model_warnings
from passerby.report.reenactment import add_reenactment
from passerby.sim.people.registry import WALKING_MODELS
from passerby.tracks import Dataset

REGISTRIES = {
    "behaviours": behaviour_methods.METHODS,
    "encounters": encounter_scores.METHODS,
    "walking": WALKING_MODELS,
    "forecasts": PREDICTORS,
    "policies": [*POLICIES, SHUFFLED, *CURIOUS.values()],
}


def scores(*rows):
    return pd.DataFrame(rows, columns=["method", "measure", "mean", "low", "high"])


@pytest.mark.parametrize("topic", REGISTRIES)
def test_every_built_in_method_is_defined_and_has_a_colour_far_from_the_others(topic):
    assert set(REGISTRIES[topic]) <= set(METHODS[topic])
    names = [name for name in REGISTRIES[topic] if name not in behaviour_methods.ABLATIONS]
    colours = {name: np.array(to_rgb(colour)) for name, colour in method_colours([*names, "mine", "yours"]).items()}
    assert [(a, b) for a, b in combinations(colours, 2) if np.linalg.norm(colours[a] - colours[b]) < 0.23] == []


def test_any_number_of_policies_get_different_colours():
    assert len(set(method_colours([*POLICIES, *map(str, range(40))]).values())) == len(POLICIES) + 40


def test_every_study_and_every_measure_that_is_checked_is_defined():
    assert {name for name, study in STUDIES.items() if "passerby" in study.__module__} == set(STUDY_SUMMARIES)
    worked_examples = ("papers", "sight")  # whose results are named for the cases
    checks = [check for check in Baseline().checks.values() if check.study not in worked_examples]
    assert [name for check in checks for name in check.expect if not definitions(name)] == []


def test_a_check_defines_the_measures_of_built_in_studies_only():
    results = [Result(check, name, Expectation(value=1), 1.0) for check, name in (("ours", "F1"), ("mine", "recall"))]
    text = str(Findings(results, {}, in_glossary=["ours"]))
    assert "F1: How often" in text
    assert "recall: Of the" not in text


def test_no_measure_is_defined_twice():
    names = [one.name.casefold() for group in (*MEASURES.values(), policy_measures()) for one in group]
    assert len(set(names)) == len(names)


def test_the_manuals_glossary_is_that_of_the_reports():
    writer = runpy.run_path(str(Path(__file__).parents[2] / "docs/write_glossary.py"))
    assert writer["page"]() == writer["PAGE"].read_text("utf-8")


def test_what_a_report_leaves_unexplained_is_noticed(tmp_path_factory, faults_of_report):
    out, table = tmp_path_factory.mktemp("faulty") / "out", scores(("paper", "F1", 0.9, 0.6, 1.2))
    with report_page("A", out) as page:
        page.findings.append("It is good.")
        page.scores("scores", "", pd.concat([table, table.assign(measure="zest")]), ["measure"], "method")
        with page.figure("bars", "", 1, 3) as figure:
            plot_scores(ax := figure.subplots(), table.assign(method="oracle"))
            ax.set_xlabel("SPL")
    assert faults_of_report(out / "report.html") == [
        "the interval of F1 is 0.6 to 1.2",
        *(f"the method {name} is not defined" for name in ("oracle", "paper")),
        *(f"the measure {name} is not defined" for name in ("F1", "SPL", "zest")),
        "it does not say whether the data are simulated or recorded",
        "the findings come before the first picture",
        "it does not warn of scores that compare a model with itself",
    ]


def test_a_term_is_defined_once_and_a_method_keeps_a_colour_of_its_own(tmp_path):
    with report_page("A", tmp_path / "out") as page:
        page.topic = "policies"
        for name, methods in {"a": ["mine", "yours", "reactive"], "b": ["yours", "paper"]}.items():
            table = scores(*((method, "spl", 0.5, 0.4, 0.6) for method in methods))
            with page.figure(name, "", 1, 3) as figure:
                plot_scores(ax := figure.subplots(), table)
            assert [bar.get_facecolor()[:3] for bar in ax.patches] == [to_rgb(page.colours[one]) for one in methods]
            page.scores(name, "", table, ["measure"], "method")
    assert len(set(page.colours.values())) == 4
    terms = re.findall("<dt>(?:<i.*?</i>)?(.*?)</dt>", (tmp_path / "out/report.html").read_text("utf-8"))
    assert sorted(terms) == ["95% interval", "Passerby", "SPL", "mine", "paper", "reactive", "yours"]


def test_the_ends_of_an_interval_are_rounded_like_its_mean(tmp_path):
    with report_page("A", tmp_path / "out") as page:
        page.scores("scores", "", scores(("mine", "m", 3.6, 0.98, 6.22)), ["method"], "measure")
    assert "3.60 <small>0.98 to 6.22</small>" in (tmp_path / "out/report.html").read_text("utf-8")


def test_whole_numbers_are_shown_whole(tmp_path):
    table = scores(("default", "k", 19.0, 19.0, 19.0), ("paper", "k", 7.4, 6.0, 8.8), ("paper", "recall", 1.0, 1, 1))
    with report_page("A", tmp_path / "out", settings={"range": 5.0}) as page:
        page.topic = "behaviours"
        page.scores("scores", "", table, ["method"], "measure")
        page.table("sizes", "", pd.DataFrame({"clusters": [3.0, np.nan], "metres": [2.0, 2.5]}))
    text = (tmp_path / "out/report.html").read_text("utf-8")
    cells = ["19", "", "7.4 <small>6 to 8.8</small>", "1.00", "3", "2.00", "", "2.50"]
    assert re.findall("<td>(.*?)</td>", text) == cells
    assert "<dd>5</dd>" in text


@pytest.mark.parametrize(
    ("name", "limits"),
    [
        ("destination accuracy at 20% seen", (0, 1)),
        ("recall of head_on", (0, 1)),
        ("success", (0, 1)),
        ("success minus reactive's", (-1, 1)),
        ("agreement with true routes, fragments", (-1, 1)),
    ],
)
def test_an_interval_stays_within_what_its_measure_can_be(name, limits):
    table = mean_with_interval(pd.DataFrame({"measure": name, "value": [0.1, 0.9]}), ["measure"])
    assert tuple(table.loc[0, ["low", "high"]]) == limits == measure(name).limits


def test_other_intervals_are_not_cut():
    values = pd.DataFrame({"measure": ["mine", "mine", "recall", "recall"], "value": [0.1, 0.9, 10, 90]})
    assert (mean_with_interval(values, ["measure"])["low"] < -4).all()  # the second is in per cent


def test_the_shares_of_policies_stay_within_their_limits():
    episodes = pd.DataFrame({"policy": "a", "place": "b", "seed": [0, 1], "spl": [0.2, 1.0]})
    for differences, limits in ((False, SHARE), (True, (-1, 1))):
        table = summarised(episodes, ["policy"], differences=differences, metrics=["spl"])
        assert tuple(table.loc[0, ["low", "high"]]) == limits


def test_an_hmms_graph_holds_its_likeliest_path_even_if_that_begins_with_a_rare_state():
    hmm, index = initial_hmm(), STATES.index
    hmm.transmat_ = np.eye(len(STATES))[[index("end")] * len(STATES)]
    rows = {"start": {"--00": 0.86, "-000": 0.14}, "--00": dict.fromkeys(STATES[:10], 0.1)}
    for state, row in rows.items():
        hmm.transmat_[index(state)] = [row.get(other, 0) for other in STATES]
    assert most_probable_path(hmm) == ["-000"]
    assert set(pairwise(["start", "-000", "end"])) <= set(hmm_graph(hmm).edges)


@pytest.mark.parametrize(
    ("manifest", "words"),
    [
        ({"source": "simulation"}, "are simulated"),
        ({"source": "eth", "file": "obsmat.txt"}, "are recorded. They were read from obsmat.txt"),
        ({"source": "table", "file": "a.csv"}, "nothing marks them as simulated"),
        ({"source": "observation", "observed": {"source": "atc"}}, "are recorded.* simulated robot's sensor"),
    ],
)
def test_the_origin_of_data_is_named(manifest, words):
    assert re.search(words, provenance(Dataset({}, manifest=manifest)))


@pytest.mark.parametrize(("source", "words"), [("simulation", "with itself"), ("navwareset", "fitted"), ("bag", "^$")])
def test_a_reenactment_warns_of_data_that_favour_the_models(source, words, corridor, tmp_path):
    few = corridor.encounters[corridor.encounters["encounter"].isin(corridor.encounters["encounter"].unique()[:2])]
    data = replace(corridor, tables={"encounters": few}, manifest={"source": source})
    with report_page("A", tmp_path / "out") as page:
        add_reenactment(page, reenact(data), data)
    assert re.search(words, " ".join(page.warnings))


def test_a_policy_among_people_of_its_own_model_is_warned_of():
    assert same_model_warnings(POLICIES, {"anticipatory"}) == []
    assert same_model_warnings(POLICIES, {"social_force"})[0].endswith("itself: social-force.")
