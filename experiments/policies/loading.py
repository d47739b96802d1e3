"""Find a policy by its name."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from passerby.experiments.loading import Source, find
from passerby.experiments.policies.blind import Blind
from passerby.experiments.policies.dwa import Dwa
from passerby.experiments.policies.learned import Learned
from passerby.experiments.policies.non_stopping import NonStopping
from passerby.experiments.policies.oracle import Oracle
from passerby.experiments.policies.orca import Orca
from passerby.experiments.policies.predicted import WithPredictor
from passerby.experiments.policies.protocol import Policy
from passerby.experiments.policies.qtc import FollowsQtc
from passerby.experiments.policies.reactive import Reactive
from passerby.experiments.policies.social_force import SocialForce
from passerby.experiments.policies.stopping import Stopping

PolicySource = Source | WithPredictor  # a built-in policy's name, `module:name`, the policy itself, or a predictor

POLICIES: dict[str, type[Policy]] = {
    "blind": Blind,
    "orca": Orca,
    "social-force": SocialForce,
    "dwa": Dwa,
    "non-stopping": NonStopping,
    "stopping": Stopping,
    "reactive": Reactive,
    "learned": Learned,
    "qtc": FollowsQtc,
    "oracle": Oracle,
}


def find_policy(source: PolicySource, folder: Path) -> Callable[..., Any]:
    """The function or class. A module may also be a path to a file, and is looked for in `folder` first."""
    if isinstance(source, WithPredictor):
        return source.policy(folder)
    return find("policy", source, POLICIES, folder)
