"""The studies that checks and sweeps run. Each turns its settings and a seed into named numbers."""

from passerby.experiments.studies.base import Measures, Study
from passerby.experiments.studies.encounters import Classification, Gaps, PaperProtocol
from passerby.experiments.studies.exact import Papers, Sight
from passerby.experiments.studies.forecasts import Forecasts
from passerby.experiments.studies.policies import PolicyStudy
from passerby.experiments.studies.reenactment import ReenactmentStudy
from passerby.experiments.studies.tracks import Behaviours, Physics, Relations, TrackLengths, Transfer
from passerby.experiments.studies.traffic import TrafficStudy

STUDIES: dict[str, type[Study]] = {
    "papers": Papers,
    "sight": Sight,
    "physics": Physics,
    "tracks": TrackLengths,
    "relations": Relations,
    "behaviours": Behaviours,
    "forecasts": Forecasts,
    "traffic": TrafficStudy,
    "transfer": Transfer,
    "encounters": Classification,
    "paper_protocol": PaperProtocol,
    "compare": Gaps,
    "reenact": ReenactmentStudy,
    "policies": PolicyStudy,
}

__all__ = ["STUDIES", "Measures", "Study"]
