"""Tables with columns for each body, and the robot's poses."""

import numpy as np
import pandas as pd
import pytest

from passerby.tracks import InputError, load
from passerby.tracks.passing import find_encounters

T = np.arange(50) / 10
ONE, FRAME = np.ones(50), np.arange(50)
ANNA, ROBOT = np.array([1.2 * T, 0.5 * ONE, 1.7 * ONE]), np.array([6 - 0.5 * T, -0.3 * ONE, 0.4 * ONE])
PEOPLE = pd.DataFrame({"track": 1, "t": T, "x": ANNA[0], "y": ANNA[1]})
POSES = pd.DataFrame({"t": T, "x": ROBOT[0], "y": ROBOT[1], "heading": np.pi})


def rows(*columns, sep=","):
    return pd.DataFrame(np.vstack(columns).T).to_csv(sep=sep, header=False, index=False)


def y_up(body):
    return np.array([body[0], body[2], -body[1]])


FLAT = rows(T, ANNA[:2], ROBOT[:2])
QTM = "NO_OF_FRAMES\t50\nFREQUENCY\t10\nTIME_STAMP\t2022-06-02, 12:47:37.307\t15048.1\n"
EXPORTS = {
    "spaces": "Frame,Time,Anna X,Anna Y,Robot X,Robot Y\n" + rows(FRAME, T, ANNA[:2], ROBOT[:2]),
    "dots": "Take 3\n\nt,Anna.position.x,Anna.position.y,Robot.position.x,Robot.position.y\n" + FLAT,
    "axis first": "timestamp,x_Anna,y_Anna,x_Robot,y_Robot\n" + FLAT,
    "joined": "Time (Seconds),AnnaPosX,AnnaPosY,RobotPosX,RobotPosY\n" + FLAT,
    "units": "t,Anna X,Anna Y,Robot X (cm),Robot Y (cm)\nms,mm,mm,,\n" + rows(T * 1e3, ANNA[:2] * 1e3, ROBOT[:2] * 100),
    "velocities": "t,Anna_x,Anna_y,Robot_x,Robot_y,Anna_vel_x,Anna_vel_y,Anna Rotation X,Anna Rotation Y,v_x,v_y\n"
    + rows(T, ANNA[:2], ROBOT[:2], ANNA, ANNA),
    "vicon tracker": "Objects\n10\n,,Global Angle Anna:Anna,,,,,,Global Angle Robot:Robot,,,,,,\n"
    + f"Frame,Sub Frame{',RX,RY,RZ,TX,TY,TZ' * 2}\n,{',rad,rad,rad,mm,mm,mm' * 2}\n"
    + rows(FRAME, 0 * T, ROBOT, ANNA * 1e3, ANNA, ROBOT * 1e3),
    "vicon nexus": "Devices\n1000\n,,Plate - Force,,\nFrame,Sub Frame,Fx,Fy,Fz\n,,N,N,N\n"
    + "1,0,1,2,3\n" * 200
    + f"\nTrajectories\n10\n,,Anna:LASI,,,Anna:RASI,,,Robot:Top,,,*3,,,\nFrame,Sub Frame{',X,Y,Z' * 4}\n,{',mm' * 12}\n"
    + rows(FRAME, 0 * T, ANNA * 1e3 + 90, ANNA * 1e3 - 90, ROBOT * 1e3, ROBOT)
    + "\nJoints\n10\n",
    "qualisys": QTM
    + "MARKER_NAMES\tAnna - 1\tAnna - 2\tRobot\n"
    + rows(ANNA * 1e3 + 50, ANNA * 1e3 - 50, ROBOT * 1e3, sep="\t"),
    "qualisys bodies": QTM
    + "BODY_NAMES\tAnna\tRobot\n\nFrame\tTime\tAnna X\tY\tZ\tYaw\t\tRobot X\tY\tZ\tYaw\t\n"
    + rows(FRAME + 1, T, ANNA * 1e3, ONE, ONE * np.nan, ROBOT * 1e3, ONE * 180, sep="\t"),
    "optitrack": "Format Version,1.23,Take Notes,,Export Frame Rate,10,Length Units,Centimeters\n\n"
    + f",Type{',Rigid Body' * 9}{',Marker' * 3}\n,Name{',Anna' * 6}{',Robot' * 3}{',Anna:Marker1' * 3}\n"
    + f",ID{',1' * 12}\n,{',Rotation' * 3}{',Position' * 9}\nFrame,Time (Seconds){',X,Y,Z' * 4}\n"
    + rows(FRAME, T, ROBOT, y_up(ANNA) * 100, y_up(ROBOT) * 100, ROBOT),
    "thor": "FILE_ID,1\nBODY_NAMES,Anna,Robot\nTime,Anna - 1 X,Anna - 1 Y,Anna Centroid_X,Anna Centroid_Y,"
    + "Robot Centroid_X,Robot Centroid_Y,Anna G2D_X,Anna G2D_Y\n"
    + rows(T, ROBOT[:2], ANNA[:2], ROBOT[:2], ROBOT[:2]),
}


