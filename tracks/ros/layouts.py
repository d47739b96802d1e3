"""The fields of the people messages, for SQLite bags from before ROS 2 Iron, which hold no definitions."""

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

_Layout = dict[str, str]  # the fields of each type of one package, in order
_HEADER, _GEO = "std_msgs/Header header", "geometry_msgs/"
_PEDESTRIAN = {
    "Pedestrian": f"string identifier; {_GEO}Pose2D pose; Twist2D velocity",
    "Twist2D": "float64 x; float64 y; float64 theta",
}


def _hunav(identity: str, behaviour: str) -> _Layout:
    return {
        "Agents": f"{_HEADER}; Agent[] agents",
        "Agent": f"int32 id; uint8 type; uint8 skin; {identity}; int8 group_id; {_GEO}Pose position; float32 yaw; "
        f"{_GEO}Twist velocity; float32[4] speeds_and_radius; {behaviour}; {_GEO}Pose[] goals; bool cyclic_goals; "
        f"float32 goal_radius; {_GEO}Point[] closest_obs",
    }


def _zed(body_format: str, joints: int) -> _Layout:
    """Boxes and skeletons, which we do not read, are flat arrays of the same size."""
    return {
        "ObjectsStamped": f"{_HEADER}; Object[] objects",
        "Object": "string label; int16 label_id; string sublabel; float32 confidence; float32[3] position; "
        "float32[9] covariance_and_velocity; bool tracking_available; int8 tracking_state; int8 action_state; "
        f"uint32[35] boxes; bool skeleton_available; {body_format}; float32[35] head; float32[{5 * joints}] skeletons",
    }


def _vision(hypothesis: str, identity: str) -> _Layout:
    return {
        "Detection3DArray": f"{_HEADER}; Detection3D[] detections",
        "Detection3D": f"{_HEADER}; ObjectHypothesisWithPose[] results; BoundingBox3D bbox; {identity}",
        "ObjectHypothesisWithPose": f"{hypothesis}; {_GEO}PoseWithCovariance pose",
        "ObjectHypothesis": "string class_id; float64 score",
        "BoundingBox3D": f"{_GEO}Pose center; {_GEO}Vector3 size",
    }


_LAYOUTS: list[_Layout] = [
    {
        "TrackedPersons": f"{_HEADER}; TrackedPerson[] tracks",
        "TrackedPerson": "uint64 track_id; bool is_occluded; bool is_matched; uint64 detection_id; "
        f"builtin_interfaces/Duration age; {_GEO}PoseWithCovariance pose; {_GEO}TwistWithCovariance twist",
    },
    {
        "PeopleTracker": f"{_HEADER}; string[] uuids; {_GEO}Pose[] poses; {_GEO}Vector3[] velocities; "
        "float64[] distances; float64[] angles; float64[2] nearest"
    },
    {"PersonArray": f"{_HEADER}; Person[] people", "Person": f"{_GEO}Pose pose; uint32 id"},
    {
        "People": f"{_HEADER}; Person[] people",
        "Person": f"string name; {_GEO}Point position; {_GEO}Point velocity; float64 reliability; "
        "string[] tagnames; string[] tags",
    },
    {
        "PositionMeasurementArray": f"{_HEADER}; PositionMeasurement[] people; float32[] cooccurrence",
        "PositionMeasurement": f"{_HEADER}; string name; string object_id; {_GEO}Point pos; float64 reliability; "
        "float64[9] covariance; byte initialization",
    },
    {"Pedestrians": f"{_HEADER}; Pedestrian[] pedestrians", **_PEDESTRIAN},
    {
        "PedestriansWithCovariance": f"{_HEADER}; PedestrianWithCovariance[] pedestrians",
        "PedestrianWithCovariance": "Pedestrian pedestrian; float32[4] covariance",
        **_PEDESTRIAN,
    },
    {
        "AgentStates": f"{_HEADER}; AgentState[] agent_states",
        "AgentState": f"{_HEADER}; uint64 id; uint16 type; string social_state; {_GEO}Pose pose; {_GEO}Twist twist; "
        "float64[21] forces",
    },
    _hunav("uint8 behavior; string name; uint8 behavior_state", ""),
    _hunav("string name", "uint8[3] behavior; float32 duration; bool once; float32[6] behavior_settings"),
    _zed("int8 body_format", 70),
    _zed("", 18),
    _vision("ObjectHypothesis hypothesis", "string id"),
    _vision("string id; float64 score", "sensor_msgs/PointCloud2 source_cloud; bool is_tracking; string tracking_id"),
    {"IdsList": f"{_HEADER}; string[] ids"},
]


def typestores(name: str) -> list[Typestore]:
    """A store for each version that we know of the type `name`, such as `people_msgs/msg/People`."""
    package, _, kind = name.rpartition("/")
    if package == "visualization_msgs/msg":  # Humble put textures in the middle of Marker
        return [get_typestore(Stores.ROS2_HUMBLE), get_typestore(Stores.ROS2_FOXY)]
    stores = []
    for layout in (layout for layout in _LAYOUTS if kind in layout):
        stores.append(store := get_typestore(Stores.ROS2_HUMBLE))
        for part, fields in layout.items():
            store.register(get_types_from_msg(fields.replace("; ", "\n"), f"{package}/{part}"))
    return stores or [get_typestore(Stores.ROS2_HUMBLE)]
