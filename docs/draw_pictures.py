"""Make the manual's pictures from the outputs of its commands: python docs/draw_pictures.py FOLDER

If FOLDER was written by `passerby demo`, its animation becomes that of the README. Otherwise FOLDER is the folder in
which the tutorial was followed, and the tutorial's pictures are drawn.
"""

import io
import shutil
import sys
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from PIL import Image

from passerby.experiments.glossary.measures import measure
from passerby.qsr import BehaviourModel
from passerby.report import plot_behaviour, plot_trade_off, plot_true_and_seen
from passerby.report.demo import ANIMATION
from passerby.report.encounter_figures import plot_encounter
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
        plot_encounter(ax, paths[row.Index])
        ax.set_title(f"{row.predicted} ({row.confidence:.2f})", size=10)
    figure.supxlabel("metres", size=10)
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=2, frameon=False)


def policies(figure: Figure, folder: Path) -> None:
    """Intrusions against time."""
    summary = pd.read_csv(folder / "comparison/policies.csv")
    plot_trade_off(figure.subplots(), summary.assign(metric=[measure(label).name for label in summary["metric"]]))


def draw_tutorial(folder: Path) -> None:
    """Write each of the pictures above."""
    for draw, inches in ((seen, (8, 4.6)), (behaviours, (8, 5)), (encounters, (8, 4.4)), (policies, (6, 3))):
        figure, png = Figure(figsize=inches, layout="constrained"), io.BytesIO()
        draw(figure, folder)
        figure.savefig(png, dpi=110)
        picture = Image.open(png).convert("RGB").quantize(COLOURS, Image.Quantize.MAXCOVERAGE)
        picture.save(PICTURES / f"{draw.__name__}.png", optimize=True)


if __name__ == "__main__":
    if (animation := Path(sys.argv[1]) / f"{ANIMATION}.gif").exists():
        shutil.copy(animation, PICTURES)
    else:
        draw_tutorial(Path(sys.argv[1]))
