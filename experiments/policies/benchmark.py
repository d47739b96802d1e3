"""Every policy on every standard scenario under each walking model, and on recordings of real people."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, get_args

import pandas as pd

from passerby.core.errors import InputError, reading
from passerby.core.files.output import PathLike
from passerby.experiments.policies.evaluation import (
    Policies,
    PolicyResults,
    checked_workers,
    episode_table,
    named_policies,
    run_episodes,
)
from passerby.experiments.policies.intervals import MEASURES, summarised
from passerby.experiments.policies.loading import PolicySource, find_policy
from passerby.experiments.policies.places import MAX_EPISODES, STANDARD_SCENARIOS, set_up
from passerby.experiments.policies.policy_files import source_digests
from passerby.experiments.policies.ranking import agreement, scores
from passerby.experiments.policies.trials import TrialSetup
from passerby.experiments.runs import file_states, resumed, stamp_of
from passerby.scenarios import Scenario, load_scenario
from passerby.scenarios.from_recording import recorded_tracks
from passerby.scenarios.schema import Walking
from passerby.scenarios.values import whole_number
from passerby.tracks.fetching import data_folder

BASELINES = ("blind", "orca", "social-force", "dwa", "reactive")
WALKING_MODELS: tuple[str, ...] = get_args(Walking.model_fields["model"].annotation)
REAL, OVERALL = "real", "overall"  # the crowd of recorded people, and all crowds together
PUBLIC_RECORDINGS = {"eth": "eth", "edinburgh": "edinburgh", "thor": "thor/*.csv", "atc": "atc"}  # THOR's runs differ
_MOST_EPISODES = 10_000  # in one place; the seeds of up to 33 places then stay apart from those of other benchmarks


@dataclass(frozen=True, eq=False)
class BenchmarkResults:
    """The results of `benchmark_policies`.

    Attributes:
        crowds: The results under each walking model, and under `real` on the recordings. Episodes have a `score`.
        missing: The public recordings that were not at hand.
    """

    crowds: Mapping[str, PolicyResults]
    missing: tuple[str, ...]

    @cached_property
    def episodes(self) -> pd.DataFrame:
        """A row for each `crowd`, `policy`, `place` and `seed`, with the metrics and the `score`."""
        tables = {crowd: results.episodes for crowd, results in self.crowds.items()}
        return pd.concat(tables, names=["crowd"]).reset_index("crowd").reset_index(drop=True)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """`crowd,policy,metric,mean,low,high`, with 95% intervals over places. The crowd `overall` is all together."""
        tables = {OVERALL: self.episodes} | {crowd: results.episodes for crowd, results in self.crowds.items()}
        return _summaries(tables, "crowd", ["score", *MEASURES])

    @cached_property
    def rankings(self) -> dict[str, list[str]]:
        """For `overall` and for each crowd, the policies from the highest mean score to the lowest."""
        means = self.summary[self.summary["metric"] == "score"]
        return {
            str(crowd): rows.sort_values("mean", ascending=False, kind="stable")["policy"].tolist()
            for crowd, rows in means.groupby("crowd", sort=False)
        }

    @cached_property
    def by_place(self) -> pd.DataFrame:
        """`place,policy,metric,mean,low,high` of the score. Intervals are over episodes, or blocks of a recording."""
        tables = {str(place): rows for place, rows in self.episodes.groupby("place", sort=False)}
        return _summaries(tables, "place", ["score"])

    @cached_property
    def gaps(self) -> pd.DataFrame:
        """`policy,metric,mean,low,high`: each score minus that of the first policy overall, episode by episode."""
        wide = self.episodes.pivot(index=["crowd", "place", "seed"], columns="policy", values="score")
        first, *others = self.rankings[OVERALL]
        paired = wide[others].sub(wide[first], axis=0).melt(value_name="score", ignore_index=False).reset_index()
        return summarised(paired, ["policy"], differences=True, metrics=["score"])

    @cached_property
    def agreement(self) -> pd.DataFrame:
        """`crowd,mean,low,high`: Kendall's tau between each walking model's ranking and that on real people."""
        models = WALKING_MODELS if REAL in self.crowds else ()
        rows = [(model, *agreement(self.crowds[model].episodes, self.crowds[REAL].episodes)) for model in models]
        return pd.DataFrame(rows, columns=["crowd", "mean", "low", "high"])


def benchmark_policies(
    policies: Policies | None = None,
    *,
    episodes: int = 20,
    seed: int = 0,
    public: PathLike | None = None,
    recordings: Iterable[PathLike] = (),
    days: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    journal: PathLike | None = None,
    progress: Callable[[float], None] | None = None,
) -> BenchmarkResults:
    """Rank policies in the task `navigate`, among three kinds of simulated people and among recorded ones.

    Args:
        policies: As for `evaluate_policies`. They are added to `blind`, `orca`, `social-force`, `dwa` and `reactive`.
            By default, all the built-in policies are run.
        episodes: For each policy, scenario and walking model. A recording has three times as many, so that all places
            weigh the same. Default 20.
        seed: Decides the episodes. Default 0.
        public: The folder of the public datasets. By default `PASSERBY_DATA`, or else where `data fetch` puts them.
        recordings: More data with whole tracks, or scenario files that name a `recording`. Default none.
        days: The days of patrolling in each simulated place that a policy may learn from. Default 0.
        workers: The number of processes, which never changes the results. By default, all the cores.
        scheduler: The address of a Dask cluster to use instead. Default none.
        journal: A folder that keeps finished work, so that the same call resumes. It keeps only policies that are given
            by name. By default nothing is kept.
        progress: Called with the share of the work that is done. Default none.

    Returns:
        Every episode, with the rankings and their agreement.
    """
    named, folder = _with_baselines(named_policies(policies)) if policies else named_policies(None), Path.cwd()
    episodes, seed = whole_number("episodes", episodes, 2, _MOST_EPISODES), whole_number("seed", seed, 0, 2**32 - 1)
    for source in named.values():
        find_policy(source, folder)
    recorded, missing = recordings_at_hand(public, recordings)
    places = {
        (model, name): set_up("navigate", name, load_scenario(name, {"walking.model": model}), seed, days=days)
        for model in WALKING_MODELS
        for name in STANDARD_SCENARIOS
    } | {(REAL, name): set_up("navigate", name, scenario, seed) for name, scenario in recorded.items()}

    # A scenario has the same seeds under each walking model. The recordings take longest, so they begin.
    versions = {name: source_digests(source, folder) for name, source in named.items() if isinstance(source, str)}
    crowds, jobs, stamps = [], [], []
    for (crowd, name), place in reversed(places.items()):
        first = seed * MAX_EPISODES + (0 if crowd == REAL else STANDARD_SCENARIOS.index(name) * _MOST_EPISODES)
        seeds = range(first, first + episodes * (len(WALKING_MODELS) if crowd == REAL else 1))
        data = file_states(Path(recording)) if (recording := place.scenario.recording) else None
        for policy, source in named.items():
            crowds.append(crowd)
            jobs.append(partial(_run, place, seeds, policy, source, folder))
            facts = repr(place), data, repr(seeds), policy
            stamps.append(stamp_of(*facts, source, versions[policy]) if policy in versions else None)

    found: dict[int, list[dict[str, Any]]] = {}
    for number, measures, error in resumed(jobs, stamps, journal, checked_workers(workers), scheduler):
        if error:
            raise InputError(f"with the crowd {crowds[number]}, {error}")
        found[number] = measures["rows"]
        if progress:
            progress(len(found) / len(jobs))

    results = {}
    for crowd in dict.fromkeys(crowd for crowd, _ in places):
        own = {name: place for (kind, name), place in places.items() if kind == crowd}
        rows = [row for number in sorted(found) if crowds[number] == crowd for row in found[number]]
        order = list(own)
        rows.sort(key=lambda row: order.index(row["place"]))
        table = episode_table(rows).assign(score=scores(pd.DataFrame(rows)))
        results[crowd] = PolicyResults("navigate", table, own, named, folder, processes=1)
    return BenchmarkResults(results, missing)


def recordings_at_hand(public: PathLike | None, own: Iterable[PathLike]) -> tuple[dict[str, Scenario], tuple[str, ...]]:
    """The scenario of each public recording that is there and of each of the user's own; and those missing."""
    if public is not None and not Path(public).is_dir():
        raise InputError(f"{public}: no such folder of datasets")
    folder = Path(public or data_folder())
    present = {name: sorted(folder.glob(pattern)) for name, pattern in PUBLIC_RECORDINGS.items()}
    sources: dict[str, PathLike] = {
        name if len(paths) == 1 else f"{name} {path.stem}": path for name, paths in present.items() for path in paths
    }
    for path in map(Path, [own] if isinstance(own, PathLike) else own):
        if path.resolve() not in {Path(known).resolve() for known in sources.values()}:
            is_taken = path.stem in ("", *sources, *STANDARD_SCENARIOS)
            sources[str(path.resolve()) if is_taken else path.stem] = path
    scenarios = {name: load_scenario(source) for name, source in sources.items()}
    for name, scenario in scenarios.items():
        if not scenario.recording:
            with reading(sources[name]):
                raise InputError("this is a simulated scenario, and no recording")
        recorded_tracks(scenario.recording)  # so that bad data are refused before the work begins
    return scenarios, tuple(name for name, paths in present.items() if not paths)


def _summaries(tables: Mapping[str, pd.DataFrame], key: str, metrics: list[str]) -> pd.DataFrame:
    """The policies' means in each table, under the column `key`."""
    means = {name: summarised(rows, ["policy"], metrics=metrics) for name, rows in tables.items()}
    return pd.concat(means, names=[key]).reset_index(key).reset_index(drop=True)


def _with_baselines(named: dict[str, PolicySource]) -> dict[str, PolicySource]:
    if taken := [name for name in BASELINES if named.get(name, name) != name]:
        raise InputError(f"{taken[0]} is the name of a baseline; give your policy another, in a mapping from names")
    return {name: name for name in BASELINES} | named


def _run(place: TrialSetup, seeds: range, name: str, source: PolicySource, folder: Path) -> dict[str, Sequence[Any]]:
    rows, failure = run_episodes(place, seeds, {name: source}, folder)
    if failure:
        raise failure
    return {"rows": rows}
