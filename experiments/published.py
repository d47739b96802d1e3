"""The papers' figures. We have not tested on their data, so our figures are only compared with these."""

BEHAVIOUR_PAPER = (
    'Duckworth, Gatsoulis, Jovan, Hawes, Hogg and Cohn, "Unsupervised Learning of Qualitative Motion Behaviours by a '
    'Mobile Robot" (AAMAS 2016)'
)
DISPLACEMENT = {"mean": 2.2, "median": 1.8}  # m, after the 1 m filter
DISCORDANT = (1640, 1278)  # Table 1: right only with QDC and QTC, and only with QDC
BEHAVIOURS = {
    "k": 11,
    "F1 at 20% seen": 0.7,
    "occupancy recall": 0.53,
    "occupancy precision": 0.67,
    "occupancy F1": 0.55,
    "occupancy F1, best two": 0.72,
    "occupancy F1, by chance": 0.08,
}
ACCUMULATING_F1 = (0.29, 0.44, 0.43, 0.49, 0.53)  # Table 3: after one to five weeks

ENCOUNTER_PAPER = (
    'Dondrup, Bellotto and Hanheide, "A Probabilistic Model of Human-Robot Spatial Interaction Using a Qualitative '
    'Trajectory Calculus" (2014)'
)
ENCOUNTER_RECALL = {"head_on": 0.980, "overtaking": 0.953}  # at 0.1 s and 1 cm
LOWEST_RECALL = {"head_on": 0.87, "overtaking": 0.86}  # over the whole grid
POLICY_RECALL = {
    ("head_on", "non-stopping"): 0.595,
    ("head_on", "stopping"): 0.656,
    ("overtaking", "non-stopping"): 0.408,
    ("overtaking", "stopping"): 0.511,
}
ILLEGAL_TRANSITIONS, ENCOUNTERS = 521, 207  # the most, and in how many encounters
