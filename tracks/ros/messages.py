"""The messages that say where people are: which field is the id, which objects are people, and which is the robot."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

OUR_MARKERS = "passerby"  # the namespace of exported markers, whose text is the track's id
MARKERS = ("MarkerArray", "Marker")
_ADD, _BODY_SHAPES = 0, (1, 2, 3, 10)  # cube, sphere, cylinder and mesh; not labels, arrows or trails
_ROBOT_AGENT, _OTHER_AGENT = 2, 3  # HuNavSim's types; in pedsim 2 is also the robot, but 3 is an elderly person
_TRACKING_OFF = 0  # ZED's state of an object that its tracker has not confirmed
_PERSON_CLASS = re.compile(r"(?<![a-z])(persons?|people|pedestrians?|humans?)(?![a-z])|^body_\d+$", re.IGNORECASE)
_LEG = re.compile(r"legtrack\d+")


class Sighting(NamedTuple):
    """Where a message says that a person, or the robot, is."""

    track: str  # empty if the message gives no id
    stamp: float  # s; zero if unset
    frame: str
    x: float
    y: float
    z: float
    group: str = ""  # a marker's namespace, or a detector's class if that is only a number
    robot_orientation: Any = None  # a quaternion if this is the robot


def frame_name(name: str) -> str:
    """ROS 1 writes /map and map alike."""
    return name.lstrip("/")


def seconds(header: Any) -> float:
    """A header's stamp."""
    return float(header.stamp.sec + header.stamp.nanosec / 1e9)


def sighting(track: object, header: Any, at: Any, *outer: Any, group: str = "", robot: Any = None) -> Sighting:
    """Someone at the point `at`. The `outer` headers supply the stamp or the frame that `header` leaves unset."""
    stamp, frame = seconds(header), header.frame_id
    for other in outer:
        stamp, frame = stamp or seconds(other), frame or other.frame_id
    return Sighting(str(track), stamp, frame_name(frame), at.x, at.y, at.z, group, robot)


class _Point(NamedTuple):
    x: float
    y: float
    z: float = 0.0


def _pedestrians(header: Any, pedestrians: Iterable[Any]) -> Iterator[Sighting]:
    return (sighting(one.identifier, header, _Point(one.pose.x, one.pose.y)) for one in pedestrians)


def _measurements(message: Any) -> Iterator[Sighting]:
    """leg_detector puts the person in `name` and their two legs in `object_id`. Others put the detector in `name`."""
    for one in message.people:
        if not _LEG.fullmatch(one.object_id):
            yield sighting(one.name if "|" in one.object_id else one.object_id, one.header, one.pos, message.header)


def _trajectories(message: Any) -> Iterator[Sighting]:
    for one in message.trajectories:
        for pose in one.trajectory:
            yield sighting(one.uuid, pose.header, pose.pose.position, one.header, message.header)
        if len(one.robot) == len(one.trajectory):  # it has no stamps of its own
            for pose, robot in zip(one.trajectory, one.robot, strict=True):
                at, turn = robot.position, robot.orientation
                if any((at.x, at.y, turn.z, turn.w)):  # all are zero until the publisher hears from the robot
                    yield sighting("robot", pose.header, at, one.header, message.header, robot=turn)


def _pedsim_agents(message: Any) -> Iterator[Sighting]:
    for one in message.agent_states:
        turn = one.pose.orientation if one.type == _ROBOT_AGENT else None
        yield sighting(one.id, message.header, one.pose.position, one.header, robot=turn)


def _hunav_agents(message: Any) -> Iterator[Sighting]:
    for one in message.agents:
        if one.type != _OTHER_AGENT:
            turn = one.position.orientation if one.type == _ROBOT_AGENT else None
            yield sighting(one.id, message.header, one.position.position, robot=turn)


def _zed_objects(message: Any) -> Iterator[Sighting]:
    for one in message.objects:
        unconfirmed = getattr(one, "tracking_available", False) and one.tracking_state == _TRACKING_OFF
        if (one.skeleton_available or _PERSON_CLASS.search(one.label)) and not unconfirmed:
            number = getattr(one, "instance_id", one.label_id)  # where both exist, `label_id` is the class
            yield sighting(number if number >= 0 else "", message.header, _Point(*one.position.tolist()))


def _detections(message: Any) -> Iterator[Sighting]:
    for one in message.detections:
        label, at = "", one.bbox.center.position
        if one.results:
            best = max(one.results, key=_score)
            label = str(best.hypothesis.class_id if hasattr(best, "hypothesis") else best.id)  # `id` until Foxy
            own = best.pose.pose.position
            at = own if any((own.x, own.y, own.z)) else at  # with a pose here, some drivers give the box in pixels
        if not label or label.isdecimal() or _PERSON_CLASS.search(label):
            track = getattr(one, "id", getattr(one, "tracking_id", ""))
            yield sighting(track, one.header, at, message.header, group=label if label.isdecimal() else "")


def _score(result: Any) -> float:
    return float(getattr(result, "hypothesis", result).score)


def _bodies(markers: Iterable[Any]) -> Iterator[Sighting]:
    for marker in markers:
        if marker.action == _ADD and marker.type in _BODY_SHAPES:
            name = marker.text if marker.ns == OUR_MARKERS and marker.text else marker.id
            yield sighting(name, marker.header, marker.pose.position, group=marker.ns)


# For each type, best first: everyone in a message.
PEOPLE: dict[str, Callable[[Any], Iterable[Sighting]]] = {
    "TrackedPersons": lambda m: (sighting(one.track_id, m.header, one.pose.pose.position) for one in m.tracks),
    "PeopleTracker": lambda m: (sighting(n, m.header, at.position) for n, at in zip(m.uuids, m.poses, strict=True)),
    "PersonArray": lambda m: (sighting(one.id, m.header, one.pose.position) for one in m.people),
    "People": lambda m: (sighting(one.name, m.header, one.position) for one in m.people),
    "PositionMeasurementArray": _measurements,
    "Trajectories": _trajectories,
    "Pedestrians": lambda m: _pedestrians(m.header, m.pedestrians),
    "PedestriansWithCovariance": lambda m: _pedestrians(m.header, (one.pedestrian for one in m.pedestrians)),
    "AgentStates": _pedsim_agents,
    "Agents": _hunav_agents,
    "ObjectsStamped": _zed_objects,
    "Detection3DArray": _detections,
    "MarkerArray": lambda m: _bodies(m.markers),
    "Marker": lambda m: _bodies([m]),
}
