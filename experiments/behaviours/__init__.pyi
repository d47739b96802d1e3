from .evaluation import evaluate_behaviours as evaluate_behaviours
