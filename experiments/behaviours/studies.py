"""Studies of the behaviour model that span datasets. Each returns rows of `mean,low,high` over its seeds."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import Any

import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score

from passerby.experiments.behaviours.baselines import CoordinateKMeans, last_motion, straight_ahead
from passerby.experiments.behaviours.destination_scores import ACCURACY, LOG_LOSS
from passerby.experiments.behaviours.fragments import fragments
from passerby.experiments.behaviours.methods import (
    AHEAD,
    CEILING,
    COMMONEST,
    DEFAULT,
    EM,
    K_MEANS,
    MIDPOINT,
    PAPER,
    PRIOR,
)
from passerby.experiments.behaviours.scores import AGREEMENT, Split
from passerby.experiments.behaviours.truth import KnownTracks
from passerby.experiments.statistics import mean_with_interval
from passerby.qsr import BehaviourModel, Encoding
from passerby.scenarios import Scenario, generate_office, load_scenario
from passerby.sim import observe, simulate
from passerby.tracks import Dataset, Tracks, as_paths

Progress = Callable[[float], None] | None
SENSORS: dict[str, tuple[float, ...]] = {
    "sensor.field_of_view": (math.pi / 3, math.pi, 2 * math.pi),
    "sensor.range": (3.0, 8.0, 15.0),
    "tracker.noise": (0.0, 0.03, 0.1, 0.2),
}
_TRAINING_SHARE = 0.8


def counted(items: Iterable[Any], progress: Progress) -> Iterator[Any]:
    """The items in turn, with the share that is done reported after each."""
    items = list(items)
    for done, item in enumerate(items, 1):
        yield item
        if progress:
            progress(done / len(items))


def split_in_time(known: KnownTracks) -> tuple[KnownTracks, KnownTracks]:
    """The first four fifths of the tracks to train on, and the rest to test on."""
    cut = int(_TRAINING_SHARE * len(known))
    return known[:cut], known[cut:]


def cut_and_split(whole: Dataset, seed: int, robot: Scenario | None) -> tuple[KnownTracks, KnownTracks]:
    """Tracks cut as `fragments` or by a `robot`: of the first four fifths of the people, and of the rest."""
    tracks = as_paths(whole, Tracks)
    early = tracks.ids[tracks.chronological()[: int(_TRAINING_SHARE * len(tracks))]]
    known = KnownTracks.of(observe(whole, robot, seed=seed) if robot else fragments(whole, seed))
    trains = known.truth["person"].isin(early).to_numpy()
    return known[trains], known[~trains]


def exit_study(
    whole: Dataset, *, seeds: int = 5, through_sensor: bool = False, progress: Progress = None
) -> pd.DataFrame:
    """How often each method names the true exit of a partial track, cut from whole recorded ones by `cut_and_split`."""
    robot = Scenario() if through_sensor else None
    methods = (DEFAULT, PAPER, MIDPOINT, K_MEANS, EM, AHEAD, PRIOR, COMMONEST, CEILING)
    scores = [
        Split(*cut_and_split(whole, seed, robot), seed, methods, (), maps=False).scores
        for seed in counted(range(seeds), progress)
    ]
    table = pd.concat(scores)
    return mean_with_interval(table[table["measure"].isin([ACCURACY, LOG_LOSS])], ["method", "measure"])


def sensor_study(*, seeds: int = 3, days: int = 8, progress: Progress = None) -> pd.DataFrame:
    """`office` under each field of view, range and noise in `SENSORS`, one at a time. The people stay the same."""
    settings = [(key, value) for key, values in SENSORS.items() for value in values]
    scores, known = [], {}
    for (key, value), seed in counted(product(settings, range(seeds)), progress):
        scenario = load_scenario("office", {key: value})
        run = scenario.model_dump_json(), seed  # each setting's values include the scenario's own
        if run not in known:
            known[run] = _sensor_scores(simulate(scenario, days=days, seed=seed), seed)
        scores.append(known[run].assign(setting=key, at=round(value, 2)))
    return mean_with_interval(pd.concat(scores), ["setting", "at", "measure", "method"])


def _sensor_scores(dataset: Dataset, seed: int) -> pd.DataFrame:
    methods = (DEFAULT, PAPER, MIDPOINT, K_MEANS, EM, AHEAD, PRIOR)
    table = Split(*split_in_time(KnownTracks.of(dataset)), seed, methods, (0.2,), maps=False).scores
    whole = table["measure"].isin([ACCURACY, AGREEMENT]) & (table["seen"] == 1)
    return table[whole | (table["measure"] == "F1")].replace({"measure": {"F1": "F1 at 20% seen"}})


def transfer_study(*, seeds: int = 5, days: int = 5, progress: Progress = None) -> pd.DataFrame:
    """Learn on one generated floor plan and test on another, where only the landmarks' types are the same."""
    scores = pd.concat(transfer_scores(seed, days) for seed in counted(range(seeds), progress))
    return mean_with_interval(scores, ["method", "measure"])


def transfer_scores(seed: int, days: int) -> pd.DataFrame:
    """`method,measure,value` for one seed of `transfer_study`."""
    there, here = (KnownTracks.of(simulate(generate_office(2 * seed + i), days=days, seed=seed)) for i in (0, 1))
    (local, later), landmarks = split_in_time(here), here.world.landmarks
    test = later[later.truth["destination"].notna().to_numpy()]
    kind = landmarks.set_index("name")["type"]
    bound = test.truth["destination"].map(kind).to_numpy()
    routes = test.truth["origin"].map(kind) + " to " + bound

    def by_type(train: KnownTracks, joint: bool = False) -> BehaviourModel:
        return BehaviourModel(encoding=Encoding(objects="type", joint=joint), random_state=seed).fit(train.dataset())

    models = {
        "by type, moved": by_type(there).moved_to(landmarks),
        "by type with joint graphlets, moved": by_type(there, joint=True).moved_to(landmarks),
        "by type, learned here": by_type(local),
        "default, learned here": BehaviourModel(random_state=seed).fit(local.dataset()),
    }
    found = {name: (m.predict(test.tracks), m.classify(test.tracks)["destination"]) for name, m in models.items()}
    metric = CoordinateKMeans().fit(there.tracks, seed)
    found[f"{K_MEANS}, moved"] = metric.predict(test.tracks), metric.destination(test.tracks, landmarks)
    rows = []
    for method, (clusters, _) in found.items():
        rows.append((method, "agreement with true kinds of route", adjusted_mutual_info_score(routes, clusters)))
    named = {method: names for method, (_, names) in found.items()}
    for method, names in (named | {AHEAD: straight_ahead(*last_motion(test.tracks), landmarks)}).items():
        rows.append((method, "destination type accuracy", (pd.Series(names).map(kind).to_numpy() == bound).mean()))
    rows.append(("always a desk", "destination type accuracy", (bound == "desk").mean()))
    return pd.DataFrame(rows, columns=["method", "measure", "value"])
