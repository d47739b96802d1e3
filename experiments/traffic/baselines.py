"""The traffic model and its rivals, each as a mean rate for every place and a rhythm for every zone."""

from typing import NamedTuple

import numpy as np

from passerby.core.arrays import Floats, Ints
from passerby.dynamics.traffic.clock import DAY_SLOTS, HOUR_SLOTS, WEEK_SLOTS
from passerby.dynamics.traffic.model import TrafficModel

MODEL, NO_TIME, SHUFFLED = "traffic model", "no time", "shuffled"
_FREMEN_HARMONICS = 168  # periods of a week, half a week, and so on down to an hour (Krajnik et al. 2017)
_FREMEN_ORDERS = 6  # it keeps fewer components than this: as many as fit its training data best
_FLOOR = 0.05  # of the mean; a baseline never predicts less, or one surprise would decide its score


class TrafficMethod(NamedTuple):
    """The expected rate is that of the place times the level of its zone."""

    rates: Floats  # [place]
    level: Floats  # [slot of the week, zone]


def predictors(model: TrafficModel, seed: int) -> dict[str, TrafficMethod]:
    """The model, the baselines and the shuffled control. All but raw counts have the model's exposure and smoothing."""
    site, observations, control = model.site, model.observations_, model.shuffled(seed)
    steady = model.estimates(site, observations, rounds=0)[0].mean.sum(axis=1)
    slots, seen = observations.slots, observations.seen_by_group(site.zones)
    expected = observations.expected(steady, site.zones)
    raw_rates, raw_rhythm = model.estimates(site, observations.without_exposure())
    raw = raw_rates.mean.sum(axis=1)
    raw *= seen.sum() / (observations.expected(raw, site.zones) * raw_rhythm.level[slots % WEEK_SLOTS]).sum()
    return {
        MODEL: TrafficMethod(model.rates_.mean.sum(axis=1), model.rhythm_.level),
        NO_TIME: TrafficMethod(steady, np.ones_like(model.rhythm_.level)),
        "hourly means": TrafficMethod(steady, hourly_means(slots, seen, expected)),
        "FreMEn": TrafficMethod(steady, fremen(slots, seen, expected)),
        "raw counts": TrafficMethod(raw, raw_rhythm.level),
        SHUFFLED: TrafficMethod(control.rates_.mean.sum(axis=1), control.rhythm_.level),
    }


def hourly_means(slots: Ints, seen: Floats, expected: Floats) -> Floats:
    """Each zone's level in each hour of the day, which is 1 in an hour that was never watched."""
    sums = np.zeros((24, 2, seen.shape[1]))
    np.add.at(sums, slots % DAY_SLOTS // HOUR_SLOTS, np.stack([seen, expected], axis=1))
    level = np.divide(sums[:, 0], sums[:, 1], out=np.ones_like(sums[:, 0]), where=sums[:, 1] > 0)
    return np.tile(level.clip(_FLOOR).repeat(HOUR_SLOTS, axis=0), (7, 1))


def fremen(slots: Ints, seen: Floats, expected: Floats) -> Floats:
    """Each zone's mean level plus its strongest periodic components, from a Fourier transform at uneven times."""
    week, levels = slots % WEEK_SLOTS, np.ones((WEEK_SLOTS, seen.shape[1]))
    waves = np.exp(2j * np.pi * np.outer(np.arange(WEEK_SLOTS), np.arange(1, _FREMEN_HARMONICS + 1)) / WEEK_SLOTS)
    for zone in np.flatnonzero(seen.any(axis=0)):
        own, weights = (np.bincount(week, values[:, zone], WEEK_SLOTS) for values in (seen, expected))
        mean = own.sum() / weights.sum()
        spectrum = (own - mean * weights) @ waves.conj() / weights.sum()
        strongest = np.argsort(-np.abs(spectrum))[: _FREMEN_ORDERS - 1]
        components = np.column_stack([np.full(WEEK_SLOTS, mean), 2 * (waves[:, strongest] * spectrum[strongest]).real])
        fits = components.cumsum(axis=1).clip(_FLOOR)
        levels[:, zone] = fits[:, (weights @ fits**2 - 2 * own @ fits).argmin()]
    return levels
