"""The demo: simulate a few places, try each kind of method on them, and report on one page."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from joblib.externals.loky import ProcessPoolExecutor

from passerby.core.files.output import PathLike
from passerby.experiments import published
from passerby.experiments.behaviours.destination_scores import ACCURACY
from passerby.experiments.behaviours.methods import DEFAULT, PAPER, PRIOR
from passerby.experiments.behaviours.scores import AGREEMENT, Split
from passerby.experiments.behaviours.truth import KnownTracks
from passerby.experiments.encounters.baselines import FOREST
from passerby.experiments.encounters.evaluation import GRAPH_SMOOTHING
from passerby.experiments.encounters.labelled import PAPER_CLASSES, Labelled
from passerby.experiments.encounters.scores import BALANCED, answers, cross_validation, recalls
from passerby.experiments.forecasts import evaluate_forecasts
from passerby.experiments.forecasts.loading import CONSTANT_VELOCITY
from passerby.experiments.policies.evaluation import PolicyResults, Replay, evaluate_policies
from passerby.experiments.statistics import mean_with_interval
from passerby.experiments.traffic import evaluate_traffic
from passerby.experiments.traffic.baselines import SHUFFLED
from passerby.qsr import BehaviourModel, EncounterClassifier
from passerby.report import behaviours, encounters, forecasts, policies, traffic
from passerby.report.maps import plot_true_and_seen
from passerby.report.numbers import interval_text
from passerby.report.opening_replay import add_replay, busiest_start
from passerby.report.page import Page, report_page
from passerby.report.policy_words import setting_of, task_text
from passerby.report.replay import write_replay
from passerby.report.terms import self_scored_warnings
from passerby.sim import simulate
from passerby.tracks import Dataset

ANIMATION = "demo"  # the name of the GIF
# These keep the demo under a minute.
_OFFICE_DAYS, _DEPARTMENT_DAYS, _EXPERIENCE_DAYS, _ENCOUNTERS, _MEETINGS, _EPISODES = 5, 4, 2, 120, 200, 40
_POLICIES, _BASELINE = ("stopping", "reactive", "learned", "oracle"), "reactive"
_SHOWN, _SPEED = 20.0, 2.0  # s of the office in the animation, and times real time
_OBSERVED, _AHEAD = 1.0, 3.0  # s of a forecast; few of the robot's tracks last longer than both together
_HOURS = 2  # of the office in the picture of its tracks


class _Encounters(NamedTuple):
    """The `recalls` of all methods on six classes, and those of the paper's `model` on its two."""

    data: Labelled
    scores: pd.DataFrame
    corridor_scores: pd.DataFrame
    model: EncounterClassifier


class _Policies(NamedTuple):
    results: PolicyResults
    worst: pd.DataFrame
    replays: list[Replay]


def write_demo(
    out: PathLike,
    *,
    seed: int = 0,
    force: bool = False,
    command: str = "",
    progress: Callable[[float], None] | None = None,
) -> list[str]:
    """Run the demo, and write its report, animation, datasets, models and replays.

    Args:
        out: The folder to write.
        seed: The seed of all simulations. By default 0.
        force: Whether to replace an existing output. By default it is refused.
        command: The command that makes the report again, shown at its end. By default none.
        progress: Called with the share of the work that is done, from 0 to 1.

    Returns:
        The report's findings, as sentences.
    """
    done = progress or (lambda share: None)
    title = "Passerby: a robot learns how people move"
    with (
        report_page(title, out, command=command, settings={"seed": seed}, force=force) as page,
        ProcessPoolExecutor(1) as beside,
    ):
        meetings = beside.submit(_meet_people, page.folder, seed)  # about half of the work
        office = simulate("office", days=_OFFICE_DAYS, seed=seed, out=page.folder / "office")
        done(0.4)
        known = KnownTracks.of(office)
        day = known.tracks.t[known.tracks.first] // 86400
        split = Split(known[day < day[-1]], known[day == day[-1]], seed, (DEFAULT, PAPER, PRIOR), (0.2,), maps=False)
        _add_opening(page, office, split)
        done(0.55)
        _add_tracks(page, office, known)
        _add_behaviours(page, split)
        _add_forecasts(page, office, seed)
        done(0.7)
        _add_traffic(page, seed)
        done(0.9)
        compared, classified = meetings.result()
        _add_encounters(page, *classified)
        _add_policies(page, *compared)
    return page.findings


