"""Draw the tutorial's pictures from the outputs of its commands: python docs/draw_pictures.py FOLDER

FOLDER is the folder in which the tutorial was followed.
"""

import io
import sys
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from PIL import Image

from passerby.qsr import BehaviourModel
from passerby.report import plot_behaviour, plot_trade_off, plot_true_and_seen
from passerby.report.policy_figures import METRIC_NAMES
from passerby.report.style import ROBOT, SEEN
from passerby.tracks import Encounters, Tracks, as_paths, load

PICTURES = Path(__file__).with_name("pictures")
COLOURS = 128  # a palette makes the files about a third of the size


def seen(figure: Figure, folder: Path) -> None:
    """The true paths and the tracks of the first half hour."""
    plot_true_and_seen(figure.subplots(), load(folder / "office"), seconds=1800)


def behaviours(figure: Figure, folder: Path) -> None:
    """The four most common behaviours."""
    model, tracks = BehaviourModel.load(folder / "office.model"), as_paths(load(folder / "office"), Tracks)
    for ax, behaviour in zip(figure.subplots(2, 2).flat, (-model.sizes_).argsort(), strict=False):
        plot_behaviour(ax, model, tracks[tracks.displacement() >= 1], behaviour)


def encounters(figure: Figure, folder: Path) -> None:
    """The first encounter of each predicted kind."""
    paths, classes = as_paths(load(folder / "unseen"), Encounters), pd.read_csv(folder / "classes.csv")
    examples = classes.drop_duplicates("predicted")
    for ax, row in zip(figure.subplots(2, 3).flat, examples.itertuples(), strict=True):
        xy = paths[row.Index].xy
        for name, path, colour in (("person", xy[:, :2], SEEN), ("robot", xy[:, 2:], ROBOT)):
            ax.plot(*path.T, "o-", markevery=[0], color=colour, label=name)
        ax.set_title(f"{row.predicted} ({row.confidence:.2f})", size=10)
        ax.set_aspect("equal", adjustable="datalim")
    figure.supxlabel("metres", size=10)
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=2, frameon=False)


def policies(figure: Figure, folder: Path) -> None:
    """Intrusions against time."""
    summary = pd.read_csv(folder / "comparison/policies.csv")
    keys = {label: key for key, label in METRIC_NAMES.items()}
    plot_trade_off(figure.subplots(), summary.assign(metric=summary["metric"].map(keys)))


if __name__ == "__main__":
    PICTURES.mkdir(exist_ok=True)
    for draw, inches in ((seen, (8, 4.6)), (behaviours, (8, 5)), (encounters, (8, 4.4)), (policies, (6, 3))):
        figure, png = Figure(figsize=inches, layout="constrained"), io.BytesIO()
        draw(figure, Path(sys.argv[1]))
        figure.savefig(png, dpi=110)
        picture = Image.open(png).convert("RGB").quantize(COLOURS, Image.Quantize.MAXCOVERAGE)
        picture.save(PICTURES / f"{draw.__name__}.png", optimize=True)
