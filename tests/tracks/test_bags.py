import math
import sqlite3
from contextlib import closing
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from passerby.tracks import InputError, load

pytest.importorskip("rosbags")
from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from passerby.tracks.ros.transforms import Frames

START = 1_700_000_000
H, G = "std_msgs/Header header\n", "geometry_msgs/"
SPENCER = "spencer_tracking_msgs/msg/TrackedPersons"
TYPES = {
    SPENCER: H + "TrackedPerson[] tracks",
    SPENCER[:-1]: "uint64 track_id\nbool is_occluded\nbool is_matched\nuint64 detection_id\n"
    f"builtin_interfaces/Duration age\n{G}PoseWithCovariance pose\n{G}TwistWithCovariance twist",
    "people_msgs/msg/People": H + "Person[] people",
    "people_msgs/msg/Person": f"string name\n{G}Point position\n{G}Point velocity\nfloat64 reliability\n"
    "string[] tagnames\nstring[] tags",
    "people_msgs/msg/PositionMeasurementArray": H + "PositionMeasurement[] people",
    "people_msgs/msg/PositionMeasurement": H + f"string name\nstring object_id\n{G}Point pos",
    "leg_tracker/msg/PersonArray": H + "Person[] people",
    "leg_tracker/msg/Person": f"{G}Pose pose\nuint32 id",
    "bayes_people_tracker/msg/PeopleTracker": H + f"string[] uuids\n{G}Pose[] poses\nfloat64[] distances",
    "tf2_msgs/msg/TFMessage": f"{G}TransformStamped[] transforms",
}
MARKERS, TF = "visualization_msgs/msg/MarkerArray", "tf2_msgs/msg/TFMessage"
PEOPLE = {  # from a header, and each person's id and point
    SPENCER: lambda h, ps: {"header": h, "tracks": [{"track_id": n, "pose": {"pose": {"position": p}}} for n, p in ps]},
    "people_msgs/msg/People": lambda h, ps: {"header": h, "people": [{"name": str(n), "position": p} for n, p in ps]},
    "people_msgs/msg/PositionMeasurementArray": lambda h, ps: {
        "people": [{"header": h, "name": "leg_detector", "object_id": str(n), "pos": p} for n, p in ps]
    },
    "leg_tracker/msg/PersonArray": lambda h, ps: {
        "header": h,
        "people": [{"id": n, "pose": {"position": p}} for n, p in ps],
    },
    "bayes_people_tracker/msg/PeopleTracker": lambda h, ps: {
        "header": h,
        "uuids": [str(n) for n, _ in ps],
        "poses": [{"position": p} for _, p in ps],
    },
    MARKERS: lambda h, ps: {
        "markers": [
            {"header": h, "ns": ns, "id": n, "type": shape, "pose": {"position": p}}
            for ns, shape in [("body", 3), ("label", 9)]
            for n, p in ps
        ]
    },
}


@cache
def typestore(ros1):
    store = get_typestore(Stores.EMPTY)
    store.register(get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE).fielddefs)
    store.register(
        {key: value for name, text in TYPES.items() for key, value in get_types_from_msg(text, name).items()}
    )
    return store


def build(store, node, given=None):
    """A message from nested dicts, with zeros for what they leave out."""
    kind, detail = node
    if kind == Nodetype.NAME:
        fields = store.fielddefs[detail][1]
        return store.types[detail](*(build(store, part, (given or {}).get(name)) for name, part in fields))
    if kind == Nodetype.BASE:
        return given or ("" if detail[0] == "string" else 0)
    if detail[0][0] == Nodetype.BASE and detail[0][1][0] != "string":
        return np.zeros(detail[1], detail[0][1][0])
    return [build(store, detail[0], item) for item in given or []]


def write(folder, messages, storage="sqlite3"):
    ros1, store, connections = storage == "ros1", typestore(storage == "ros1"), {}
    path = folder / ("run.bag" if ros1 else "run")
    options = {} if ros1 else {"version": 8, "storage_plugin": rosbag2.StoragePlugin[storage.upper()]}
    with (rosbag1 if ros1 else rosbag2).Writer(path, **options) as writer:
        for t, topic, kind, content in sorted(messages, key=lambda message: message[0]):
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            raw = (store.serialize_ros1 if ros1 else store.serialize_cdr)(
                build(store, (Nodetype.NAME, kind), content), kind
            )
            writer.write(connections[topic], round((START + t + 0.03) * 1e9), raw)
    return path


def header(t, frame):
    return {"stamp": {"sec": START + int(t), "nanosec": round(t % 1 * 1e9)}, "frame_id": frame}


def point(at):
    return {"x": at.real, "y": at.imag}


def turn(angle):
    return {"z": math.sin(angle / 2), "w": math.cos(angle / 2)}


def tf(t, parent, child, at, angle, topic="/tf"):
    pose = {"translation": point(at), "rotation": turn(angle)}
    return t, topic, TF, {"transforms": [{"header": header(t, parent), "child_frame_id": child, "transform": pose}]}


def odometry(t):
    pose = {"pose": {"position": point(0.5 * t), "orientation": turn(2.5 + 0.4 * t)}}
    return (
        t,
        "/odom",
        "nav_msgs/msg/Odometry",
        {"header": header(t, "odom"), "child_frame_id": "base_link", "pose": pose},
    )


def walker(t, lane):
    return 1.2 * t + 1j * lane


