"""The report of `forecasts evaluate`."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from passerby.core.arrays import norm
from passerby.experiments.forecasts.evaluation import ForecastEvaluation
from passerby.experiments.forecasts.loading import CONSTANT_VELOCITY, DEFAULT, PREDICTORS
from passerby.experiments.forecasts.scores import ERRORS, MEASURES, SAMPLES
from passerby.report.colours import method_colours
from passerby.report.maps import plot_world
from passerby.report.numbers import interval_text, listed
from passerby.report.page import Page
from passerby.report.score_figures import axis_label, plot_curves
from passerby.report.style import INK, START, TRUTH

_QUANTILES = (0.1, 0.5, 0.8, 0.97)  # of the default's error, at which examples are shown
_BACKGROUND = 20_000  # training poses that are drawn behind an example, at most
_FEW = 30  # windows; with fewer, the scores are only a rough guide


def add_forecast_evaluation(page: Page, result: ForecastEvaluation) -> None:
    """Fill a report with examples of forecasts, and with their scores.

    Args:
        page: The report.
        result: What `evaluate_forecasts` returned.
    """
    horizon, windows = result.horizon, len(result.windows.observed)
    page.about.insert(0, forecast_setting(result))
    page.findings += _findings(result)
    if result.repeated:
        page.warnings.append(
            f"{result.repeated:,} of the test tracks are also training tracks, so a predictor that learns is compared "
            "with what it was shown, and its scores are too good."
        )
    if windows < _FEW:
        page.warnings.append(f"Only {windows} of the test tracks could be scored, so these figures are a rough guide.")
    add_forecast_examples(page, result)
    page.lead = len(page.blocks)
    page.define(_short(result.scores["predictor"]), ["ade", "coverage"], ["track", "95% interval"])

    page.section(
        "Errors",
        f"A forecast has one best path, and {SAMPLES} samples, which are random paths that show what else may happen. "
        f"The 95% intervals are taken over {result.units}.",
    )
    add_forecast_scores(page, "errors", "Errors, on the same tracks for every predictor.", result, ERRORS)
    caption = "The best path's error, and the share of outcomes in the region that should hold 90%, by the time ahead."
    with page.figure("by_time", caption, 3.2) as drawing:
        curves = result.by_time.assign(method=_short(result.by_time["predictor"]))
        for ax, measure in zip(drawing.subplots(1, 2), ("error", "coverage"), strict=True):
            plot_curves(ax, curves[curves["measure"] == measure], "seconds")
            ax.set(xlabel="seconds ahead", ylabel=axis_label(measure), ylim=(0, 1 if measure == "coverage" else None))
        ax.axhline(0.9, color=INK, lw=0.6, ls=":")
        if drawing.axes[0].lines:
            drawing.axes[0].legend()
    page.define(measures=["error"])
    page.section(
        "Uncertainty, walls and destinations",
        f"The 90% region is the disc around the best path that holds {SAMPLES - 1} of the {SAMPLES} samples. Walls are "
        "counted if the data have a map. Destinations are scored for the tracks that end near a landmark, if a "
        "predictor names them.",
    )
    others = [key for key in MEASURES if key not in ERRORS]
    add_forecast_scores(page, "uncertainty", f"The region is that of {horizon.seconds:g} s ahead.", result, others)


def forecast_setting(result: ForecastEvaluation) -> str:
    """What was run."""
    return (
        f"A predictor forecasts where a person will walk. Each one learned from {len(result.training):,} tracks. It "
        f"then saw {result.horizon.observed:g} s of each of {len(result.windows.observed):,} test tracks, and forecast "
        f"the next {result.horizon.seconds:g} s."
    )


def add_forecast_scores(page: Page, name: str, caption: str, result: ForecastEvaluation, keys: Sequence[str]) -> None:
    """A table of these measures, by their keys in `MEASURES`."""
    scores = result.scores.assign(predictor=_short(result.scores["predictor"]))
    scores = scores[scores["measure"].isin(keys)]
    page.scores(name, caption, scores.assign(measure=scores["measure"].map(MEASURES)), ["measure"], "predictor")


def add_forecast_examples(page: Page, result: ForecastEvaluation) -> None:
    """Some of the default's forecasts on the map, from a good one to a bad one."""
    page.topic = "forecasts"
    error = norm(result.paths[DEFAULT][:, 0] - result.windows.future).mean(axis=1)
    ranks = np.unique((np.array(_QUANTILES) * len(error)).astype(int))
    caption = (
        f"Forecasts of {DEFAULT}, from a good one to one of its worst. Each title gives the mean error (ADE), and the "
        "share of its forecasts that are better. Pale dots are positions in the training tracks."
    )
    with page.figure("examples", caption, 3.1) as drawing:
        for place, (rank, window) in enumerate(zip(ranks, error.argsort(kind="stable")[ranks], strict=True), 1):
            _plot_example(ax := drawing.add_subplot(1, len(ranks), place), result, window)
            ax.set(title=f"{error[window]:.2f} m; {rank / len(error):.0%} are better", ylabel="y (m)" * (place == 1))
        drawing.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=5)


