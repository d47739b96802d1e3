"""The report of `policies loop`."""

import pandas as pd

from passerby.experiments.glossary.measures import measure
from passerby.experiments.policies.learning_loop import CURIOUS
from passerby.report.numbers import counted, interval_text
from passerby.report.page import Page
from passerby.report.policies import DRAWN, main_metric, named
from passerby.report.policy_figures import plot_experience
from passerby.report.policy_words import INTERVALS, WORDS, task_text


def add_long_loop(page: Page, task: str, table: pd.DataFrame) -> None:
    """What `long_loop` found."""
    main, curious, page.topic = main_metric(task), table["policy"].isin(CURIOUS.values()), "policies"
    page.about.append(
        f"{task_text(task)} The people are simulated. The robot patrols for {counted(table['days'].max(), 'day')}, and "
        "learns each night from what it saw. Each morning it gets the same attempts, or episodes, so that any change "
        "comes from what it has learned."
    )
    page.findings += _findings(table, main)
    caption = (
        "Means per episode, with their intervals as bands. A dashed line is a policy that learns nothing. "
        + INTERVALS[table.attrs["sampling_unit"]]
    )
    with page.figure("experience", caption, 3.2) as figure:
        for ax, metric in zip(figure.subplots(1, 2), (main, "time"), strict=True):
            plot_experience(ax, table[~curious], metric)
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    page.lead = len(page.blocks)
    page.define(measures=[*DRAWN, "time"], words=WORDS)
    if curious.any():
        page.section(
            "Approaching only unusual walkers", "A track is novel if it is unlike those that the robot has seen."
        )
        caption = "The share of walkers reached by a robot that approaches only novel tracks."
        with page.figure("curiosity", caption, 3.2, 7.5) as figure:
            plot_experience(ax := figure.subplots(), table[curious], "success")
            ax.set_ylabel("success")
            ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    page.section("Day by day", "Each measure is taken in one episode, and then averaged over the episodes.")
    shown = named(table[table["metric"].isin([*DRAWN, "time"])])
    shown = shown.assign(days=shown["days"].astype("str").fillna("any"))
    page.scores("experience", "Means per episode.", shown, ["policy", "days"], "metric")


def _findings(table: pd.DataFrame, main: str) -> list[str]:
    last, curious = table["days"].max(), table["policy"].isin(CURIOUS.values())

    def value(policy: str, day: int = 0, metric: str = main) -> str:
        rows = table[(table["policy"] == policy) & (table["metric"] == metric) & (table["days"].fillna(0) == day)]
        return interval_text(*rows[["mean", "low", "high"]].iloc[0], decimals=measure(metric).decimals)

    def harm(policy: str) -> str:
        collisions, delay = (value(policy, last, metric) for metric in ("collisions", "delay"))
        return f"{collisions} collisions an episode, and delays people by {delay} s"

    after = " and ".join(f"{value('learned', day)} after {counted(day, 'day')}" for day in sorted({1, last}))
    found = [
        f"For learned, {measure(main).label} goes from {value('learned')} with no experience, to {after}. "
        f"For reactive it is {value('reactive')}, and for oracle {value('oracle')}. "
        f"On the last day, learned has {harm('learned')}."
    ]
    for row in table[(table["metric"] == main) & (table["days"] == last) & ~curious].itertuples():
        change = interval_text(row.change, row.change_low, row.change_high, sign="+")
        found.append(
            f"From day 0 to day {last}, on the same episodes, the change in {main} for {row.policy} is {change}."
        )
    if curious.any():
        found.append(
            f"Approaching only novel tracks, after {counted(last, 'day')} it reaches "
            f"{value(CURIOUS['anomalous'], last)} of the anomalous walkers, and {value(CURIOUS['ordinary'], last)} of "
            f"the ordinary ones. Towards the anomalous ones, it has {harm(CURIOUS['anomalous'])}."
        )
    return found
