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

from passerby.tracks.ros import decompression
from passerby.tracks.ros.transforms import TransformTree

START = 1_700_000_000
H, G = "std_msgs/Header header\n", "geometry_msgs/"
SPENCER = "spencer_tracking_msgs/msg/TrackedPersons"
PEDSIM, HUNAV = "pedsim_msgs/msg/AgentStates", "hunav_msgs/msg/Agents"
ZED, VISION = "zed_msgs/msg/ObjectsStamped", "vision_msgs/msg/Detection3DArray"
MEASUREMENTS = "people_msgs/msg/PositionMeasurementArray"
TYPES = {
    SPENCER: H + "TrackedPerson[] tracks",
    SPENCER[:-1]: "uint64 track_id\nbool is_occluded\nbool is_matched\nuint64 detection_id\n"
    f"builtin_interfaces/Duration age\n{G}PoseWithCovariance pose\n{G}TwistWithCovariance twist",
    "people_msgs/msg/People": H + "Person[] people",
    "people_msgs/msg/Person": f"string name\n{G}Point position\n{G}Point velocity\nfloat64 reliability\n"
    "string[] tagnames\nstring[] tags",
    "people_msgs/msg/PositionMeasurementArray": H + "PositionMeasurement[] people\nfloat32[] cooccurrence",
    "people_msgs/msg/PositionMeasurement": H + f"string name\nstring object_id\n{G}Point pos\n"
    "float64 reliability\nfloat64[9] covariance\nbyte initialization",
    "leg_tracker/msg/PersonArray": H + "Person[] people",
    "leg_tracker/msg/Person": f"{G}Pose pose\nuint32 id",
    "bayes_people_tracker/msg/PeopleTracker": H + f"string[] uuids\n{G}Pose[] poses\n{G}Vector3[] velocities\n"
    "float64[] distances\nfloat64[] angles\nfloat64 min_distance\nfloat64 min_distance_angle",
    "tf2_msgs/msg/TFMessage": f"{G}TransformStamped[] transforms",
    "hri_msgs/msg/IdsList": H + "string[] ids",
    "human_trajectory/msg/Trajectories": H + "Trajectory[] trajectories",
    "human_trajectory/msg/Trajectory": H + f"string uuid\n{G}PoseStamped[] trajectory\n{G}Pose[] robot\nbool complete",
    "nav_2d_msgs/msg/Twist2D": "float64 x\nfloat64 y\nfloat64 theta",
    "social_nav_msgs/msg/Pedestrian": f"string identifier\n{G}Pose2D pose\nnav_2d_msgs/Twist2D velocity",
    "social_nav_msgs/msg/Pedestrians": H + "Pedestrian[] pedestrians",
    "social_nav_msgs/msg/PedestrianWithCovariance": "Pedestrian pedestrian\nfloat32[4] covariance",
    "social_nav_msgs/msg/PedestriansWithCovariance": H + "PedestrianWithCovariance[] pedestrians",
    PEDSIM: H + "AgentState[] agent_states",
    PEDSIM[:-1]: H
    + f"uint64 id\nuint16 type\nstring social_state\n{G}Pose pose\n{G}Twist twist\n"
    + "\n".join(f"{G}Vector3 force_{n}" for n in range(7)),
    HUNAV: H + "Agent[] agents",
    HUNAV[:-1]: "int32 id\nuint8 type\nuint8 skin\nstring name\nint8 group_id\n"
    f"{G}Pose position\nfloat32 yaw\n{G}Twist velocity\nfloat32[4] sizes\nAgentBehavior behavior\n"
    f"{G}Pose[] goals\nbool cyclic_goals\nfloat32 goal_radius\n{G}Point[] closest_obs",
    "hunav_msgs/msg/AgentBehavior": "uint8 type\nuint8 state\nuint8 configuration\nfloat32 duration\nbool once\n"
    "float32 vel\nfloat32 dist\nfloat32[4] factors",
    ZED: H + "Object[] objects",
    "zed_msgs/msg/Object": "string label\nint16 label_id\nstring sublabel\nfloat32 confidence\nfloat32[3] position\n"
    "float32[6] covariance\nfloat32[3] velocity\nbool tracking_available\nint8 tracking_state\nint8 action_state\n"
    "uint32[8] box_2d\nfloat32[24] box_3d\nfloat32[3] size\nbool skeleton_available\nint8 body_format\n"
    "float32[8] head_2d\nfloat32[24] head_3d\nfloat32[3] head\nfloat32[140] joints_2d\nfloat32[210] joints_3d",
    VISION: H + "Detection3D[] detections",
    "vision_msgs/msg/Detection3D": H + "ObjectHypothesisWithPose[] results\nBoundingBox3D bbox\nstring id",
    "vision_msgs/msg/ObjectHypothesisWithPose": f"ObjectHypothesis hypothesis\n{G}PoseWithCovariance pose",
    "vision_msgs/msg/ObjectHypothesis": "string class_id\nfloat64 score",
    "vision_msgs/msg/BoundingBox3D": f"{G}Pose center\n{G}Vector3 size",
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
    "social_nav_msgs/msg/Pedestrians": lambda h, ps: {
        "header": h,
        "pedestrians": [{"identifier": str(n), "pose": p} for n, p in ps],
    },
    "social_nav_msgs/msg/PedestriansWithCovariance": lambda h, ps: {
        "header": h,
        "pedestrians": [{"pedestrian": {"identifier": str(n), "pose": p}} for n, p in ps],
    },
    PEDSIM: lambda h, ps: {
        "header": h,
        "agent_states": [{"id": n, "type": n % 4, "pose": {"position": p}} for n, p in ps] + [{"type": 2}],
    },
    HUNAV: lambda h, ps: {
        "header": h,
        "agents": [{"id": n, "type": 1, "name": "a" * n, "position": {"position": p}} for n, p in ps] + [{"type": 3}],
    },
    ZED: lambda h, ps: {
        "header": h,
        "objects": [{"label": "Person", "label_id": n, "position": [p["x"], p["y"], 0]} for n, p in ps]
        + [{"label": "Vehicle", "label_id": 1}, {"label": "Person", "label_id": 2, "tracking_available": True}],
    },
    VISION: lambda h, ps: {
        "header": h,
        "detections": [detection(n, p, "person") for n, p in ps] + [detection(99, {}, "chair")],
    },
    MARKERS: lambda h, ps: {
        "markers": [
            {"header": h, "ns": ns, "id": n, "type": shape, "pose": {"position": p}}
            for ns, shape in [("body", 3), ("head", 2), ("label", 9)]
            for n, p in ps
        ]
    },
}


