"""Time the encoder, the behaviour model, the HMMs beside stock hmmlearn, and the live updates.

OMP_NUM_THREADS=1 python benchmarks/learning.py
"""

import logging
import resource
import statistics
import time

import numpy as np
import pandas as pd
from hmmlearn.hmm import CategoricalHMM

from passerby.experiments.encounters.labelled import PAPER_CLASSES, Labelled
from passerby.experiments.encounters.paper_protocol import paper_grid
from passerby.qsr import (
    PAPER_ENCODING,
    ROUTE_ENCODING,
    BehaviourModel,
    CodeBook,
    Encoder,
    Encoding,
    EncounterClassifier,
    Smoothing,
    hmm,
)
from passerby.qsr.encounters.sequences import state_sequences
from passerby.sim import simulate
from passerby.tracks import Tracks, as_paths


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def noisy_walks(count, poses=60):
    """Straight walks at 25 Hz through a room of 10 by 10 m, with 2 cm of noise."""
    rng = np.random.default_rng(0)
    steps = np.arange(poses) * 0.05 * np.exp(1j * rng.uniform(0, 7, (count, 1)))
    xy = (
        rng.uniform(0, 10, (count, 1, 2))
        + np.stack([steps.real, steps.imag], 2)
        + rng.normal(0, 0.02, (count, poses, 2))
    )
    return Tracks(
        np.arange(count), np.arange(count + 1) * poses, np.tile(np.arange(poses) * 0.04, count), xy.reshape(-1, 2)
    )


def time_encoder():
    landmarks = pd.DataFrame({"name": list("abcde"), "x": [1, 9, 5, 2, 8], "y": [1, 2, 5, 8, 9]})

    def histograms(encoder, tracks):
        bags = encoder.graphlets(tracks)
        return CodeBook().grown(bags).histograms(bags)

    for name, encoding in {"routes": ROUTE_ENCODING, "counts": Encoding(), "paper": PAPER_ENCODING}.items():
        for count in (20_000, 200_000):
            job = histograms, Encoder(landmarks, encoding), noisy_walks(count)
            took = statistics.median(seconds(*job) for _ in range(3))
            print(f"encoder, {name}, {count:,} tracks: {count / took:,.0f} a second")


def time_behaviours():
    office = simulate("office", days=5, seed=1)
    seen = as_paths(office, Tracks)
    moving = seen[seen.moves()]
    for count in (4_200, 42_000):
        tracks = moving[np.arange(count) % len(moving)]
        tracks.xy[:] += np.random.default_rng(0).normal(0, 0.05, (count, 2)).repeat(tracks.lengths, axis=0)
        model = BehaviourModel(office.world.landmarks, min_displacement=0.5)
        took = seconds(lambda: model.fit(tracks).live())  # noqa: B023
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        print(f"fitting {count:,} moving tracks: {took:.1f} s, with the process at {peak:,.0f} MB")
    live, times = model.live(), []
    for track in seen[:3000]:
        chunks = [(track.t[i : i + 10], track.xy[i : i + 10]) for i in range(0, len(track.t), 10)]
        own = [seconds(live.update, 0, *chunk) for chunk in chunks]
        times += own if track.moves()[0] else []  # those who stand cost nothing, and would flatter it
        live.end(0)
    print(f"live behaviour update: 99th percentile {np.quantile(times, 0.99) * 1e3:.2f} ms")


def time_landmarks():
    """`classify` with the office's landmarks, and with 100 times as many that are scattered over its floor."""
    office = simulate("office", days=5, seed=1)
    own = office.world.landmarks
    x, y = np.random.default_rng(0).uniform(own[["x", "y"]].min(), own[["x", "y"]].max(), (99 * len(own), 2)).T
    many = pd.concat([own, pd.DataFrame({"name": [f"spot_{i}" for i in range(len(x))], "x": x, "y": y})])
    models = [BehaviourModel(landmarks).fit(office) for landmarks in (own, many)]
    for call in ("first", "second", "third"):
        few, more = (seconds(model.classify, office) for model in models)
        print(f"{call} classify: {few:.2f} s, and {more / few:.1f} times that with 100 times the landmarks")


def time_encounters():
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    data = Labelled.of(simulate("corridor", encounters=207, seed=1), PAPER_CLASSES, strict=False)
    framed = [hmm.frame(states)[:, None] for states in state_sequences(data.encounters, Smoothing())]
    X, lengths, ratios = np.concatenate(framed), list(map(len, framed)), []
    for _ in range(9):
        ours, stock = hmm.initial_hmm(), CategoricalHMM(**hmm.initial_hmm().get_params())
        stock.startprob_, stock.transmat_, stock.emissionprob_ = ours.startprob_, ours.transmat_, ours.emissionprob_
        ratios.append(
            [
                seconds(getattr(stock, job), X, lengths) / seconds(getattr(ours, job), X, lengths)
                for job in ("fit", "score")
            ]
        )
    print(
        "HMMs against stock hmmlearn: training {:.1f} times as fast, scoring {:.1f}".format(*np.median(ratios, axis=0))
    )
    print(f"the paper's grid on {len(data)} encounters: {seconds(paper_grid, data):.1f} s")
    for preset in ("default", "paper"):
        model, times = EncounterClassifier(preset=preset).fit(data.encounters, data.labels), []
        for one in data.encounters[:40]:
            live = model.live()
            times += [seconds(live.update, t, xy[:2], xy[2:]) for t, xy in zip(one.t, one.xy, strict=True)]
        print(f"live encounter update, {preset}: 99th percentile {np.quantile(times, 0.99) * 1e3:.2f} ms")


if __name__ == "__main__":
    time_behaviours()  # first, while the process's peak memory is its own
    time_landmarks()
    time_encoder()
    time_encounters()