@pytest.fixture
def write(tmp_path):
    def write(content, name="in.csv"):
        (tmp_path / name).write_text(content if isinstance(content, str) else content.to_csv(index=False))
        return tmp_path / name

    return write


@pytest.mark.parametrize("export", EXPORTS)
def test_each_body_is_a_track_and_one_may_be_the_robot(write, export):
    file = write(EXPORTS[export])
    assert load(file).tracks["track"].unique().tolist() == ["Anna", "Robot"]
    data = load(file, robot="robot")
    pd.testing.assert_frame_equal(data.tracks[list(PEOPLE)], PEOPLE.assign(track="Anna"))
    pd.testing.assert_frame_equal(data.robot, POSES)
    assert len(find_encounters(data).encounters) == 43


def test_short_names_are_bodies_too(write):
    header = ",".join(f"{name}_{axis}" for name in ("person_a", "Max", "V", "q") for axis in "xy")
    assert load(write(f"t,{header}\n" + rows(T, *[ANNA[:2]] * 4))).tracks["track"].nunique() == 4


def test_the_robot_is_named_once_for_all_the_takes_in_a_folder(write, tmp_path):
    for name in ("a.csv", "b.csv"):
        write(EXPORTS["spaces"], name)
    assert set(find_encounters(load(tmp_path, robot="Robot")).encounters["track"]) == {"a/Anna", "b/Anna"}


def test_the_axis_that_bodies_do_not_move_along_is_up(write):
    across = np.array([ANNA[0], T, ANNA[2]])
    for body in (across, y_up(across)):
        tracks = load(write("t,A X,A Y,A Z\n" + rows(T, body))).tracks
        assert pytest.approx(across[:2]) == tracks[["x", "y"]].to_numpy().T


def test_a_body_that_qualisys_lost_is_not_at_the_origin(write):
    data = load(write(QTM + "MARKER_NAMES\tAnna\n" + rows(ANNA * 1e3 * (FRAME != 7), sep="\t")))
    assert (len(data.tracks), data.manifest["dropped_rows"]) == (49, {"missing value": 1})


@pytest.mark.parametrize(("person", "name"), [("x,y", "person"), ("x1,y1", "1")])
def test_the_spellings_of_navwareset_keep_the_robots_heading(write, person, name, tmp_path):
    text = f"timestamp,robot_x,robot_y,robot_yaw_rad,{person}\n" + rows((1.7e9 + T) * 1e9, ROBOT[:2], ONE, ANNA[:2])
    pd.read_csv(write(text)).to_parquet(tmp_path / "in.parquet")
    for file in ("in.csv", "in.parquet"):
        data = load(tmp_path / file, robot="robot")
        assert (set(data.tracks["track"].astype(str)), set(data.robot["heading"])) == ({name}, {1.0})
        assert data.robot["t"].to_numpy() - 1.7e9 == pytest.approx(T, abs=1e-5)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("id,t,head_x,head_y,foot_x,foot_y\n1,0,0,0,0,0\n", {}, "--column track=id"),
        ("who,t,head_x,head_y\na,0,0,0\nb,0,1,1\na,1,1,0\nb,1,2,1\n", {}, "one row for each time"),
        ("trial,t,human_x,human_y,robot_x,robot_y\n1,0,0,0,0,0\n", {}, "no column encounter"),
        ("t,x,y,x_raw,y_raw\n0,0,0,0,0\n", {}, "no column track"),
        ("frame,A X,A Y\n0,0,0\n", {}, "--fps RATE"),
        (EXPORTS["spaces"], {"robot": "Robt"}, "did you mean 'Robot'"),
        (EXPORTS["vicon tracker"], {"unit": "cm"}, "is in mm"),
        (PEOPLE, {"robot": 1}, "only track"),
    ],
    ids=range(8),
)
def test_what_is_unclear_about_bodies_is_refused(write, text, options, message):
    with pytest.raises(InputError, match=message):
        load(write(text), **options)