def detection(track, at, label):
    results = [{"hypothesis": {"class_id": name, "score": score}} for name, score in [("person", 0.1), (label, 0.9)]]
    return {"id": str(track), "bbox": {"center": {"position": at}}, "results": results}


@cache
def typestore(ros1, distribution=Stores.ROS2_HUMBLE):
    store = get_typestore(Stores.EMPTY)
    store.register(get_typestore(Stores.ROS1_NOETIC if ros1 else distribution).fielddefs)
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
        return np.array(given or [0] * detail[1], detail[0][1][0].replace("byte", "uint8"))
    return [build(store, detail[0], item) for item in given or []]


def write(folder, messages, storage="sqlite3", compression=(), distribution=Stores.ROS2_HUMBLE):
    ros1, store, connections = storage == "ros1", typestore(storage == "ros1", distribution), {}
    path = folder / ("run.bag" if ros1 else "run")
    options = {} if ros1 else {"version": 8, "storage_plugin": rosbag2.StoragePlugin[storage.upper()]}
    writer = (rosbag1 if ros1 else rosbag2).Writer(path, **options)
    if compression:
        writer.set_compression(*compression)
    with writer:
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
        walker(tracks["t"] - START, tracks["track"]).tolist(), abs=1e-5
    )
    assert data.manifest["dropped_rows"] == {"no transform at that time": 2}
    assert (robot["t"] - START).tolist() == [0, 1, 2, 3, 4]
    assert robot.iloc[2, 1:].tolist() == pytest.approx([3, 2, 3.3 + math.pi / 2 - math.tau])


