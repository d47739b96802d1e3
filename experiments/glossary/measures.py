"""The table of measures: each one's name, unit, better direction, meaning and possible values."""

import re
from functools import cache
from math import inf
from typing import Literal, NamedTuple

Limits = tuple[float, float]
ANY: Limits = (-inf, inf)
NOT_NEGATIVE: Limits = (0.0, inf)
SHARE: Limits = (0.0, 1.0)
_AGREEMENT: Limits = (-1.0, 1.0)


class Measure(NamedTuple):
    """What a measure is.

    Attributes:
        name: What reports call it.
        unit: Empty for a count, a share or a ratio.
        better: Which way is better, or None if neither is.
        meaning: For a reader who has not seen the manual.
        limits: The least and the greatest possible value. No interval goes beyond them.
        key: Its name in tables of results, if that is another.
        decimals: How many are shown of a small value. With 0 it is a count, which is shown whole if it is whole.
        self_scored: Whether it compares a model with itself, and not with the truth.
    """

    name: str
    unit: str
    better: Literal["higher", "lower"] | None
    meaning: str
    limits: Limits = NOT_NEGATIVE
    key: str = ""
    decimals: int = 2
    self_scored: bool = False

    @property
    def label(self) -> str:
        """The name with the unit."""
        return f"{self.name} ({self.unit})" if self.unit else self.name

    @property
    def direction(self) -> str:
        """The words "higher is better" or "lower is better", or nothing."""
        return f"{self.better} is better" if self.better else ""

    @property
    def note(self) -> str:
        """Sentences that say how to read it: which way is better, and whether it compares a model with itself."""
        warning = "It compares a model with itself, and not with the truth." * self.self_scored
        return f"{self.direction.capitalize()}{'.' * bool(self.better)} {warning}".strip()


def _share(name: str, meaning: str) -> Measure:
    return Measure(name, "", "higher", meaning, SHARE)


def _self_scored(name: str, meaning: str) -> Measure:
    return _share(name, meaning)._replace(self_scored=True)


def _count(name: str, meaning: str, better: Literal["lower"] | None = None) -> Measure:
    return Measure(name, "", better, meaning, decimals=0)