@pytest.mark.parametrize(
    ("poses", "options"),
    [
        (POSES, {}),
        (POSES[["t", "x", "y"]][::-1], {}),
        (
            "Run 1\n"
            + POSES.assign(heading=180.0).to_csv(sep=";", decimal=",", header=["Time", "X", "Y", "Yaw (deg)"]),
            {},
        ),
        (POSES.assign(heading=POSES["heading"].mask(FRAME == 3)), {}),
        (POSES.assign(x=ROBOT[0] * 100, y=ROBOT[1] * 100), {"unit": "cm"}),
        (POSES.rename(columns={"x": "x (m)", "y": "y_m"}), {"unit": "cm"}),
        (POSES.assign(t=FRAME).rename(columns={"t": "frame"}), {"fps": 10}),
        (POSES.rename(columns={"t": "when"}), {"columns": {"t": "when"}}),
        (POSES, {"columns": {"t": "when"}}),
    ],
    ids=range(9),
)
def test_the_robots_own_table_is_read_as_the_tracks_are(write, poses, options):
    scale = 100 if "unit" in options else 1
    people = PEOPLE.assign(t=T * options.get("fps", 1), x=ANNA[0] * scale, y=ANNA[1] * scale)
    people = people.rename(columns=options.get("columns", {}))
    data = load(write(people), robot_poses=write(poses, "robot.csv"), **options)
    pd.testing.assert_frame_equal(data.robot, POSES)
    assert len(find_encounters(data).encounters) == 43


@pytest.mark.parametrize(
    ("poses", "message"),
    [
        (POSES.assign(t=T + 1.7e9), "do not overlap"),
        (POSES.assign(heading=180), r"heading \(deg\)"),
        (POSES.assign(x=ROBOT[0] * 100), "median speed"),
        (POSES.drop(columns="y"), "no column y"),
    ],
    ids=range(4),
)
def test_a_robots_table_that_does_not_fit_is_refused(write, poses, message):
    with pytest.raises(InputError, match=f"robot.csv: .*{message}"):
        load(write(PEOPLE), robot_poses=write(poses, "robot.csv"))


def test_the_robots_table_in_a_folder_is_not_a_person(write, tmp_path):
    write(PEOPLE)
    data = load(tmp_path, robot_poses=write(POSES, "robot.csv"))
    assert (len(data.tracks), len(data.robot)) == (50, 50)


def test_encounters_are_not_found_again(write):
    table = find_encounters(load(write(EXPORTS["spaces"]), robot="Robot")).encounters
    with pytest.raises(InputError, match="already are encounters"):
        find_encounters(load(write(table)))


@pytest.mark.parametrize(("column", "lacking"), [("Ben X", "Y"), ("Ben Y", "X"), ("x_Ben", "Y")])
def test_a_body_with_half_a_position_is_refused_by_name(tmp_path, column, lacking):
    (file := tmp_path / "wide.csv").write_text(f"t,Anna X,Anna Y,{column}\n0,0,0,1\n1,1,0,2\n2,2,0,3\n")
    with pytest.raises(InputError, match=f"Ben has no {lacking} column"):
        load(file)


def test_a_vicon_body_without_an_axis_is_refused_by_name(tmp_path):
    header = "Trajectories\n100\n,,Anna:Head,,,Ben:Head,\nFrame,Sub Frame,X,Y,Z,X,Z\n,,mm,mm,mm,mm,mm\n"
    (file := tmp_path / "vicon.csv").write_text(header + "1,0,0,0,1700,5,1700\n2,0,10,0,1700,15,1700\n")
    with pytest.raises(InputError, match="Ben has no Y column"):
        load(file)
