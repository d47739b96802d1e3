"""A sweep's folder: its table, and a page of plots."""

import math
import re
from collections.abc import Callable, Sequence

import pandas as pd

from passerby.core.files.csv_output import write_csv
from passerby.core.files.output import PathLike, reserved, unfinished
from passerby.experiments.glossary.methods import METHODS
from passerby.experiments.glossary.studies import STUDY_SUMMARIES
from passerby.experiments.statistics import mean_with_interval
from passerby.experiments.studies.summary import data_of, purpose_of
from passerby.experiments.sweeps import Sweep
from passerby.report.numbers import counted, listed, over_seeds
from passerby.report.page import Page, report_page
from passerby.report.sweep_figures import plot_sweep
from passerby.report.templates import setting_text
from passerby.report.terms import self_scored_warnings
from passerby.scenarios import Scenario

_LINES, _COLUMNS, _PANELS = 6, 3, 24  # at most
_FINDINGS, _SOURCES, _ROWS, _CELLS = 4, 4, 200, 2000  # at most, on the page


def write_sweep(
    sweep: Sweep,
    out: PathLike,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    command: str = "",
    force: bool = False,
    progress: Callable[[float], None] | None = None,
) -> tuple[pd.DataFrame, list[str]]:
    """Run a sweep into the folder `out`, with `results.csv` and `report.html`; return the table and the findings.

    Finished runs wait in `OUT.partial`, so that the same call resumes after a kill.
    """
    inputs = [sweep.path, *{path for study in sweep.studies for path in study.files()}]
    with reserved(out, force=force, inputs=inputs), unfinished(out, "runs") as journal:
        table = sweep.run(workers=workers, scheduler=scheduler, journal=journal, progress=progress)
        settings = {"study": sweep.study, **sweep.settings, **sweep.grid, "seeds": sweep.seeds}
        with report_page(f"Sweep: {sweep.path.stem}", out, command=command, settings=settings, force=force) as page:
            _introduce(page, sweep)
            add_sweep(page, table, _methods(page, sweep, table))
    return table, page.findings


def _introduce(page: Page, sweep: Sweep) -> None:
    page.topic = STUDY_SUMMARIES[sweep.study].topic if sweep.study in STUDY_SUMMARIES else None
    varied = f"for each value of {listed(sweep.grid)}, and " if sweep.grid else ""
    sources = dict.fromkeys(source for study in sweep.studies for source in data_of(study))
    page.about += [
        f"This sweep runs one study {varied}with each seed of the random numbers. "
        + purpose_of(sweep.study, sweep.studies[0]),
        " ".join(list(sources)[:_SOURCES]) + " The table names the other data." * (len(sources) > _SOURCES),
        *(f"{key}: {meaning}" for key in sweep.grid if (meaning := _setting_meaning(key))),
    ]


def _setting_meaning(key: str) -> str | None:
    """What the scenario's schema says of a key such as `sensor.range`."""
    section, _, name = key.partition(".")
    kind = Scenario.model_fields[section].annotation if section in Scenario.model_fields else None
    field = getattr(kind, "model_fields", {}).get(name)
    return field.description if field else None


def _methods(page: Page, sweep: Sweep, table: pd.DataFrame) -> list[str]:
    """Those that the settings choose, and those that the names of measures mention."""
    chosen = [getattr(study, key, None) for study in sweep.studies for key in ("method", "policy", "baseline")]
    measures = "\n".join(table["measure"].dropna().unique()) + "\n"
    named = [name for name in METHODS[page.topic or "data"] if re.search(f" {re.escape(name)}('s)?\n", measures)]
    return [*filter(None, chosen), *named]


def add_sweep(page: Page, table: pd.DataFrame, methods: Sequence[str] = ()) -> None:
    """The findings, plots and tables of what `Sweep.run` gave, and what these `methods` are."""
    keys = list(table.columns[: table.columns.get_loc("seed")])
    varied, failed = [key for key in keys if table[key].nunique() > 1], table[table["error"].notna()]
    means = mean_with_interval(table.dropna(subset="measure"), [*keys, "measure"])
    runs, seeds = len(table[[*keys, "seed"]].drop_duplicates()), table["seed"].nunique()
    page.findings.append(f"{counted(runs, 'run')}: {counted(runs // seeds, 'setting')} by {counted(seeds, 'seed')}.")
    if len(failed):
        page.findings.append(f"{len(failed):,} of them failed; the first because {failed['error'].iloc[0]}.")
    page.findings += _extremes(means.dropna(subset="mean"), varied)

    caption = over_seeds(means)
    changing = means.groupby("measure", sort=False)["mean"].nunique().sort_values(key=lambda n: n < 2, kind="stable")
    for number, along in enumerate([key for key in varied if table[key].dtype.kind in "if"] or varied[:1], 1):
        _add_figure(page, f"sweep_{number}", table, list(changing.index[:_PANELS]), along, varied, caption)
        page.lead = page.lead or len(page.blocks)
    if page.topic:
        page.warnings += self_scored_warnings(changing.index)
        page.define(methods, changing.index, ["95% interval"] * int(means["low"].notna().any()))
    write_csv(table, page.folder / "results.csv")
    page.links("The tidy table, with a row for each setting, seed and measure:", {"results.csv": "results.csv"})
    if len(means) > _CELLS:
        write_csv(means, page.folder / "means.csv")
        page.links(caption, {"means.csv": "means.csv"})
    elif keys and len(means):
        shown = means.assign(
            **{key: means[key].map(setting_text) for key in keys}
        )  # a setting such as 0.005 is not to be rounded
        page.scores("means", caption, shown, keys, "measure")
    else:
        page.scores("means", caption, means.assign(setting="mean"), ["measure"], "setting")
    if len(failed):
        first = failed[[*keys, "seed", "error"]].head(_ROWS).astype(str)
        page.table("failed", f"The runs that failed, up to {_ROWS}. The means leave them out.", first)


def _extremes(means: pd.DataFrame, varied: list[str]) -> list[str]:
    """Where the first few measures that vary are least and greatest."""
    groups = means.groupby("measure", sort=False)["mean"]
    changing = groups.nunique().loc[lambda values: values > 1].index[:_FINDINGS]

    def at(row: int) -> str:
        value, where = means["mean"][row], ", ".join(f"{key} = {setting_text(means[key][row])}" for key in varied)
        return f"{value:{',.0f' if abs(value) >= 100 else '.3g'}} ({where})"

    least, greatest = groups.idxmin(), groups.idxmax()
    return [f"{name}: from {at(least[name])} to {at(greatest[name])}." for name in changing]


def _add_figure(
    page: Page, name: str, table: pd.DataFrame, measures: list[str], along: str, varied: list[str], intervals: str
) -> None:
    lines, averaged = list[str](), list[str]()
    for key in sorted(set(varied) - {along}, key=lambda key: (table[key].dtype.kind in "if", varied.index(key))):
        (lines if table[[*lines, key]].nunique().prod() <= _LINES else averaged).append(key)
    caption = f"Each measure against {along}. {intervals}"
    caption += f" Averaged over {', '.join(averaged)}." * bool(averaged)
    caption += f" The table has more measures than these {_PANELS}." * (table["measure"].nunique() > len(measures))
    rows = math.ceil(len(measures) / _COLUMNS)
    with page.figure(name, caption, 2.3 * rows + 0.4) as figure:
        for place, measure in enumerate(measures, 1):
            plot_sweep(figure.add_subplot(rows, min(_COLUMNS, len(measures)), place), table, measure, along, lines)
        if lines:
            figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=_COLUMNS)