_BEHAVIOURS = (
    _count("k", "The number of clusters, or behaviours, that a method found."),
    Measure(
        "largest cluster's share", "", None, "The share of the test tracks that are in the largest cluster.", SHARE
    ),
    Measure(
        "agreement with true routes",
        "",
        "higher",
        "How well the clusters match the pairs of places that people really walked between. It is the adjusted mutual "
        "information (AMI): 0 by chance, and 1 for a perfect match.",
        _AGREEMENT,
    ),
    Measure(
        "agreement with true kinds of route",
        "",
        "higher",
        "How well the clusters match the types of place that people really walked between, such as from a desk to a "
        "printer. It is 0 by chance, and 1 for a perfect match.",
        _AGREEMENT,
    ),
    Measure(
        "agreement between two seeds",
        "",
        "higher",
        "How alike the clusters of two runs with different random numbers are. It is the adjusted Rand index: 0 by "
        "chance, and 1 if they are the same.",
        _AGREEMENT,
        self_scored=True,
    ),
    _share("destination accuracy", "The share of tracks for which the landmark that the person went to is named."),
    _share("destination type accuracy", "The share of tracks for which the type of the true destination is named."),
    _share("region accuracy", "The share of tracks for which the region that holds the true destination is named."),
    Measure(
        "destination log loss",
        "nats",
        "lower",
        "The mean of minus the logarithm of the probability that was given to the true destination. It is 0 for a "
        "method that is always sure and right.",
    ),
    Measure("region log loss", "nats", "lower", "The log loss of the region that holds the true destination."),
    _share("hit rate", "The share of people who are inside the target area a few seconds after their track ends."),
    Measure(
        "m² that hold half the people",
        "",
        "lower",
        "The size that the target area needs, to hold half of the people a few seconds after their track ends.",
    ),
    _share(
        "novelty AUROC",
        "The probability that an anomalous track is rated as more unusual than an ordinary one. It is the area under "
        "the ROC curve, which is 0.5 by chance.",
    ),
    _self_scored(
        "precision",
        "Of the beginnings of tracks that are put in a cluster, the share whose whole track is put there too. It is "
        "averaged over the clusters.",
    ),
    _self_scored(
        "recall",
        "Of the whole tracks in a cluster, the share whose beginning is put there too. It is averaged over the "
        "clusters.",
    ),
    _self_scored(
        "F1",
        "How often the beginning of a track gets the same cluster as the whole track, from 0 to 1. It is the harmonic "
        "mean of precision and recall, averaged over the clusters.",
    ),
    _self_scored(
        "occupancy precision",
        "Each behaviour has a map of where its people go. Of the tracks that fit one map best, this is the share that "
        "belong to its behaviour.",
    ),
    _self_scored("occupancy recall", "Of the tracks of a behaviour, the share that fit its own map best."),
    _self_scored(
        "occupancy F1",
        "How often a track fits the map of its own behaviour better than the other behaviours' maps, from 0 to 1. It "
        "is the harmonic mean of occupancy precision and recall.",
    ),
    _self_scored("occupancy F1, best two", "The occupancy F1 if the second best map counts as right too."),
    Measure("occupancy F1, by chance", "", None, "The occupancy F1 of choosing a behaviour at random.", SHARE),
    Measure("occupancy F1, always the largest", "", None, "The occupancy F1 of always choosing the largest.", SHARE),
    Measure(
        "McNemar's Z",
        "",
        None,
        "A test of whether one of two methods is right more often on the same cases. Beyond ±1.96, the difference is "
        "unlikely to be chance.",
        ANY,
    ),
)
_ENCOUNTERS = (
    _share("recall of a class", "The share of the encounters of that class that are recognised."),
    _share(
        "balanced accuracy",
        "The share of encounters that are recognised, with each class counting equally. Guessing gives 1 divided by "
        "the number of classes.",
    ),
    _share("passing side", "The share of encounters in which the side that the person will pass on is foretold."),
    _share("next state", "The share of encounters in which the QTC state that follows the first half is foretold."),
    Measure("confidence", "", None, "The mean probability that a method gave to its own answers.", SHARE),
    _share("right", "The share of those answers that were right. It should be close to the confidence."),
    _share(
        "it is refused", 'The share of the encounters of a class that was never learned that get the answer "none".'
    ),
    Measure(
        "the others are refused",
        "",
        "lower",
        'The share of the encounters of the learned classes that wrongly get the answer "none".',
        SHARE,
    ),
    _count(
        "illegal transitions",
        "How often one QTC state follows another that continuous motion cannot lead to. Noise and coarse time steps "
        "cause them.",
        "lower",
    ),
)
_GAP = " Two datasets are compared by the Wasserstein distance: the smaller, the more alike."
_COMPARISONS = (
    Measure("walking speed", "m/s", None, "A person's median speed while they walk." + _GAP),
    Measure("passing distance", "m", None, "The least distance between the centres of two who pass each other." + _GAP),
    Measure("avoidance starts at", "m", None, "How far apart the two are when the person leaves their line." + _GAP),
    Measure(
        "QTC states",
        "bits",
        None,
        "How differently two datasets share their time among the QTC states. It is the Jensen-Shannon divergence: 0 "
        "if they are alike, and 1 if they have no state in common.",
        SHARE,
    ),
    Measure(
        "error in passing distance",
        "m",
        "lower",
        "By how much the simulated person's least distance to the robot differs from the recorded person's.",
        key="passing_distance_error",
        decimals=3,
    ),
    Measure(
        "wrong side",
        "",
        "lower",
        "The share of encounters in which the simulated person goes the other way round the robot.",
        SHARE,
        key="side_error",
        decimals=3,
    ),
    Measure(
        "error in path",
        "m",
        "lower",
        "The mean distance between the simulated and the recorded person at the same moment.",
        key="path_error",
        decimals=3,
    ),
)
_FORECASTS = (
    Measure("error", "m", "lower", "The distance between a forecast's best path and the person, at one time ahead."),
    Measure(
        "ADE",
        "m",
        "lower",
        "Average displacement error: the mean distance between a forecast's best path and where the person really was.",
    ),
    Measure("FDE", "m", "lower", "Final displacement error: that distance at the end of the forecast."),
    Measure("minADE", "m", "lower", "The ADE of the sampled path that turned out to be nearest.", key="min_ade"),
    Measure("minFDE", "m", "lower", "The FDE of the sampled path that turned out to end nearest.", key="min_fde"),
    Measure(
        "ADE, share of constant velocity's",
        "",
        "lower",
        "The ADE divided by that of constant-velocity, which therefore has 1.",
        key="ade_share",
    ),
    Measure(
        "minADE, share of constant velocity's ADE",
        "",
        "lower",
        "The minADE divided by the ADE of constant-velocity.",
        key="min_ade_share",
    ),
    Measure(
        "outcomes in the 90% region",
        "",
        None,
        "The share of true positions that lie in the disc around the best path that should hold 90% of them. Nearer "
        "to 0.9 is better.",
        SHARE,
        key="coverage",
    ),
    Measure(
        "radius of that region",
        "m",
        "lower",
        "The radius of the 90% region. A small one is good only if it holds 90% of the outcomes.",
        key="region_radius",
    ),
    Measure("paths through a wall", "", "lower", "The share of paths that meet a wall.", SHARE, key="through_walls"),
)
_TRAFFIC = (
    Measure(
        "log-likelihood",
        "nats an hour",
        "higher",
        "The logarithm of the probability that a method gives to what was seen later, for each hour that was watched.",
        ANY,
    ),
    Measure(
        "the model's lead",
        "nats an hour",
        None,
        "The traffic model's log-likelihood minus that of another method. Above 0, the traffic model is better.",
        ANY,
    ),
    Measure(
        "traffic met",
        "",
        "lower",
        "The people seen in the moments that a method expects to be quietest, as a multiple of the mean over all "
        "moments (after Vintr et al. 2020). Choosing moments at random gives 1.",
    ),
    Measure(
        "quietest quarter",
        "",
        "lower",
        "The traffic in the quarter of the moments expected to be quietest, as a multiple of the mean.",
    ),
    Measure(
        "route intrusions",
        "",
        "lower",
        "The seconds that people spend within 1.2 m of the robot, as a multiple of those on the shortest routes.",
    ),
    Measure("route length", "", "lower", "The length of the routes, as a multiple of that of the shortest."),
    Measure("probability of presence", "", None, "The probability that anyone is in a region.", SHARE),
    Measure("count in a minute", "", None, "The mean count of people in a region in one minute."),
    Measure("uncertainty", "", "lower", "The standard deviation of the model's estimate."),
    Measure("hours watched", "", None, "For how long a place was in view."),
)
_DATA = (
    _count("tracks", "The number of tracks."),
    _count("poses", "The number of recorded positions."),
    _count("moving tracks", "The number of tracks that move 1 m or more."),
    Measure("median speed", "m/s", None, "The median speed along the tracks."),
    Measure("mean displacement", "m", None, "How far the moving tracks get from their start, on average."),
    Measure("median displacement", "m", None, "The median of how far the moving tracks get from their start."),
    _count("rows", "The number of qualitative relations that were computed."),
    Measure("share of a relation", "", None, "The share of the rows in which that relation holds.", SHARE),
    _count("wall contacts", "The stretches of path on which a body overlaps a wall or furniture.", "lower"),
    Measure("least gap", "m", None, "The least distance between two bodies. Below 0, they overlap.", ANY),
    Measure("longest stuck", "s", "lower", "The longest time for which a walker got no further than 1 m."),
    Measure(
        "robot longest stuck", "s", "lower", "The longest time for which the driving robot got no further than 1 m."
    ),
    _count("seen through walls", "The poses that the robot recorded although a wall was in the way.", "lower"),
)
_DIFFERENCE = Measure(
    "… minus a method's", "", None, "The measure minus that of the named method, on the same cases.", ANY
)
_ENDINGS = {  # what may follow the name of a measure
    r" minus .+'s": _DIFFERENCE,
    r" at 20% seen": Measure("… at 20% seen", "", None, "The measure when only the first fifth of each track is seen."),
    r", whole tracks": Measure("…, whole tracks", "", None, "The measure on the tracks as they were recorded."),
    r", fragments": Measure(
        "…, fragments", "", None, "The measure on a short piece of each track, as a robot sees it."
    ),
}
_BEGINNINGS = {"recall of ": "recall of a class", "share of ": "share of a relation"}
_POLICY_LIMITS = {"success": SHARE, "timeout": SHARE, "spl": SHARE, "delay": ANY}
_RARE = ("contacts", "collisions", "seen_collisions", "bumps")  # a good policy has a few in a thousand episodes

