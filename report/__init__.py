"""Figures, which each draw on a matplotlib axis; the pages made of them; and the replay."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from passerby.report.behaviour_figures import plot_behaviour, plot_target_area
    from passerby.report.encounter_figures import plot_grid, plot_habits, plot_states
    from passerby.report.graphs import plot_hmm, plot_neighbourhood, plot_qstag
    from passerby.report.maps import plot_scenario, plot_tracks, plot_true_and_seen, plot_world
    from passerby.report.page import Page, report_page
    from passerby.report.policy_figures import plot_differences, plot_experience, plot_trade_off
    from passerby.report.replay import write_replay
    from passerby.report.score_figures import plot_curves, plot_hit_rates, plot_scores
    from passerby.report.sweep_figures import plot_sweep

# Each loads when it is first named, so that a map needs no scikit-learn.
_LAZY = {
    "behaviour_figures": ["plot_behaviour", "plot_target_area"],
    "encounter_figures": ["plot_grid", "plot_habits", "plot_states"],
    "graphs": ["plot_hmm", "plot_neighbourhood", "plot_qstag"],
    "maps": ["plot_scenario", "plot_tracks", "plot_true_and_seen", "plot_world"],
    "page": ["Page", "report_page"],
    "policy_figures": ["plot_differences", "plot_experience", "plot_trade_off"],
    "replay": ["write_replay"],
    "score_figures": ["plot_curves", "plot_hit_rates", "plot_scores"],
    "sweep_figures": ["plot_sweep"],
}

__all__ = [
    "Page",
    "plot_behaviour",
    "plot_curves",
    "plot_differences",
    "plot_experience",
    "plot_grid",
    "plot_habits",
    "plot_hit_rates",
    "plot_hmm",
    "plot_neighbourhood",
    "plot_qstag",
    "plot_scenario",
    "plot_scores",
    "plot_states",
    "plot_sweep",
    "plot_target_area",
    "plot_tracks",
    "plot_trade_off",
    "plot_true_and_seen",
    "plot_world",
    "report_page",
    "write_replay",
]


def __getattr__(name: str) -> Any:
    for module, names in _LAZY.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
