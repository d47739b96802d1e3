"""A behaviour in words, from its strongest graphlets."""

from collections import Counter

from passerby.core.arrays import Floats
from passerby.qsr.graphlets.codes import Graphlet

# By how the first and the last episode move relative to the object.
_VERBS = {("+", "+"): "leaves", ("-", "+"): "passes", ("-", "-"): "nears", ("0", "0"): "is by"}
# Walking away from something far off says little about it.
_BAND_WEIGHTS = {"touch": 4.0, "near": 3.0, "medium": 2.0, "far": 1.0, "ignore": 0.3}
_OTHER_WEIGHT = 0.1  # of a relation that is not a distance band
_LEAST_SHARE = 0.4  # of the strongest phrase, for another to be worth saying


def phrases(centre: Floats, graphlets: list[Graphlet]) -> Counter[tuple[str, str]]:
    """How strongly a cluster's centre says each (verb, object)."""
    strength: Counter[tuple[str, str]] = Counter()
    for column in centre.nonzero()[0]:
        name, episodes, joined = graphlets[column]
        ends = tuple(
            next((r for r in relations if r in ("-", "0", "+")), "0") for relations in (episodes[0], episodes[-1])
        )
        if ends in _VERBS and not joined:
            closest = max(
                _BAND_WEIGHTS.get(relation, _OTHER_WEIGHT) for relations in episodes for relation in relations
            )
            strength[_VERBS[ends], name] += centre[column] * closest
    return strength


def describe(centre: Floats, graphlets: list[Graphlet]) -> str:
    """Such as "leaves desk_3, nears printer"."""
    ranked = phrases(centre, graphlets).most_common()
    said: dict[str, str] = {}
    for (verb, name), strength in ranked:
        if verb not in said and name not in said.values() and strength >= _LEAST_SHARE * ranked[0][1]:
            said[verb] = name
    if len(said) > 1:
        said.pop("is by", None)
    return ", ".join(f"{verb} {said[verb]}" for verb in _VERBS.values() if verb in said)
