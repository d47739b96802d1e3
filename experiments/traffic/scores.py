"""Score predicted traffic on held-out observations, for each day or other unit of time."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import special

from passerby.core.arrays import Floats, Ints
from passerby.dynamics.traffic.clock import WEEK_SLOTS
from passerby.dynamics.traffic.observations import Observations
from passerby.dynamics.traffic.places import Places
from passerby.dynamics.traffic.rhythm import dispersion
from passerby.experiments.traffic.baselines import NO_TIME, TrafficMethod
from passerby.tracks.counts import MINUTE

SHARES = np.arange(1, 21) / 20  # of the moments that a robot uses
_PATCH = 2.0  # m; the side of the squares in which tracks are scored
_CERTAINTY = 0.99  # no probability of presence is taken to be nearer to 0 or 1


def patches(site: Places) -> Ints:
    """For each place, the group in which it is scored."""
    return site.squares(_PATCH)


def predicted(predictor: TrafficMethod, site: Places, observations: Observations) -> Floats:
    """[slot, patch]: what should be seen, given what was watched."""
    groups = patches(site)
    zone = site.zones[np.unique(groups, return_index=True)[1]]
    return observations.expected(predictor.rates, groups) * predictor.level[observations.slots % WEEK_SLOTS][:, zone]


def log_likelihoods(
    methods: Mapping[str, TrafficMethod], site: Places, train: Observations, test: Observations, units: Ints
) -> pd.DataFrame:
    """`method,unit,value`: the log-likelihood for each watched hour of a region, or each hour of tracks.

    Presence is Bernoulli by the minute. Anything else is Poisson by slot and patch, which the true mean maximises even
    though people come in lumps. It is counted in lumps of one size for all methods, taken from the training data.
    """
    groups = patches(site)
    seen, watched = test.seen_by_group(groups), test.expected(np.ones(len(site)), groups)
    hours = np.bincount(units, watched.sum(axis=1) if site.grid is None else test.seconds()) / 3600
    lump = dispersion(train.seen_by_group(groups), predicted(methods[NO_TIME], site, train))
    row, tables = np.nonzero(watched)[0], []
    for name, method in methods.items():
        mean, found, seconds = (table[watched > 0] for table in (predicted(method, site, test), seen, watched))
        if site.kind == "present":
            chance = (mean / seconds).clip(1 - _CERTAINTY, _CERTAINTY)
            scores = (found * np.log(chance) + (seconds - found) * np.log1p(-chance)) / MINUTE
        else:
            scores = special.xlogy(found / lump, mean / lump) - mean / lump - special.gammaln(found / lump + 1)
        totals = np.bincount(units[row], scores, len(hours))
        pooled = totals.sum() / hours.sum()
        values = pooled + (totals - pooled * hours) / hours.mean()  # so that a unit counts by its hours
        tables.append(pd.DataFrame({"method": name, "unit": np.arange(len(hours)), "value": values}))
    return pd.concat(tables, ignore_index=True)


def encounter_curves(
    methods: Mapping[str, TrafficMethod], site: Places, test: Observations, units: Ints, seed: int
) -> pd.DataFrame:
    """`method,unit,share,value`: Vintr et al.'s (2020) curve, for a robot that uses the slots that seem quietest.

    The value is the traffic in those slots over that of the whole unit, both relative to what was watched.
    """
    seen, usual = test.seen_by_group(site.zones).sum(axis=1), predicted(methods[NO_TIME], site, test).sum(axis=1)
    ties, rows = np.random.default_rng(seed).random(len(units)), list[tuple[str, int, float, float]]()
    weights = test.expected(methods[NO_TIME].rates, site.zones)
    for name, method in methods.items():
        level = (weights * method.level[test.slots % WEEK_SLOTS]).sum(axis=1) / weights.sum(axis=1)
        order = np.lexsort([ties, level.round(9)])
        for unit in np.flatnonzero(np.bincount(units, seen)):
            slots = order[units[order] == unit]
            met = (seen[slots].cumsum() / usual[slots].cumsum())[np.ceil(SHARES * len(slots)).astype(int) - 1]
            rows += [(name, int(unit), share, value) for share, value in zip(SHARES, met / met[-1], strict=True)]
    return pd.DataFrame(rows, columns=["method", "unit", "share", "value"])
