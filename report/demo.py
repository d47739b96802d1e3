"""The demo: simulate an office and a corridor, learn both models, compare policies, and report on one page."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from joblib.externals.loky import ProcessPoolExecutor

from passerby.core.files.output import PathLike
from passerby.experiments import published
from passerby.experiments.behaviours.methods import AHEAD, DEFAULT, PAPER
from passerby.experiments.behaviours.scores import Split
from passerby.experiments.behaviours.truth import KnownTracks
from passerby.experiments.encounters.baselines import ANGLE
from passerby.experiments.encounters.evaluation import GRAPH_SMOOTHING
from passerby.experiments.encounters.labelled import PAPER_CLASSES, Labelled
from passerby.experiments.encounters.scores import BALANCED, answers, cross_validation, recalls
from passerby.experiments.policies.evaluation import PolicyResults, Replay, evaluate_policies
from passerby.experiments.statistics import mean_with_interval
from passerby.qsr import EncounterClassifier
from passerby.report.behaviours import add_behaviour_pictures, add_behaviour_scores
from passerby.report.encounters import add_hmm_graphs, add_recalls
from passerby.report.maps import plot_true_and_seen
from passerby.report.page import Page, report_page
from passerby.report.policies import add_policy_scores, add_replays
from passerby.sim import simulate
from passerby.tracks import Dataset

_DAYS, _EPISODES = 5, 50  # a working week, and few enough episodes to keep the demo under a minute
_POLICIES = ("reactive", "learned", "oracle")


def write_demo(
    out: PathLike,
    *,
    seed: int = 0,
    force: bool = False,
    command: str = "",
    progress: Callable[[float], None] | None = None,
) -> list[str]:
    """Run the demo, and write its report, datasets, models and replays.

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
    title = "Passerby: what a patrolling robot can learn"
    with (
        report_page(title, out, command=command, settings={"seed": seed}, force=force) as page,
        ProcessPoolExecutor(1) as beside,
    ):
        comparison = beside.submit(_compare_policies, seed)  # on a first run, this compiles meanwhile
        office = simulate("office", days=_DAYS, seed=seed, out=page.folder / "office")
        done(0.4)
        _add_office(page, office, seed)
        done(0.6)
        _add_corridor(page, simulate("corridor", seed=seed, out=page.folder / "corridor"), seed)
        done(0.8)
        results, worst, replays = comparison.result()
        add_policy_scores(page, results, "reactive")
        add_replays(page, worst, replays)
    return page.findings


def _compare_policies(seed: int) -> tuple[PolicyResults, pd.DataFrame, list[Replay]]:
    results = evaluate_policies("avoid", _POLICIES, episodes=_EPISODES, seed=seed, scenario="office", days=2, workers=1)
    worst = results.worst("learned")
    return results, worst, results.replays(worst)


def _add_office(page: Page, office: Dataset, seed: int) -> None:
    known, theirs = KnownTracks.of(office), published.DISPLACEMENT
    reach, day = known.tracks.displacement(), known.tracks.t[known.tracks.first] // 86400
    page.section(
        "What the robot saw",
        f"{_DAYS} working days gave {office.rows('walks'):,} true walks and {office.rows('labels'):,} tracks. "
        f"{len(known):,} of those move 1 m or more, by {reach.mean():.1f} m on average with a median of "
        f"{np.median(reach):.1f} m (published: {theirs['mean']} and {theirs['median']} m).",
    )
    with page.figure("office", "The first two hours: the robot sees only short pieces of each walk.", 5.8) as figure:
        plot_true_and_seen(figure.subplots(), office)

    split = Split(known[day < _DAYS - 1], known[day == _DAYS - 1], seed, (DEFAULT, PAPER, AHEAD), (0.2,))
    model, scores = split.models[DEFAULT], mean_with_interval(split.scores, ["method", "measure", "seen"])
    model.save(page.folder / "behaviours.model")
    page.section("Motion behaviours", "Learned without labels from the first four days, and tested on the fifth.")
    add_behaviour_pictures(page, model, split.train.tracks)
    add_behaviour_scores(page, scores, "One split, so no intervals; the command behaviours evaluate gives those.")
    named = scores[(scores["measure"] == "destination accuracy") & (scores["seen"] == 1)].set_index("method")["mean"]
    page.findings.append(
        f"From partial tracks alone, the robot learns {model.n_behaviours_} behaviours, and names the true one of "
        f"{len(model.landmarks_)} destinations {named[DEFAULT]:.0%} of the time "
        f"(the landmark straight ahead: {named[AHEAD]:.0%})."
    )


def _add_corridor(page: Page, corridor: Dataset, seed: int) -> None:
    data = Labelled.of(corridor, PAPER_CLASSES, strict=False)
    kinds, policies = (
        recalls(answers(cross_validation(one, seed), seed=seed)) for one in (data, data.by("robot_policy"))
    )
    model = EncounterClassifier(smoothing=GRAPH_SMOOTHING).fit(data.encounters, data.labels)
    model.save(page.folder / "encounters.model")
    page.section(
        "Encounters", f"A waiter meets the robot in a narrow passage {len(data)} times. Five folds, by participant."
    )
    add_hmm_graphs(page, model)
    add_recalls(page, "encounter_scores", "Head-on or overtaking? Recall, with 95% intervals.", kinds)
    add_recalls(page, "policy_scores", "Did the robot stop for the person? The paper reports 0.41 to 0.66.", policies)
    kind, policy = (table[table["class"] == BALANCED].set_index("method")["mean"] for table in (kinds, policies))
    page.findings += [
        f"The paper's HMMs tell head-on from overtaking with a balanced accuracy of {kind[PAPER]:.2f}, the default "
        f"with {kind[DEFAULT]:.2f}, and the mere angle between headings with {kind[ANGLE]:.2f}.",
        f"Telling a stopping robot from a non-stopping one, the HMMs score {policy[PAPER]:.2f} "
        f"and the default {policy[DEFAULT]:.2f}.",
    ]
