from .evaluation import ForecastEvaluation as ForecastEvaluation
from .evaluation import evaluate_forecasts as evaluate_forecasts
from .loading import PREDICTORS as PREDICTORS
from .loading import make_predictor as make_predictor
