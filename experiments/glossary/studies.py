"""What each study of `check` and `sweep` does, and the topic of its methods."""

from typing import NamedTuple

from passerby.experiments.glossary.methods import Topic


class StudySummary(NamedTuple):
    """What a study does, in one sentence; and the topic of its methods."""

    purpose: str
    topic: Topic = "data"


STUDY_SUMMARIES = {
    "papers": StudySummary("It repeats the worked examples and the counts that the two papers print."),
    "sight": StudySummary("People stand around a robot, which sees each for a share of the time."),
    "physics": StudySummary("It looks for bodies that overlap, get stuck, or are seen through walls."),
    "tracks": StudySummary("It counts the tracks, and measures how long and how fast they are."),
    "relations": StudySummary("It counts how often each qualitative spatial relation holds."),
    "behaviours": StudySummary(
        "A method groups the earlier tracks into behaviours, and is scored on the later ones.", "behaviours"
    ),
    "forecasts": StudySummary(
        "The forecaster learns from the earlier tracks, and forecasts the later ones.", "forecasts"
    ),
    "traffic": StudySummary(
        "The traffic model learns where and when people walk, and is scored on later data.", "traffic"
    ),
    "transfer": StudySummary("Behaviours are learned in one simulated building, and used in another.", "behaviours"),
    "encounters": StudySummary(
        "A method learns the classes of meetings between a person and a robot, and is scored on others.", "encounters"
    ),
    "paper_protocol": StudySummary(
        "The method of Dondrup et al. (2014) classifies meetings between a person and a robot, as in their paper."
    ),
    "compare": StudySummary("It measures the gaps between two datasets in how people walk and pass."),
    "reenact": StudySummary(
        "Simulated people walk recorded meetings with a robot again. The errors are those of anticipatory.", "walking"
    ),
    "policies": StudySummary(
        "A policy drives a simulated robot through a task many times. Each measure is a mean for one attempt.",
        "policies",
    ),
}