MEASURES = {
    "Behaviours": _BEHAVIOURS,
    "Encounters": _ENCOUNTERS,
    "Simulated and real people": _COMPARISONS,
    "Forecasts": _FORECASTS,
    "Traffic": _TRAFFIC,
    "Data and simulations": _DATA,
    "Endings of names": tuple(_ENDINGS.values()),
}


@cache
def policy_measures() -> tuple[Measure, ...]:
    """The environments' own table of metrics, and the benchmark's. They are loaded late, since the simulator is too."""
    from passerby.experiments.policies.ranking import LOWEST_SCORE, SCORE
    from passerby.sim.envs.metrics import EVALUATION_METRICS, METRICS

    limits = _POLICY_LIMITS | {"score": (LOWEST_SCORE, 1.0)}
    metrics = (
        Measure(
            "SPL" if key == "spl" else key.replace("_", " "),
            *metric,
            limits.get(key, NOT_NEGATIVE),
            decimals=3 if key in _RARE else 2,
        )
        for key, metric in (METRICS | EVALUATION_METRICS | SCORE).items()
    )
    tau = (
        "How well two rankings agree. It is 1 if the order is the same, 0 if the orders are unrelated, and -1 if one "
        "is the reverse of the other."
    )
    return (*metrics, Measure("Kendall's tau", "", "higher", tau, _AGREEMENT))


