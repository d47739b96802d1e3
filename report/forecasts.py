"""The report of `forecasts evaluate`."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from passerby.core.arrays import norm
from passerby.experiments.forecasts.evaluation import ForecastEvaluation
from passerby.experiments.forecasts.loading import CONSTANT_VELOCITY, DEFAULT, PREDICTORS
from passerby.experiments.forecasts.scores import MEASURES, SAMPLES
from passerby.report.maps import plot_world
from passerby.report.page import Page
from passerby.report.score_figures import plot_curves
from passerby.report.style import GREY, INK, SEEN, START, TRUTH

_QUANTILES = (0.1, 0.3, 0.5, 0.7, 0.9, 0.97)  # of the default's error, at which examples are shown
_BACKGROUND = 20_000  # training poses that are drawn behind an example, at most
_FEW = 30  # windows; with fewer, the scores are only a rough guide
_ERRORS = ("ade", "fde", "min_ade", "min_fde", "ade_share", "min_ade_share")


def add_forecast_evaluation(page: Page, result: ForecastEvaluation) -> None:
    """Fill a report with the scores of forecasts, and with examples.

    Args:
        page: The report.
        result: What `evaluate_forecasts` returned.
    """
    page.findings += _findings(result)
    horizon, errors = result.horizon, result.scores["measure"].isin(_ERRORS)
    scores = result.scores.assign(
        measure=result.scores["measure"].map(MEASURES), predictor=_short(result.scores["predictor"])
    )
    page.section(
        "Errors",
        f"Each predictor learned from {len(result.training):,} tracks. It then saw {horizon.observed:g} s of each "
        f"of {len(result.windows.observed):,} test tracks, and forecast the next {horizon.seconds:g} s. ADE and FDE "
        f"are the mean and the final error of the single best path. minADE and minFDE are those of the best of "
        f"{SAMPLES} samples. Lower is better. The 95% intervals are taken over {result.units}.",
    )
    page.scores("errors", "Errors, on the same windows for every predictor.", scores[errors], ["measure"], "predictor")
    caption = "The best path's error, and the share of outcomes in the region that should hold 90%, by the time ahead."
    with page.figure("by_time", caption, 3.2) as drawing:
        left, right = drawing.subplots(1, 2)
        curves = result.by_time.assign(method=_short(result.by_time["predictor"]))
        for ax, measure in ((left, "error"), (right, "coverage")):
            plot_curves(ax, curves[curves["measure"] == measure], "seconds", shares=ax is right)
        right.axhline(0.9, color=INK, lw=0.6, ls=":")
        left.set(xlabel="seconds ahead", ylabel="error (m)", ylim=(0, None))
        right.set(xlabel="seconds ahead", ylabel="outcomes in the 90% region", ylim=(0, 1))
        if left.lines:
            left.legend()
    page.section(
        "Uncertainty, walls and destinations",
        f"The 90% region is the disc around the best path that holds {SAMPLES - 1} of the {SAMPLES} samples. It should "
        "hold 90% of the true positions, and a smaller disc that does so is better. Walls are counted if the data have "
        "a map. Destinations are scored for the tracks that end near a landmark, if a predictor names them.",
    )
    caption = f"The region is that of {horizon.seconds:g} s ahead."
    page.scores("uncertainty", caption, scores[~errors], ["measure"], "predictor")
    page.section(
        "Examples", "The default's forecasts, from a good one to one of its worst. Pale dots are training poses."
    )
    error = norm(result.paths[DEFAULT][:, 0] - result.windows.future).mean(axis=1)
    chosen = error.argsort(kind="stable")[(np.array(_QUANTILES) * len(error)).astype(int)]
    with page.figure(
        "examples", "Each title gives the ADE, and the share of forecasts that are better.", 6.8
    ) as drawing:
        for ax, window, share in zip(drawing.subplots(2, 3).flat, chosen, _QUANTILES, strict=True):
            _plot_example(ax, result, window)
            ax.set_title(f"{error[window]:.2f} m; {share:.0%} are better")
        drawing.legend(*drawing.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)


def _short(names: pd.Series) -> pd.Series:
    """Predictors' names without their modules, unless two would then be the same."""
    short = names.str.rpartition(":")[2]
    return short if short.nunique() == names.nunique() else names


def _findings(result: ForecastEvaluation) -> Iterator[str]:
    scores, windows = result.summary()["predictors"], len(result.windows.observed)
    for name in (name for name in scores if name == DEFAULT or name not in PREDICTORS):
        own, subject = scores[name], "The default" if name == DEFAULT else name
        text = f"{subject} has an ADE of {own['ade']['mean']:.2f} m over {result.horizon.seconds:g} s"
        if share := own.get("ade_share"):
            interval = f" ({share['low']:.2f} to {share['high']:.2f})" if np.isfinite(share["low"]) else ""
            text += f", which is {share['mean']:.2f}{interval} of constant velocity's"
        yield text + "."
    others = ", and ".join(f"{name} has {scores[name]['ade']['mean']:.2f} m" for name in PREDICTORS if name != DEFAULT)
    yield f"Of the baselines, {others}."
    yield f"The default's 90% region holds {scores[DEFAULT]['coverage']['mean']:.0%} of the final positions."
    if windows < _FEW:
        yield f"Only {windows} of the test tracks could be scored, so these figures are a rough guide."
    if result.repeated:
        yield f"{result.repeated:,} of the test tracks are also training tracks, so the scores are too good."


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
    for number, sample in enumerate(samples):
        ax.plot(*sample.T, color=SEEN, lw=0.6, alpha=0.35, label=None if number else "samples")
    ax.plot(*straight.T, color=GREY, ls="--", label="constant velocity")
    ax.plot(*best.T, color=SEEN, lw=2, label="best path")
    ax.plot(*future.T, color=INK, lw=1.4, label="true path")
    ax.plot(*seen.T, color=START, lw=2.5, label="observed")
    ax.set_axis_on()
    ax.set(
        xlim=(middle[0] - half, middle[0] + half),
        ylim=(middle[1] - half, middle[1] + half),
        xlabel="x (m)",
        ylabel="y (m)",
    )