@pytest.mark.parametrize("kind", PEOPLE)
@pytest.mark.parametrize("storage", ["ros1", "sqlite3", "mcap"])
def test_people_and_the_robot_arrive_in_the_map_frame(tmp_path, kind, storage):
    assert_is_the_drive(load(write(tmp_path, drive(kind), storage), topic="/people" if kind == MARKERS else None))


@pytest.mark.parametrize("lacking", ["with_tf", "with_odometry"])
def test_either_tf_or_odometry_places_the_robot(tmp_path, lacking):
    assert_is_the_drive(load(write(tmp_path, drive(**{lacking: False}))))


@pytest.mark.parametrize(
    ("kind", "distribution"), [*((kind, Stores.ROS2_HUMBLE) for kind in PEOPLE), (MARKERS, Stores.ROS2_FOXY)]
)
def test_a_bag_without_definitions_is_read(tmp_path, kind, distribution):
    path = write(tmp_path, drive(kind), distribution=distribution)
    with closing(sqlite3.connect(path / "run.db3")) as database:
        database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version = 3")
    assert_is_the_drive(load(path, topic="/people"))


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
        load(write(tmp_path, map(counted, np.arange(0, 4, 0.25)), "ros1"), topic="/people")
    assert (
        load(write(tmp_path, sightings(kind=MARKERS, ids=lambda t: (0, 1))), topic="/people").tracks["track"].nunique()
        == 2
    )


TIMES = np.arange(0, 4, 0.25)


def lanes(data):
    """Each track's y, and its number of poses."""
    return {track: (*rows["y"].round(6).unique(), len(rows)) for track, rows in data.tracks.groupby("track")}


def test_the_markers_of_other_programs_are_people_only_when_chosen(tmp_path):
    with pytest.raises(InputError, match="not tracks unless you choose them with --topic"):
        load(write(tmp_path, sightings(kind=MARKERS), "ros1"))
    both = [*sightings(kind=MARKERS, topic="/graph", ids=lambda t: (1, 2, 3)), *sightings(kind=ZED)]
    assert lanes(load(write(tmp_path, both))) == {4: (0, 16), 7: (3, 16)}


