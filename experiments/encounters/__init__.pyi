from .evaluation import evaluate_encounters as evaluate_encounters
