from .evaluation import TrafficResults as TrafficResults
from .evaluation import evaluate_traffic as evaluate_traffic
from .plans import plan_patrol as plan_patrol
