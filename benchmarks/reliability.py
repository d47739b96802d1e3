"""How often the destination's probability is right, on seeds that chose no setting: `reliability.py [DATA]`."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from passerby.experiments.behaviours.studies import cut_and_split, split_in_time
from passerby.experiments.behaviours.truth import KnownTracks
from passerby.qsr import BehaviourModel
from passerby.sim import simulate
from passerby.tracks import load


def splits() -> Iterator[tuple[str, KnownTracks, KnownTracks]]:
    """Training and test tracks, for three seeds of `office` and five of Edinburgh's fragments."""
    for seed in (5, 6, 7):
        yield "office", *split_in_time(KnownTracks.of(simulate("office", days=5, seed=seed)))
    for folder in (Path(data) / "edinburgh" for data in sys.argv[1:]):
        whole = load(folder, landmarks=folder / "landmarks.csv")
        yield from (("edinburgh", *cut_and_split(whole, seed, None)) for seed in range(5))


def answers() -> Iterator[pd.DataFrame]:
    """What each preset says of each test track whose destination is known."""
    for data, train, later in splits():
        test = later[later.truth["destination"].notna().to_numpy()]
        for preset in ("default", "paper"):
            model, truth = BehaviourModel(preset=preset).fit(train.dataset()), test.truth["destination"]
            table, chances = model.classify(test.tracks), model.destinations(test.tracks)
            given = chances.to_numpy()[np.arange(len(test)), chances.columns.get_indexer(truth)]
            said = {"says": table["probability"], "right": table["destination"] == truth}
            yield pd.DataFrame({"data": data, "preset": preset, **said, "log loss": -np.log(given + 1e-12)})


if __name__ == "__main__":
    found = pd.concat(answers(), ignore_index=True).dropna()
    by_band = (found["says"] - found["right"]).groupby([found["data"], found["preset"], found["says"] // 0.1])
    groups = found.groupby(["data", "preset"])
    error = by_band.sum().abs().groupby(["data", "preset"]).sum() / groups.size()
    print(groups.mean().assign(ECE=error, tracks=groups.size()).round(3))
