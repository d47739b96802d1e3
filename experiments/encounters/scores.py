"""Every method's answers on held-out encounters, and the scores that follow from them."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from passerby.core.errors import lookup
from passerby.experiments.encounters.baselines import BASELINES, extrapolated_sides, metric_predictions
from passerby.experiments.encounters.labelled import Labelled
from passerby.experiments.statistics import jeffreys_posterior
from passerby.qsr import Smoothing
from passerby.qsr.encounters.base import OnDemandClassifier
from passerby.qsr.encounters.passing_side import LEFT, NEITHER, passing_sides, until
from passerby.qsr.encounters.sequences import state_sequences
from passerby.qsr.hmm import STATES

DEFAULT, PAPER = "default", "paper"
PRESETS = (DEFAULT, PAPER)
METHODS = (*PRESETS, *BASELINES)
BALANCED = "balanced accuracy"
SIDE_LEAD = 1.5  # s before the closest approach, at which the side is predicted
_DRAWS = 4000  # from each posterior, which puts 100 beyond either end of a 95% interval
Splits = Iterable[tuple[Labelled, Labelled]]


def cross_validation(data: Labelled, seed: int, repeats: int = 1) -> Splits:
    """The training and test parts of each fold."""
    return ((data[train], data[test]) for train, test in data.folds(repeats, seed))


def answers(
    splits: Splits,
    fractions: Sequence[float] = (1.0,),
    seed: int = 0,
    *,
    forecasts: bool = False,
    methods: Sequence[str] = METHODS,
    smoothing: Smoothing | None = None,
) -> pd.DataFrame:
    """Fit each method on each split, and classify the test encounters. A missing answer counts as wrong.

    Args:
        splits: pairs of training and test encounters.
        fractions: the shares of each test encounter that are seen. By default it is seen whole.
        seed: the seed of the baselines. The default is 0.
        forecasts: whether to predict the passing side and the next state too. The default is not to.
        methods: names from `METHODS`. By default all are used.
        smoothing: replaces the smoothing of the paper's method. By default it is the published one.

    Returns:
        The table `task,method,seen,encounter,class,right,confidence`.
    """
    for method in methods:
        lookup("method", method, dict.fromkeys(METHODS))
    parts: list[pd.DataFrame] = []
    for train, test in splits:
        for method in methods:
            if method in PRESETS:
                model = OnDemandClassifier(preset=method, smoothing=smoothing if method == PAPER else None)
                model.fit(train.encounters, train.labels)
                if forecasts and method == DEFAULT:
                    parts += _forecasts(model, train, test)
            for seen in fractions:
                part = test.encounters.head(seen)
                if method in PRESETS:
                    table = model.classify(part, ongoing=seen < 1)
                else:
                    predictions = metric_predictions(method, train.encounters.head(seen), train.labels, part, seed)
                    table = pd.DataFrame({"encounter": part.ids, "predicted": predictions})
                right = table["predicted"].to_numpy(object) == test.labels
                parts.append(
                    table.assign(task="class", method=method, seen=seen, right=right, **{"class": test.labels})
                )
    return pd.concat(parts, ignore_index=True)


def recalls(found: pd.DataFrame) -> pd.DataFrame:
    """`task,method,seen,class,encounters,mean,low,high`, with a row of `BALANCED` too.

    Intervals are Jeffreys' 95%, for the number of different encounters: repeats of the folds add none.
    """
    rng, rows = np.random.default_rng(0), []
    for key, group in found.groupby(["task", "method", "seen"], sort=False):
        classes = group.groupby("class").agg(count=("encounter", "nunique"), mean=("right", "mean"))
        count, mean = classes["count"].to_numpy(), classes["mean"].to_numpy()
        draws = rng.beta(*jeffreys_posterior(count * mean, count), size=(_DRAWS, len(classes)))
        columns = zip(
            [*classes.index, BALANCED],
            [*count, count.sum()],
            [*mean, mean.mean()],
            [*draws.T, draws.mean(axis=1)],
            strict=True,
        )
        for name, size, value, sample in columns:
            low, high = np.quantile(sample, [0.025, 0.975])
            rows.append((*key, name, size, value, min(low, value), max(high, value)))
    return pd.DataFrame(rows, columns=["task", "method", "seen", "class", "encounters", "mean", "low", "high"])


def calibration(found: pd.DataFrame) -> pd.DataFrame:
    """For bands of confidence: how many answers, their mean confidence, and how many were right."""
    answered = found[(found["task"] == "class") & found["confidence"].notna()]
    band = pd.cut(answered["confidence"], [0, 0.6, 0.8, 0.95, 1.0001], labels=["to 0.6", "to 0.8", "to 0.95", "to 1"])
    groups = answered.groupby(["method", band.rename("band")], observed=True)
    return groups.agg(
        answers=("right", "size"), confidence=("confidence", "mean"), right=("right", "mean")
    ).reset_index()


def rejection(splits: Splits) -> pd.DataFrame:
    """Each class is left out of training in turn: how often it, and the known ones, are answered "none"."""
    rows = []
    for train, test in splits:
        for name in np.unique(test.labels) if len(set(train.labels)) > 2 else ():
            known = train[train.labels != name]
            model = OnDemandClassifier(preset=PAPER).fit(known.encounters, known.labels)  # the presets reject alike
            refused, is_new = model.unfamiliarity(test.encounters) > 1, test.labels == name
            rows.append((name, refused[is_new].mean(), refused[~is_new].mean() if not is_new.all() else np.nan))
    return pd.DataFrame(rows, columns=["class left out", "it is refused", "the others are refused"])


def _forecasts(model: OnDemandClassifier, train: Labelled, test: Labelled) -> Iterator[pd.DataFrame]:
    """The passing side ahead of time, and the state that follows the first half, each beside a baseline."""
    sides, closest = passing_sides(test.encounters)
    passes = (sides != NEITHER) & (closest - test.encounters.t[test.encounters.first] >= SIDE_LEAD + 0.5)
    early, sides = until(test.encounters[passes], closest[passes] - SIDE_LEAD), sides[passes]
    predictions = {
        DEFAULT: (model.passes_left(early) > 0.5) == (sides == LEFT),
        "constant velocity": extrapolated_sides(early) == sides,
    }
    for method, right in predictions.items():
        yield _rows("passing side", method, early.ids, right)

    half = test.encounters.head(0.5)
    pairs = list(zip(*(state_sequences(one, model.smoothing_) for one in (half, test.encounters)), strict=True))
    goes_on = np.array([0 < len(so_far) < len(whole) for so_far, whole in pairs])
    if goes_on.any():
        now, following = np.array(
            [whole[len(so_far) - 1 :][:2] for so_far, whole in pairs if 0 < len(so_far) < len(whole)]
        ).T
        counts = np.zeros((len(STATES),) * 2)
        for states in state_sequences(train.encounters, model.smoothing_):
            np.add.at(counts, (states[:-1], states[1:]), 1)
        probabilities = model.next_states(half[goes_on]).drop(columns="end").to_numpy(copy=True)
        probabilities[np.arange(len(now)), now] = 0  # equal neighbours are collapsed, so a state cannot follow itself
        for method, prediction in {
            DEFAULT: probabilities.argmax(axis=1),
            "commonest successor": counts[now].argmax(axis=1),
        }.items():
            yield _rows("next state", method, half.ids[goes_on], prediction == following)


def _rows(task: str, method: str, encounters: np.ndarray, right: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(
        {"task": task, "method": method, "seen": 1.0, "encounter": encounters, "class": "all", "right": right}
    )
