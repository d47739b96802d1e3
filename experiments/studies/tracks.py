"""Studies of tracks, and of the behaviours learned from them."""

from collections import Counter
from dataclasses import asdict, replace
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from passerby.core.errors import lookup
from passerby.experiments.audit import audit
from passerby.experiments.behaviours.evaluation import LEAST_TRACKS
from passerby.experiments.behaviours.methods import DEFAULT, METHODS, PAPER, QDC_ONLY, behaviour_model
from passerby.experiments.behaviours.scores import Split
from passerby.experiments.behaviours.studies import cut_and_split, split_in_time, transfer_scores
from passerby.experiments.behaviours.truth import KnownTracks
from passerby.experiments.studies.base import Measures, OnData, Study, gains
from passerby.qsr import Encoding, relations
from passerby.qsr.behaviours.base import PRESETS
from passerby.qsr.calculi.registry import as_calculus
from passerby.qsr.graphlets.encoder import counting
from passerby.scenarios import Scenario, load_scenario
from passerby.scenarios.values import NonNegative, Positive, Section
from passerby.tracks import Encounters, InputError, Tracks, as_paths, summarise

Count = Annotated[int, Field(ge=1)]
_OF_BEHAVIOURS = (  # the scores against the truth first
    "destination accuracy",
    "destination accuracy at 20% seen",
    "destination log loss",
    "region accuracy",
    "agreement with true routes",
    "F1 at 20% seen",
    "occupancy F1",
    "occupancy F1, best two",
    "occupancy F1, by chance",
    "k",
    "largest cluster's share",
)


class Physics(OnData):
    """A simulation's `audit`."""

    def measure(self, seed: int) -> Measures:
        """Contacts, overlaps, being stuck, and being seen through walls."""
        if "walks" not in (dataset := self.dataset(seed)):
            raise InputError("only a simulation of whole days has the walks that an audit needs")
        return {name.replace("_", " "): value for name, value in asdict(audit(dataset)).items()}


class TrackLengths(OnData):
    """How much was seen."""

    def measure(self, seed: int) -> Measures:
        """Displacements are of the tracks that move 1 m or more, as in the first paper."""
        dataset = self.dataset(seed)
        summary, tracks = summarise(dataset), as_paths(dataset, Tracks)
        moving = tracks.displacement()[tracks.moves()]
        return {
            "tracks": summary["tracks"],
            "poses": summary["poses"],
            "median speed": summary.get("median_speed_m_s", np.nan),
            "moving tracks": len(moving),
            "mean displacement": moving.mean() if len(moving) else np.nan,
            "median displacement": float(np.median(moving)) if len(moving) else np.nan,
        }


class Relations(OnData):
    """The raw relations of the encounters, or else between the tracks."""

    calculus: str
    tolerance: NonNegative = 0.0
    box: NonNegative | None = None

    @model_validator(mode="after")
    def _known_calculus(self) -> Self:
        as_calculus(self.calculus)
        return self

    def measure(self, seed: int) -> Measures:
        """The rows, and the share of them that each relation has."""
        dataset, counts = self.dataset(seed), Counter[str]()
        paths = as_paths(dataset, Encounters) if "encounters" in dataset else dataset
        for part in relations(paths, self.calculus, tolerance=self.tolerance, box=self.box):
            counts.update(part["relation"].value_counts(sort=False).to_dict())
        return {
            "rows": counts.total(),
            **{f"share of {name}": n / max(counts.total(), 1) for name, n in counts.items()},
        }


class BehaviourSettings(Section):
    """k, and changes to the method's `Encoding`."""

    n_behaviours: Count | None = None
    calculi: list[str] | str | None = None
    nearest: Count | None = None
    step: Annotated[float, Field(ge=0.01)] | None = None
    smoothing: Positive | None = None
    still_speed: NonNegative | None = None
    min_episode: NonNegative | None = None
    objects: Literal["name", "type"] | None = None
    joint: bool | None = None
    box: Positive | None = None
    walking: bool | None = None

    def applied_to(self, encoding: Encoding) -> dict[str, Any]:
        """As parameters of a `BehaviourModel`."""
        changes = self.model_dump(exclude_none=True, exclude={"n_behaviours"})
        if self.calculi is not None:
            changes["calculi"] = [as_calculus(name) for name in np.atleast_1d(self.calculi).tolist()]
        if changes.keys() & {"calculi", "box"} or self.joint or self.objects == "type":
            encoding = counting(encoding)
        return {"n_behaviours": self.n_behaviours, "encoding": replace(encoding, **changes)}


class Behaviours(OnData):
    """One method learns from the first four fifths of the tracks, and is scored on the rest."""

    method: str = DEFAULT
    baseline: str | None = None  # another method, for paired differences
    cut: Literal["fragments", "sensor"] | None = None  # how whole tracks become partial ones with known exits
    model: BehaviourSettings = BehaviourSettings()

    @property
    def observes(self) -> bool:
        """Whether the tracks are cut by a robot's sensor."""
        return self.cut == "sensor"

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for name in filter(None, (self.method, self.baseline)):
            lookup("method", name, METHODS)
        if self.cut and not self.data:
            raise ValueError("cut: only recorded data are cut; simulated tracks are partial already")
        load_scenario(Scenario(), self.overrides)
        self._parameters()
        return self

    def measure(self, seed: int) -> Measures:
        """The main ones of `behaviours evaluate` that the method and the data allow."""
        dataset = self.dataset(seed)
        if self.cut:
            robot = (self.scenario or load_scenario(Scenario(), self.overrides)) if self.observes else None
            train, test = cut_and_split(dataset, seed, robot)
        else:
            train, test = split_in_time(KnownTracks.of(dataset))
        if len(train) + len(test) < LEAST_TRACKS or not len(test):
            raise InputError(f"only {len(train) + len(test)} tracks move 1 m or more; the study needs {LEAST_TRACKS}")
        train = train.with_landmarks(train.tracks)
        own = _main_scores(Split(train, test, seed, [self.method], (0.2,), self._parameters()))
        if self.baseline:
            own |= gains(own, _main_scores(Split(train, test, seed, [self.baseline], (0.2,))), self.baseline)
        return own

    def _parameters(self) -> dict[str, Any]:
        # A baseline uses no such settings, but they are still checked, since one grid may hold both kinds of method.
        model = behaviour_model(self.method if self.method in (PAPER, QDC_ONLY) else DEFAULT, 0)
        return self.model.applied_to(model.encoding or PRESETS[model.preset].encoding)


def _main_scores(split: Split) -> Measures:
    found = {name if seen == 1 else f"{name} at {seen:.0%} seen": v for _, name, seen, v in split.scores.to_numpy()}
    return {name: found[name] for name in _OF_BEHAVIOURS if name in found}


class Transfer(Study):
    """Models move between two floor plans, which are generated from the seed."""

    days: Count = 5

    def measure(self, seed: int) -> Measures:
        """Those of `behaviours study transfer`."""
        return {f"{name}: {method}": value for method, name, value in transfer_scores(seed, self.days).to_numpy()}