def _meet_people(folder: Path, seed: int) -> tuple[_Policies, _Encounters]:
    """The policies come first. On a first run they compile while the other process compiles the simulator."""
    return _compare_policies(seed), _classify_encounters(folder, seed)


def _compare_policies(seed: int) -> _Policies:
    results = evaluate_policies(
        "corridor", _POLICIES, episodes=_EPISODES, seed=seed, scenario="office", days=_EXPERIENCE_DAYS, workers=1
    )
    worst = pd.concat(map(results.worst, ("learned", _BASELINE)))
    return _Policies(results, worst, results.replays(worst))


def _classify_encounters(folder: Path, seed: int) -> _Encounters:
    six = Labelled.of(simulate("encounters", encounters=_ENCOUNTERS, seed=seed, out=folder / "encounters"))
    EncounterClassifier().fit(six.encounters, six.labels).save(folder / "encounters.model")
    corridor = simulate("corridor", encounters=_MEETINGS, seed=seed, out=folder / "corridor")
    two = Labelled.of(corridor, PAPER_CLASSES, strict=False)
    return _Encounters(
        six,
        recalls(answers(cross_validation(six, seed), seed=seed)),
        recalls(answers(cross_validation(two, seed), seed=seed, methods=[PAPER])),
        EncounterClassifier(preset=PAPER, smoothing=GRAPH_SMOOTHING).fit(two.encounters, two.labels),
    )


def _add_opening(page: Page, office: Dataset, split: Split) -> None:
    page.about.append(
        "A robot with a narrow view sees only pieces of people's walks. This page shows what it can learn from them, "
        "and whether that helps it to drive. All data here are simulated, and were made by this run. No real person "
        "was recorded. The runs are short, so the figures are rough."
    )
    model: BehaviourModel = split.models[DEFAULT]
    start, title = busiest_start(split.test.tracks, _SHOWN), "A simulated office"
    write_replay(
        office,
        page.folder / f"{ANIMATION}.gif",
        start=start,
        end=start + _SHOWN,
        behaviours=model,
        fit=False,
        speed=_SPEED,
        title=title,
    )
    page.animation(
        ANIMATION,
        "The robot watches an office. From what it saw on the days before, it predicts where a person will be in a few "
        "seconds (the green target area), and which place they are bound for.",
    )
    words = "Open this scene as a replay, which you can pause and explore"
    add_replay(page, words, office, start=start, behaviours=model, title=title)
    page.lead = len(page.blocks)
    page.section(
        "The two papers",
        f"Passerby builds on two papers. Behaviours follow {published.BEHAVIOUR_PAPER}. Encounters follow "
        f'{published.ENCOUNTER_PAPER}. On this page, "{PAPER}" is the method of that paper, run on our data. '
        f'"{DEFAULT}" is the method that Passerby uses for the same job unless you ask for another.',
    )


def _add_tracks(page: Page, office: Dataset, known: KnownTracks) -> None:
    page.section(
        "What the robot saw",
        f"In {_OFFICE_DAYS} working days, the people of the office made {office.rows('walks'):,} walks. The robot "
        f"recorded {office.rows('labels'):,} tracks. {len(known):,} of those move 1 m or more, by "
        f"{known.tracks.displacement().mean():.1f} m on average. For the real robot of Duckworth et al., that was "
        f"{published.DISPLACEMENT['mean']} m.",
    )
    with page.figure("office", f"The first {_HOURS} hours: the true paths, and what the robot saw.", 5.2) as figure:
        plot_true_and_seen(figure.subplots(), office, seconds=3600 * _HOURS)
    page.define(words=["track", "landmark"])


def _add_behaviours(page: Page, split: Split) -> None:
    model, page.topic = split.models[DEFAULT], "behaviours"
    model.save(page.folder / "behaviours.model")
    page.section(
        "Behaviours: where do people go?",
        f"{behaviours.INTRODUCTION} The methods learned from {len(split.train):,} tracks, and are tested on the "
        f"{len(split.test):,} of the last day.",
    )
    behaviours.add_largest_behaviours(page, model, split.train.tracks)
    scores = mean_with_interval(split.scores, ["method", "measure", "seen"])
    scores = scores[scores["measure"].isin([ACCURACY, AGREEMENT, "k", "F1"])]
    caption = " ".join(["There is one test day, so there are no intervals.", *self_scored_warnings(["F1"])])
    behaviours.add_behaviour_scores(page, scores, caption)
    page.define(words=["QDC", "QTC"])
    named = scores[(scores["measure"] == ACCURACY) & (scores["seen"] == 1)].set_index("method")["mean"]
    page.findings.append(
        f"Behaviours: without labels, the robot finds {model.n_behaviours_} common ways of walking through the office. "
        f"From a piece of a walk, Passerby's method ({DEFAULT}) names the right one of {len(model.landmarks_)} "
        f"destinations {named[DEFAULT]:.0%} of the time. The method of Duckworth et al. ({PAPER}) has "
        f"{named[PAPER]:.0%}, and a guess without learning ({PRIOR}) {named[PRIOR]:.0%}."
    )


