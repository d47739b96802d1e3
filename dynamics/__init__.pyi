from .traffic.model import TrafficModel as TrafficModel
