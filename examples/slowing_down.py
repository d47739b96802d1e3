"""A predictor in 20 lines: people keep their direction and slow down, and each sample turns a little.

passerby forecasts evaluate DATA --predictor examples/slowing_down.py:SlowingDown --out mine
"""

import numpy as np


class SlowingDown:
    def fit(self, data):
        t = data.tracks.groupby("track")["t"]  # the longer that walks last here, the later people slow down
        self.seconds = max((t.max() - t.min()).mean(), 5.0) if len(data.tracks) else 20.0

    def paths(self, tracks, times, samples):
        at, last, earlier = tracks.xy @ [1, 1j], tracks.last, np.maximum(tracks.last - 2, tracks.first)
        velocity = (at[last] - at[earlier]) / (tracks.t[last] - tracks.t[earlier]).clip(0.1)
        turns = np.exp(1j * np.append(0, np.linspace(-0.6, 0.6, samples)))  # path 0 is the best one
        way = self.seconds * (1 - np.exp(-times / self.seconds))
        paths = at[last, None, None] + velocity[:, None, None] * turns[:, None] * way
        return np.stack([paths.real, paths.imag], axis=-1)  # [track, path, time, xy]