def _add_forecasts(page: Page, office: Dataset, seed: int) -> None:
    result = evaluate_forecasts(office, observed=_OBSERVED, seconds=_AHEAD, seed=seed)
    page.section("Forecasts: which way will they walk?", forecasts.forecast_setting(result))
    forecasts.add_forecast_examples(page, result)
    page.define(result.scores["predictor"])
    forecasts.add_forecast_scores(page, "forecast_errors", "Errors, with 95% intervals.", result, ["ade", "fde"])
    errors = result.scores[result.scores["measure"] == "ade"].set_index("predictor")["mean"]
    page.findings.append(
        f"Forecasts: over the next {result.horizon.seconds:g} s, Passerby's forecast of a person's path is wrong by "
        f"{errors[DEFAULT]:.2f} m on average. Expecting them to go straight on ({CONSTANT_VELOCITY}) is wrong by "
        f"{errors[CONSTANT_VELOCITY]:.2f} m."
    )


def _add_traffic(page: Page, seed: int) -> None:
    results = evaluate_traffic(simulate("department", days=_DEPARTMENT_DAYS, seed=seed), seed=seed)
    page.topic = "traffic"
    page.section(
        "Traffic: where and when is it busy?",
        f"The robot patrols a university department. {traffic.traffic_setting(results)}",
    )
    traffic.add_traffic_map(page, results)
    traffic.add_rhythm(page, results)
    page.define([SHUFFLED])
    page.findings.append(f"Traffic: {traffic.quiet_moments(results)}.")


def _add_encounters(
    page: Page, data: Labelled, scores: pd.DataFrame, corridor_scores: pd.DataFrame, model: EncounterClassifier
) -> None:
    page.section(
        "Encounters: what kind of meeting is this?",
        f"{encounters.INTRODUCTION} There are {len(data)}, and each is classified by models that did not see it.",
    )
    encounters.add_examples(page, data)
    encounters.add_recalls(page, "encounter_scores", "Each class's recall, and their mean. Higher is better.", scores)
    caption = "The test of Dondrup et al., simulated: a waiter meets the robot in a narrow corridor."
    encounters.add_recalls(page, "corridor_scores", caption, corridor_scores)
    encounters.add_hmm_graphs(page, model, most=1)
    right = scores[scores["class"] == BALANCED].set_index("method")["mean"]
    page.findings.append(
        f"Encounters: Passerby tells {len(set(data.labels))} kinds of meeting between a person and the robot apart "
        f"{right[DEFAULT]:.0%} of the time. The method of Dondrup et al. ({PAPER}) has {right[PAPER]:.0%}, and "
        f"decision trees ({FOREST}) {right[FOREST]:.0%}."
    )


def _add_policies(page: Page, results: PolicyResults, worst: pd.DataFrame, replays: list[Replay]) -> None:
    page.section("Policies: does learning help the robot?", f"{task_text(results.task)} {setting_of(results)}")
    policies.add_policy_means(page, results)
    policies.add_replays(page, worst, replays)
    near = results.summary[results.summary["metric"] == "intrusions"].set_index("policy")["mean"]
    changes = results.differences(_BASELINE).set_index(["policy", "metric"]).loc["learned", ["mean", "low", "high"]]
    change, slower = changes.loc["intrusions"], changes.loc["time"]
    effect = (
        "shortens that" if change["high"] < 0 else "lengthens that" if change["low"] > 0 else "makes no clear change"
    )
    page.findings.append(
        f"Policies: people who pass the robot spend {near[_BASELINE]:.1f} s within 1.2 m of it if it steers around "
        f"them ({_BASELINE}), and {near['stopping']:.1f} s if it halts (stopping). Experience (learned) {effect}: "
        f"{interval_text(*change, sign='+')} s, while the drive changes by {slower['mean']:+z.1f} s. Perfect "
        f"forecasts (oracle) would give {near['oracle']:.1f} s."
    )
