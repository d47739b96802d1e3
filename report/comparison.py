"""The report of `compare`."""

from collections.abc import Mapping

import pandas as pd

from passerby.experiments.comparison import MEASURES, STATES, Habits
from passerby.experiments.glossary.measures import measure
from passerby.report.encounter_figures import plot_habits, plot_states
from passerby.report.numbers import listed
from passerby.report.page import Page

_GAPS = {
    MEASURES["speed"]: "walking speed",
    MEASURES["passing"]: "passing distance",
    MEASURES["avoidance"]: "where avoidance starts",
    STATES: "QTC states",
}


def add_comparison(page: Page, habits: Mapping[str, Habits], gaps: pd.DataFrame) -> None:
    """What `compare` found."""
    page.topic = "data"
    page.about.insert(
        0,
        "This page shows how differently the people of each dataset walk, when they pass a robot or each other. It "
        f"measures {listed(f'{len(one.measures):,} encounters in {name}' for name, one in habits.items())}.",
    )
    for pair, rows in gaps.groupby("pair", sort=False):
        worded = (f"{gap:.2f} {measure(name).unit} in {_GAPS[name]}" for name, gap in rows[["measure", "mean"]].values)
        page.findings.append(f"{pair} differ by {listed(worded)}.")
    if len(habits) == 2:
        page.findings.append("To see how far two real datasets are apart, add another with --yardstick.")
    caption = "The share of encounters up to each value. The nearer two curves are, the more alike the datasets are."
    with page.figure("habits", caption, 3.2) as figure:
        for ax, name in zip(figure.subplots(1, 3, sharey=True), MEASURES, strict=True):
            plot_habits(ax, habits, name)
            ax.label_outer()
        figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    page.lead = len(page.blocks)
    page.define(measures=_GAPS, words=["encounter", "QTC", "QTC state", "95% interval"])
    page.section(
        "Gaps", "A smaller gap means more alike. Resampling adds a little to any gap, so no interval reaches 0."
    )
    page.scores("gaps", "The gap in each measure, with its 95% bootstrap interval.", gaps, ["measure"], "pair")
    page.section("Habits", "How the people of each dataset walk and pass.")
    with page.figure(
        "states", "The share of time that each dataset spends in the commonest QTC states.", 3.2
    ) as figure:
        plot_states(figure.subplots(), habits)
    medians = [
        {"dataset": name, "encounters": len(one.measures), **one.measures.median()} for name, one in habits.items()
    ]
    page.table("medians", "Medians over the encounters.", pd.DataFrame(medians).rename(columns=MEASURES))