def drive(kind=SPENCER, with_tf=True, with_odometry=True):
    """The robot turns through pi as it drives, and sees two walkers between its own poses, by a rear laser."""
    yield tf(0, "base_link", "laser", -0.2, math.pi, "/tf_static")
    for t in range(5):
        yield tf(t, "/map", "odom", 3 + 1j, math.pi / 2)
        yield from [tf(t, "odom", "base_link", 0.5 * t, 2.5 + 0.4 * t)] * with_tf + [odometry(t)] * with_odometry
    for t in np.arange(0.25, 4.5, 0.5):
        seen = [(n, -(((walker(t, n) - 3 - 1j) / 1j - 0.5 * t) / np.exp(1j * (2.5 + 0.4 * t)) + 0.2)) for n in (4, 7)]
        yield t, "/people", kind, PEOPLE[kind](header(t, "laser"), [(n, point(at)) for n, at in seen])


def assert_is_the_drive(data):
    tracks, robot = data.tracks, data.robot
    assert tracks["track"].tolist() == [4] * 8 + [7] * 8
    assert (tracks["x"] + 1j * tracks["y"]).tolist() == pytest.approx(
        walker(tracks["t"] - START, tracks["track"]).tolist()
    )
    assert data.manifest["dropped_rows"] == {"no transform at that time": 2}
    assert (robot["t"] - START).tolist() == [0, 1, 2, 3, 4]
    assert robot.iloc[2, 1:].tolist() == pytest.approx([3, 2, 3.3 + math.pi / 2 - math.tau])


@pytest.mark.parametrize("kind", PEOPLE)
@pytest.mark.parametrize("storage", ["ros1", "sqlite3", "mcap"])
def test_people_and_the_robot_arrive_in_the_map_frame(tmp_path, kind, storage):
    assert_is_the_drive(load(write(tmp_path, drive(kind), storage)))


@pytest.mark.parametrize("lacking", ["with_tf", "with_odometry"])
def test_either_tf_or_odometry_places_the_robot(tmp_path, lacking):
    assert_is_the_drive(load(write(tmp_path, drive(**{lacking: False}))))


@pytest.mark.parametrize("kind", [SPENCER, MARKERS, "people_msgs/msg/People", "leg_tracker/msg/PersonArray"])
def test_a_bag_without_definitions_is_read(tmp_path, kind):
    path = write(tmp_path, drive(kind))
    with closing(sqlite3.connect(path / "run.db3")) as database:
        database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version = 3")
    assert_is_the_drive(load(path))


def sightings(frame="map", topic="/people", kind=SPENCER, ids=lambda t: (4, 7)):
    for t in np.arange(0, 4, 0.25):
        yield (
            t,
            topic,
            kind,
            PEOPLE[kind](header(t, frame), [(n, point(walker(t, 3 * lane))) for lane, n in enumerate(ids(t))]),
        )


def test_the_topic_and_the_frame_are_chosen_or_asked_for(tmp_path):
    path = write(tmp_path, [*sightings("laser", "/a"), *sightings("odom", "/b"), *sightings(topic="/c", kind=MARKERS)])
    with pytest.raises(InputError, match="any of /a, /b; choose one with --topic"):
        load(path)
    with pytest.raises(InputError, match=r"no transform leads from the frame 'laser' to 'map'.*--frame"):
        load(path, topic="/a")
    with pytest.raises(InputError, match=r"/d is not .* The bag has /a \(TrackedPersons\)"):
        load(path, topic="/d")
    assert load(path, topic="a", frame="laser").manifest["frame"] == "laser"
    assert [load(path, topic=topic).manifest["frame"] for topic in ("/b", "/c")] == ["odom", "map"]


def test_markers_that_are_only_counted_are_no_tracks(tmp_path):
    def counted(t):
        markers = PEOPLE[MARKERS](header(t, "map"), [(n, point(walker(t, 3 * ((n + (t > 2)) % 2)))) for n in (0, 1)])
        return t, "/people", MARKERS, markers

    with pytest.raises(InputError, match="numbered afresh"):
        load(write(tmp_path, map(counted, np.arange(0, 4, 0.25)), "ros1"))
    assert load(write(tmp_path, sightings(kind=MARKERS, ids=lambda t: (0, 1)))).tracks["track"].nunique() == 2


def test_the_real_bag_of_leg_detections_is_refused(real_data):
    if not (real_data / "bags").exists():
        pytest.skip("the bag is not among the data that can be fetched")
    with pytest.raises(InputError, match=r"no tracks: .* detections without ids"):
        load(real_data / "bags/positive_4_extracted.bag")


@pytest.mark.parametrize("storage", ["ros1", "sqlite3", "mcap"])
def test_a_bag_that_is_cut_short_is_refused(tmp_path, storage):
    path = write(tmp_path, drive(), storage)
    file = path if path.is_file() else next(path.glob("run.*"))
    file.write_bytes(file.read_bytes()[:5000])
    with pytest.raises(InputError, match="cannot be opened"):
        load(path)


def test_a_type_whose_name_is_not_a_name_never_reaches_rosbags_code_generator(tmp_path):
    path = write(tmp_path, sightings(), "ros1")
    path.write_bytes(path.read_bytes().replace(b"type=spencer_t", b"type=spen er:t"))
    with pytest.raises(InputError, match="no topic is of a type"):
        load(path)


samples = st.tuples(*[st.floats(-9, 9)] * 3, *[st.floats(0.1, 1)] * 4)


@given(st.lists(st.tuples(samples, samples), min_size=2, max_size=2), st.floats(0, 1))
def test_a_point_carried_across_the_tree_and_back_is_where_it_was(links, t):
    frames, start = Frames(), np.array([[1.0, 2.0, 3.0]])
    for child, ends in zip("ab", links, strict=True):
        for when, sample in enumerate(ends):
            frames.add("root", child, (when, *sample))
    there = frames.carry(start, np.array([t]), "a", "b")
    assert frames.carry(there, np.array([t]), "b", "a") == pytest.approx(start)
