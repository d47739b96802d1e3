from .forecaster import Forecaster as Forecaster
from .protocol import DestinationPredictor as DestinationPredictor
from .protocol import Predictor as Predictor
from .protocol import forecast_table as forecast_table
from .protocol import forecast_times as forecast_times