def _short(names: pd.Series) -> pd.Series:
    """Predictors' names without their modules, unless two would then be the same."""
    short = names.str.rpartition(":")[2]
    return short if short.nunique() == names.nunique() else names


def _errors_text(result: ForecastEvaluation) -> str:
    """The predictors by their mean error, as a clause."""
    errors = result.scores[result.scores["measure"] == "ade"].assign(predictor=_short(result.scores["predictor"]))
    ranked = listed(
        f"{mean:.2f} m for {name}" for name, mean in errors.sort_values("mean")[["predictor", "mean"]].values
    )
    return f"the mean error (ADE) of a person's predicted path is {ranked}"


def _findings(result: ForecastEvaluation) -> Iterator[str]:
    scores, names = result.summary()["predictors"], result.scores["predictor"].drop_duplicates()
    yield f"Over the next {result.horizon.seconds:g} s, {_errors_text(result)}."
    for name, short in zip(names, _short(names), strict=True):
        if (name == DEFAULT or name not in PREDICTORS) and (share := scores[name].get("ade_share")):
            yield f"The ADE of {short} is {interval_text(**share)} times that of {CONSTANT_VELOCITY}."
    coverage = scores[DEFAULT]["coverage"]["mean"]
    yield f"The region that {DEFAULT} expects to hold 90% of the final positions holds {coverage:.0%} of them."


def _plot_example(ax: Axes, result: ForecastEvaluation, window: int) -> None:
    seen = result.windows.observed[window].xy
    (best, *samples), straight, future = (
        np.insert(paths, 0, seen[-1], axis=-2)
        for paths in (
            result.paths[DEFAULT][window],
            result.paths[CONSTANT_VELOCITY][window, 0],
            result.windows.future[window],
        )
    )
    shown = np.concatenate([seen, future, best, *samples])
    middle, half = (shown.min(axis=0) + shown.max(axis=0)) / 2, 0.55 * np.ptp(shown, axis=0).max() + 1.0
    known = result.training.xy[:: len(result.training.xy) // _BACKGROUND + 1]
    ax.plot(
        *known[(np.abs(known - middle) < half).all(axis=1)].T,
        ".",
        color=TRUTH,
        ms=1.5,
        mew=0,
        zorder=0,
        rasterized=True,
    )
    plot_world(ax, result.world, names=False)
    colours, apart = method_colours([DEFAULT, CONSTANT_VELOCITY]), np.insert(samples, len(best), np.nan, axis=1)
    ax.plot(*apart.reshape(-1, 2).T, color=colours[DEFAULT], lw=0.6, alpha=0.4, label=f"{DEFAULT}: samples")
    ax.plot(*best.T, color=colours[DEFAULT], lw=2, label=f"{DEFAULT}: best path")
    ax.plot(*straight.T, color=colours[CONSTANT_VELOCITY], ls="--", label=CONSTANT_VELOCITY)
    ax.plot(*future.T, color=INK, lw=1.4, label="true path")
    ax.plot(*seen.T, color=START, lw=2.5, label="observed")
    ax.set_axis_on()
    ax.set(
        xlim=(middle[0] - half, middle[0] + half),
        ylim=(middle[1] - half, middle[1] + half),
        xlabel="x (m)",
    )
