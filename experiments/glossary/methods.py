"""The table of methods: what each method, predictor, policy and walking model does, by topic."""

from typing import Literal

Topic = Literal["behaviours", "encounters", "walking", "forecasts", "traffic", "policies", "data"]

PUBLISHED = "published"
_PUBLISHED = {
    PUBLISHED: "The figure that the paper printed. It is from the authors' data, so it is only a rough guide."
}
_PREDICTOR = "planner with "  # begins the name of a policy that a predictor drives

METHODS: dict[Topic, dict[str, str]] = {
    "behaviours": {
        "default": "The method that Passerby uses unless you ask for another. It groups tracks by the landmarks that "
        "they leave behind and head for. It takes destinations from the most similar earlier tracks.",
        "paper": "The method of Duckworth et al. (2016), run by Passerby on these data. It groups tracks by their "
        "distance (QDC) and motion (QTC) relative to the nearest landmarks.",
        "paper, QDC only": "The method of Duckworth et al., with the distances and without the motion.",
        "k-means on midpoint and direction": "Groups tracks by their middle point and their direction.",
        "k-means on first position": "Groups tracks by where they begin. It shows what a score gives to mere places.",
        "k-means on coordinates": "Groups tracks by their positions at ten evenly spaced times.",
        "EM on trajectories": "Fits a mixture of typical paths by expectation maximisation, in the style of Bennewitz.",
        "constant velocity": "Expects the person to go straight on, and names the landmark in that direction. It "
        "learns nothing.",
        "landmarks ahead": "Names a landmark that is both near the person and ahead of them. It learns nothing.",
        "commonest destination": "Always names the commonest true destination of the training tracks.",
        "supervised ceiling": "Decision trees that are trained on the true destinations, which a robot does not have. "
        "It is a rough upper limit, and no rival.",
        "speed alone": "Rates a track as unusual if its speed is far from the median.",
        "duration alone": "Rates a track as unusual if its duration is far from the median.",
        "straight-line distance": "The default, but distances are measured through walls, and not along the way.",
        "QTC at any angle": "The default, but any approach to a landmark counts, and not only heading for it.",
        "counted graphlets": "The default, but it counts short sequences of relations, as the paper does.",
        "no relations": "The default without any qualitative relation. It groups tracks by midpoint and direction.",
        "relations alone": "Names the landmark that a track heads for most, without looking at similar tracks.",
        "default, learned here": "The default method, trained in the building where it is tested.",
        "by type, learned here": 'Knows landmarks only by type, such as "desk". It is trained where it is tested.',
        "by type, moved": "Knows landmarks only by type. It is trained in another building.",
        "by type with joint graphlets, moved": "Knows landmarks only by type, and also relates a track to two of them "
        "at once. It is trained in another building.",
        "k-means on coordinates, moved": "Groups tracks by their positions. It is trained in another building.",
        "always a desk": "Always answers that the person is going to a desk.",
        **_PUBLISHED,
    },
    "encounters": {
        "default": "The method that Passerby uses unless you ask for another. It is a logistic regression on the time "
        "spent in each QTC state, with distance, speeds and directions added.",
        "paper": "The method of Dondrup et al. (2014), run by Passerby on these data. It has a hidden Markov model "
        "(HMM) of the QTC states for each class, and chooses the one that fits best.",
        "angle between headings": "A decision tree that knows only the angle between the two overall directions.",
        "forest on angle, speeds and distance": "A forest of decision trees on that angle, both speeds and the least "
        "distance. It uses no qualitative relations.",
        "constant velocity": "Expects the person and the robot to go straight on. It learns nothing.",
        "commonest successor": "Names the state that most often followed the present one in training.",
        **_PUBLISHED,
    },
    "walking": {
        "anticipatory": "Simulated people who look ahead, keep to one side and give way. This is Passerby's own model.",
        "orca": "Simulated people who take the nearest velocity that avoids a collision (van den Berg et al. 2011).",
        "social_force": "Simulated people who are pushed away by others and by walls (Helbing and Molnár 1995).",
        "straight": "A simulated person who walks straight to the end point, and ignores the robot.",
    },
    "forecasts": {
        "default": "Passerby's forecaster. It follows the earlier tracks that were most like this one, and joins them "
        "where they end.",
        "nearest-windows": "Moves as the most similar stretches of the training tracks did.",
        "constant-velocity": "Expects the person to go straight on at the same speed. It learns nothing.",
    },
    "traffic": {
        "traffic model": "Passerby's model. It is a map of how many people walk where, times a rhythm that repeats "
        "each hour, day or week. It allows for how long each place was in view.",
        "no time": "The traffic model's map, without a rhythm.",
        "hourly means": "That map, times the mean of each hour of the day.",
        "FreMEn": "That map, times the strongest periodic components of the counts (Krajnik et al. 2017).",
        "raw counts": "The traffic model, as if every place had always been in view.",
        "shuffled": "A control: the traffic model with its places and times mixed up. A real gain disappears with it.",
        "shortest": "The shortest route. The others are divided by it, so it has 1.",
        "along the edge": "A route that keeps to the edge of the floor. It learns nothing.",
    },
    "policies": {
        "blind": "Follows the map's best way, and never looks at people. Any useful policy should beat it.",
        "orca": "Takes the nearest velocity that avoids everyone. This classic baseline is optimal reciprocal "
        "collision avoidance (van den Berg et al. 2011).",
        "social-force": "Is pulled towards the goal, and pushed away by people and walls. This classic baseline is "
        "the social force model (Helbing and Molnár 1995).",
        "dwa": "Takes the best of the arcs that it can reach soon. This classic baseline is the dynamic window "
        "approach (Fox et al. 1997).",
        "reactive": "Passerby's planner, which steers around people. It expects them to keep roughly their velocity, "
        "and learns nothing.",
        "non-stopping": "Passerby's planner, but it ignores personal space and only avoids touching people.",
        "stopping": "Passerby's planner, but it halts when a walker comes near, and does not steer to give them room.",
        "learned": "Passerby's planner, with forecasts and routes from what the robot has learned about the place.",
        "qtc": "Near a walker, it repeats the relative motion that it has learned from earlier encounters.",
        "oracle": "Passerby's planner, told what everyone would do without the robot. No real robot knows this, so it "
        "shows what perfect forecasts would gain.",
        "shuffled": "A control: learned, with the places and times of its traffic model mixed up.",
        "curious, of an anomaly": "Approaches a walker only if their track is novel. Here the walker is anomalous, so "
        "it should.",
        "curious, of someone ordinary": "Approaches a walker only if their track is novel. Here the walker is "
        "ordinary, so it should not, and less success is better.",
    },
    "data": {},  # for reports that have measures, and no methods
}


def method_meaning(topic: Topic, name: str) -> str:
    """What a method does. One that is not in the table is taken to be the user's own."""
    if topic == "policies" and name.startswith(_PREDICTOR):
        return "Passerby's planner, with the forecasts of this trajectory predictor."
    known = METHODS[topic]
    short = {
        full.split()[0]: meaning for full, meaning in known.items() if topic == "encounters"
    }  # as studies name them
    return (short | known).get(name, "Your own, which you gave to this run.")