@pytest.mark.parametrize(
    ("shapes", "cause"),
    [
        (lambda t: [(n, 3 * (n // 3) + 0.1 * (n % 3)) for n in range(6)], "several shapes for each person"),
        (lambda t: [(10, 0), (20, 3)] if t < 2 else [(10, 3)], "numbered afresh"),
    ],
)
def test_markers_that_are_drawings_are_refused_even_when_chosen(tmp_path, shapes, cause):
    def drawn(t):
        people = [(n, point(walker(t, lane))) for n, lane in shapes(t)]
        return t, "/m", MARKERS, PEOPLE[MARKERS](header(t, "map"), people)

    with pytest.raises(InputError, match=cause):
        load(write(tmp_path, map(drawn, TIMES)), topic="/m")


@pytest.mark.parametrize(
    ("objects", "cause"),
    [
        (lambda t: [("", 0, "person")], "nobody with an id"),
        (lambda t: [(1, 0, "car")], "nobody with an id"),
        (lambda t: [(1, 0, "0"), (2, 3, "56")], "classes 0, 56"),
        (lambda t: [("person", 0, "person"), ("person", 3, "person")], "do not stay with one person"),
        (lambda t: [(0, 0, "person"), (1, 3, "person")] if t < 2 else [(0, 3, "person")], "do not stay with one"),
    ],
)
def test_detections_that_are_not_tracks_of_people_are_refused(tmp_path, objects, cause):
    def detected(t):
        found = [detection(n, point(walker(t, lane)), label) for n, lane, label in objects(t)]
        return t, "/d", VISION, {"header": header(t, "map"), "detections": found}

    with pytest.raises(InputError, match=cause):
        load(write(tmp_path, map(detected, TIMES)))


def test_leg_detectors_people_keep_their_track_when_their_legs_change_and_legs_are_not_people(tmp_path):
    def measured(t, topic, name, object_id):
        one = {"header": header(t, "map"), "name": name, "object_id": object_id, "pos": point(walker(t, 1))}
        return t, topic, MEASUREMENTS, {"people": [one]}

    people = [measured(t, "/people", "Person0", f"legtrack1|legtrack{t + 2:.0f}") for t in TIMES]
    legs = [measured(t, "/legs", "leg_detector", "legtrack1") for t in TIMES]
    assert lanes(load(write(tmp_path, people + legs, "ros1"))) == {"Person0": (1, 16)}


@pytest.mark.parametrize(("kind", "agents", "pose"), [(PEDSIM, "agent_states", "pose"), (HUNAV, "agents", "position")])
def test_a_simulators_robot_agent_is_the_robot(tmp_path, kind, agents, pose):
    def state(t):
        robot = {"id": 1, "type": 2, pose: {"position": point(t + 5j), "orientation": turn(1)}}
        person = {"id": 4, "type": 1, pose: {"position": point(walker(t, 0))}}
        return t, "/agents", kind, {"header": header(t, "odom"), agents: [robot, person]}

    data = load(write(tmp_path, map(state, TIMES)))
    assert lanes(data) == {4: (0, 16)}
    assert data.robot.iloc[4].tolist() == pytest.approx([START + 1, 1, 5, 1], abs=1e-6, rel=0)


def test_the_chunks_of_trajectories_are_joined_and_give_the_robot(tmp_path):
    def chunk(topic, uuid, lane, times):
        one = {
            "uuid": uuid,
            "trajectory": [{"header": header(t, ""), "pose": {"position": point(walker(t, lane))}} for t in times],
            "robot": [{"position": point(t + 5j), "orientation": turn(1)} if t else {} for t in times],
        }
        content = {"header": header(times[-1], "/map"), "trajectories": [one]}
        return times[-1], f"/human_trajectories/trajectories/{topic}", "human_trajectory/msg/Trajectories", content

    chunks = [chunk("batch", uuid, lane, TIMES[n : n + 6]) for n in (0, 5, 10) for uuid, lane in [("a", 0), ("b", 3)]]
    data = load(write(tmp_path, [*chunks, chunk("complete", "a", 0, TIMES), chunk("complete", "c", 6, TIMES)], "ros1"))
    assert lanes(data) == {"a": (0, 16), "b": (3, 16), "c": (6, 16)}
    assert not data.manifest["dropped_rows"]
    assert (data.robot - [START, 0, 0, 0]).to_numpy() == pytest.approx(np.array([[t, t, 5, 1] for t in TIMES[1:]]))


@pytest.mark.parametrize(
    ("topic", "prefix", "poses"), [("persons", "person", 8), ("bodies", "body", 8), (None, "person", 16)]
)
def test_ros4hri_frames_are_people_while_they_are_listed(tmp_path, topic, prefix, poses):
    messages = [tf(0, "map", "camera", 1j, 0, "/tf_static"), tf(0, "camera", f"{prefix}_detector_link", 0, 0)]
    for t in TIMES:
        messages += [tf(t, "camera", f"{prefix}_{name}", walker(t, lane), 0) for name, lane in [("a", 0), ("b", 3)]]
        listed = {"ids": ["a", "b"] if t < 2 else ["b"]}
        messages += [(t, f"/humans/{topic}/tracked", "hri_msgs/msg/IdsList", listed)] * bool(topic)
    assert lanes(load(write(tmp_path, messages))) == {"a": (1, poses), "b": (4, 16)}


def robot_at(y, space, prefix=""):
    """A robot with its topics in the namespace `space`, or with a prefix to its frames on the common /tf."""
    for t in range(5):
        yield tf(t, "map", f"{prefix}odom", y * 1j, 0, "/tf" if prefix else f"{space}/tf")
        content = {"header": header(t, f"{prefix}odom"), "child_frame_id": f"{prefix}base_link"}
        content["pose"] = {"pose": {"orientation": turn(0)}}
        yield t, f"{space}/odom", "nav_msgs/msg/Odometry", content


@pytest.mark.parametrize(
    ("other", "own", "prefixed", "topic"),
    [
        ("/robot1", "/robot2", False, "/robot2/tracker/people"),
        ("", "/bob", False, "/bob/people"),
        ("/al", "", False, "/people"),
        ("/al", "/bob", True, "/bob/people"),
        ("/al", "/bob", True, "/people"),
    ],
)
def test_of_two_robots_only_the_one_that_saw_the_people_counts(tmp_path, other, own, prefixed, topic):
    theirs, ours = (f"{space[1:]}/" * prefixed for space in (other, own))
    messages = [*robot_at(8, other, theirs), *robot_at(1, own, ours), *sightings(f"{ours}base_link", topic)]
    data = load(write(tmp_path, messages))
    assert lanes(data) == {4: (1, 16), 7: (4, 16)}
    assert set(data.robot["y"]) == {1}


def test_no_robot_is_guessed_when_the_people_are_in_no_robots_namespace(tmp_path):
    robots = [*robot_at(8, "/al"), *robot_at(1, "/bob")]
    with pytest.raises(InputError, match="/al/tf, /bob/tf may be another robot's"):
        load(write(tmp_path, [*robots, *sightings("base_link")], "ros1"))
    assert "robot" not in load(write(tmp_path, [*robots, *sightings("map")]))


ZSTD = rosbag2.CompressionFormat.ZSTD


@pytest.mark.parametrize(
    ("storage", "compression"),
    [
        ("ros1", [rosbag1.Writer.CompressionFormat.BZ2]),
        ("ros1", [rosbag1.Writer.CompressionFormat.LZ4]),
        ("sqlite3", [rosbag2.CompressionMode.FILE, ZSTD]),
        ("sqlite3", [rosbag2.CompressionMode.MESSAGE, ZSTD]),
        ("mcap", [rosbag2.CompressionMode.FILE, ZSTD]),
        ("mcap", [rosbag2.CompressionMode.MESSAGE, ZSTD]),
        ("mcap", [rosbag2.CompressionMode.STORAGE, ZSTD]),
    ],
)
def test_a_compressed_bag_is_read_up_to_the_limits(tmp_path, monkeypatch, storage, compression):
    path = write(tmp_path, drive(), storage, compression)
    assert_is_the_drive(load(path))
    if compression[0] is not rosbag2.CompressionMode.FILE:  # a whole file is never held in memory
        monkeypatch.setattr(decompression, "MAX_CHUNK", 500)
        with pytest.raises(InputError, match="chunk or message unpacks past the limit"):
            load(path)
        monkeypatch.undo()
    monkeypatch.setattr(decompression, "MAX_UNPACKED", 2000)
    monkeypatch.setattr(decompression, "MAX_RATIO", 1)
    with pytest.raises(InputError, match="the bag unpacks past the limit"):
        load(path)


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
    frames, start = TransformTree(), np.array([[1.0, 2.0, 3.0]])
    for child, ends in zip("ab", links, strict=True):
        for when, sample in enumerate(ends):
            frames.add("root", child, (when, *sample))
    there = frames.transform(start, np.array([t]), "a", "b")
    assert frames.transform(there, np.array([t]), "b", "a") == pytest.approx(start)