def definitions(name: str) -> list[Measure]:
    """The entries that explain a name: its measure, and then its endings. There are none if the name is unknown."""
    if found := _index(False).get(_folded(name)):
        return [found]
    for ending, entry in _ENDINGS.items():
        if (match := re.fullmatch(f"(.+){ending}", name)) and (known := definitions(match[1])):
            return [*known, entry]
    for beginning, general in _BEGINNINGS.items():
        if name.startswith(beginning):
            return definitions(general)
    if (match := re.match("(.+?)[,:] ", name)) and (found := _index(False).get(_folded(match[1]))):
        return [found]  # the name of a method follows
    return [found] if (found := _index(True).get(_folded(name))) else []


def measure(name: str) -> Measure:
    """The measure of this name, key or label. One that is not in the table has no meaning and no limits."""
    own, *endings = definitions(name) or [Measure(name, "", None, "", ANY)]
    if _DIFFERENCE in endings:
        own = own._replace(limits=difference_limits(own.limits))
    is_listed = _folded(name) in _names(own)
    return own if is_listed else own._replace(name=name, unit="" if f"({own.unit})" in name else own.unit)


def difference_limits(limits: Limits) -> Limits:
    """Those of one value within these limits minus another."""
    return limits[0] - limits[1], limits[1] - limits[0]


@cache
def _index(of_policies: bool) -> dict[str, Measure]:
    groups = [policy_measures()] if of_policies else MEASURES.values()
    return {name: one for group in groups for one in group for name in _names(one)}


def _names(one: Measure) -> set[str]:
    return {_folded(name) for name in (one.name, one.label, one.key) if name}


def _folded(name: str) -> str:
    return name.casefold().replace("_", " ")
