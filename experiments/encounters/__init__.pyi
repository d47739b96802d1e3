from .evaluation import evaluate_encounters as evaluate_encounters
from .reenactment import reenact as reenact
