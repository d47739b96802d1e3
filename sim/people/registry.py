"""The walking models, by their names in a scenario's `walking.model`."""

from passerby.core.jit import switch
from passerby.sim.people.anticipatory import ANTICIPATORY
from passerby.sim.people.orca import ORCA
from passerby.sim.people.social_force import SOCIAL_FORCE

WALKING_MODELS = {
    "anticipatory": ANTICIPATORY,  # the first is also how the scripted robot steers
    "orca": ORCA,
    "social_force": SOCIAL_FORCE,
}

steer = switch([model.steer for model in WALKING_MODELS.values()])
