"""The table of technical words, by the heading under which the manual lists them."""

WORDS = {
    "Data and simulation": {
        "dataset": "A folder of tables, from a simulation or an imported recording.",
        "encounter": "A short period in which one person and the robot are close to each other.",
        "ground truth, or truth": "What really happened. It is used to score a method.",
        "landmark": "A named place that people go to, such as a desk or an exit.",
        "pose": "One position at one time. A robot's pose also has a heading.",
        "scenario": "The settings of a simulation: the building, the people, the robot and its sensor.",
        "seed": "The number that fixes all random choices, so that a run can be repeated.",
        "track": "The positions that were recorded for one person. One walk may break into several tracks.",
        "tracker": "The software that joins a sensor's detections into tracks.",
    },
    "Relations and learning": {
        "behaviour": "A cluster, or group, of similar tracks. It is a route that many people take.",
        "calculus (plural: calculi)": "A set of qualitative relations, with the rule that says which one holds.",
        "code book": "The list of all graphlets that occurred in the training data.",
        "episode (of a relation)": "A period in which the relations between two objects do not change.",
        "frame": "One time step of a track. A coordinate frame is an origin with its axes.",
        "graphlet": "A small part of a QSTAG: one landmark, and up to three consecutive episodes.",
        "HMM": "Hidden Markov model: a probabilistic model of a sequence of states that are observed with errors.",
        "k-means": "An algorithm that divides data into k clusters.",
        "novelty": "A score for how unusual a track is. A track with a score over 1 is novel.",
        "QDC": 'Qualitative distance calculus. It names a distance, for example "near" or "far".',
        "QSR": "Qualitative spatial relation: a description of position or motion in symbols, not in numbers.",
        "QSTAG": "Qualitative spatio-temporal activity graph. It links objects, their episodes, and the episodes' "
        "order in time.",
        "QTC": "Qualitative trajectory calculus. QTC_B says whether two objects move towards or away from each other. "
        "QTC_C adds left and right.",
        "QTC state": "Four symbols. The first two say whether the person and the robot each move towards (-) or away "
        "from (+) the other. The last two say whether each moves to the left (-) or right (+). 0 is neither.",
        "silhouette": "How well clusters are separated, from -1 to 1.",
        "target area": "The part of the floor where a person is expected to be soon.",
    },
    "Policies": {
        "episode (of a task)": "One attempt by the robot at a task.",
        "person-s": "Person-seconds: seconds, summed over people. Two people for 3 s each are 6 person-s.",
        "policy": "A function that chooses the robot's action from what it senses.",
    },
    "Experiments": {
        "95% interval": "The range in which the true value probably lies. Reports show it as small numbers, in "
        "brackets, or as a line or band. A difference whose interval does not contain 0 is unlikely to be chance.",
        "baseline": "A method that another is compared with. For the command check, it is a file of recorded results.",
        "calibrated probability": "A probability that matches how often the answer is right.",
        "cross-validation": "The data are split into parts, called folds. Each fold is tested with a model trained on "
        "the others.",
        "paired difference": "The difference between two methods on the same tracks or episodes.",
    },
}
