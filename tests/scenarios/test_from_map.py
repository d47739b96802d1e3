import numpy as np
import pandas as pd
import pytest
import shapely
from PIL import Image

from passerby.experiments.audit import audit
from passerby.scenarios import generate_office, scenario_from_map, world_from_map
from passerby.scenarios.occupancy import read_map
from passerby.sim import check_scenario, simulate
from passerby.tracks import InputError


def write_map(folder, grey, **keys):
    Image.fromarray(grey).save(folder / "m.png")
    keys = {"image": "m.png", "resolution": 0.05, "origin": [0, 0, 0], "negate": 0, "free_thresh": 0.196} | keys
    (folder / "m.yaml").write_text("".join(f"{key}: {value}\n" for key, value in keys.items()))
    return folder / "m.yaml"


@pytest.fixture
def two_rooms():
    """14 by 8 m, with a partition that has a door and a crack, a gap in the outer wall, and speckle."""
    grey = np.full((200, 320), 205, np.uint8)
    grey[18:182, 18:302] = 0
    grey[20:180, 20:300] = 254
    grey[20:180, 159:161] = 0
    grey[90:112, 159:161] = grey[40:43, 159:161] = grey[5:20, 60:63] = 254
    rng = np.random.default_rng(0)
    grey[rng.integers(25, 175, 150), rng.integers(25, 295, 150)] = 0
    return grey


@pytest.mark.parametrize("yaw", [0, 0.6])
def test_an_untidy_map_becomes_a_scenario_that_runs(tmp_path, two_rooms, yaw):
    scenario = scenario_from_map(write_map(tmp_path, two_rooms, origin=[-3, 2, yaw], free_thresh=0.25))
    walls = shapely.MultiLineString(scenario.world.walls)

    def line(*ends):
        return shapely.LineString([(z.real, z.imag) for z in -3 + 2j + np.array(ends) * np.exp(1j * yaw)])

    assert walls.convex_hull.area == pytest.approx(14 * 8, rel=0.03)
    assert not scenario.world.furniture
    assert walls.intersects(line(7 + 7.92j, 9 + 7.92j))  # the crack is closed
    assert not walls.intersects(line(7 + 4.95j, 9 + 4.95j))  # the door is open
    assert audit(simulate(scenario, seconds=5400)).passed


@pytest.mark.parametrize(
    ("pixels", "keys", "free"),
    [
        ([254, 205, 0], {"free_thresh": 0.25}, [True, False, False]),
        ([254, 205, 0], {"negate": "true"}, [False, False, True]),
        ([0, 100, 255], {"mode": "raw"}, [True, False, False]),
        ([0, 100, 255], {"mode": "RAW"}, [True, False, False]),
        ([254, 205, 0], {"mode": "Trinary"}, [True, False, False]),
        ([[254, 255], [254, 0], [0, 255]], {}, [True, False, False]),
    ],
)
def test_pixels_are_read_as_nav2_reads_them(tmp_path, pixels, keys, free):
    assert read_map(write_map(tmp_path, np.array([pixels], np.uint8), **keys)).free[0].tolist() == free


@pytest.mark.parametrize(
    ("keys", "message"),
    [({"image": "gone.pgm"}, "gone.pgm: No such file"), ({"resolution": 5}, "resolution"), ({"negate": 1}, "negate")],
)
def test_a_bad_map_is_refused(tmp_path, two_rooms, keys, message):
    with pytest.raises(InputError, match=message):
        scenario_from_map(write_map(tmp_path, two_rooms, **keys))


@pytest.mark.parametrize("name", ["aachen_umic/UMIC_first_floor", "g4s_y2/g4s_y2", "kth_floor6/kth_y2_floorsix_full"])
def test_a_real_map_runs_as_it_is(real_data, name):
    if not (real_data / "maps").exists():
        pytest.skip("the maps are not among the data that can be fetched")
    assert audit(simulate(scenario_from_map(real_data / f"maps/{name}.yaml"), days=1)).passed


def test_generated_floors_differ_repeat_and_are_sound():
    floors = [generate_office(seed, desks=desks) for seed, desks in enumerate([1, 8, 20, 20, 20, 45])]
    assert [floor.people["staff"].count for floor in floors] == [1, 8, 20, 20, 20, 45]
    assert floors[2] == generate_office(2) != floors[3]
    assert not any(map(check_scenario, floors))
    assert audit(simulate(floors[4])).passed


def test_nothing_is_proposed_in_the_corridor_between_rooms(tmp_path):
    grey = np.zeros((170, 610), np.uint8)
    grey[5:45, 5:605] = 254  # the corridor, from y = 6.25 to 8.25
    for left in range(5, 600, 100):
        grey[48:165, left : left + 97] = grey[45:48, left + 20 : left + 42] = 254
    x, y = scenario_from_map(write_map(tmp_path, grey)).world.geometry().landmarks[["x", "y"]].to_numpy().T
    assert len(x) > 15
    assert not ((y > 6.1) & (x > 3) & (x < 27)).any()


def test_own_landmarks_are_kept_and_visited_and_the_rest_proposed(tmp_path, two_rooms):
    own = pd.DataFrame({"name": ["Desk 1", "desk_2", "Exit", "sofa"], "x": [2, 4, 14.5, 11], "y": [2, 2, 5, 8]})
    scenario = scenario_from_map(file := write_map(tmp_path, two_rooms), landmarks=own)
    marks = scenario.world.landmarks
    assert list(marks) == [*own["name"], "kitchen", "meeting_table", "printer", "washroom", "cabinet"]
    assert (marks["sofa"].at, scenario.people["staff"].count) == ((11, 8), 2)
    assert {"sofa", "Exit"} <= set(simulate(scenario, days=2).table("walks")["destination"])
    with pytest.raises(InputError, match=r"'Desk 1' at \(200, 2\) is 185.* m from any floor"):
        scenario_from_map(file, landmarks=own.assign(x=own["x"] * 100))


def test_a_stray_pixel_far_away_changes_nothing_and_a_vast_floor_is_refused(tmp_path, two_rooms):
    vast = np.pad(two_rooms, [(3000, 0), (0, 3000)], constant_values=205)
    vast[0, -1] = 254
    expected = world_from_map(write_map(tmp_path, two_rooms)).to_geojson()
    assert world_from_map(write_map(tmp_path, vast)).to_geojson() == expected
    with pytest.raises(InputError, match="spans 250 by 250 m, past the limit"):
        world_from_map(write_map(tmp_path, np.full((500, 500), 254, np.uint8), resolution=0.5))


def room(rows, columns):
    return np.pad(np.full((rows, columns), 254, np.uint8), 2)


@pytest.mark.parametrize(
    "keys",
    [
        *({"origin": f"[0, 0, {nan}]"} for nan in ("-nan", "nan", ".NaN", "-nan(ind)")),
        *({"image": f"{folder}m.png"} for folder in ("/home/robot/maps/", "../maps/", "C:\\maps\\", "~/")),
    ],
)
def test_what_map_savers_write_gives_the_same_walls(tmp_path, keys):
    expected = world_from_map(write_map(tmp_path, room(60, 80))).to_geojson()
    assert world_from_map(write_map(tmp_path, room(60, 80), **keys)).to_geojson() == expected


@pytest.mark.parametrize(("outside", "entrance"), [(216, 0), (216, 80), (240, 0), (254, 0), (255, 24)])
@pytest.mark.parametrize("negate", [0, 1])
def test_the_floor_is_inside_the_building_when_the_outside_counts_as_free(tmp_path, outside, entrance, negate):
    grey = np.pad(room(120, 200), 100, constant_values=outside)
    grey[100:102, 150 : 150 + entrance] = 254
    walls = world_from_map(write_map(tmp_path, 255 - grey if negate else grey, negate=negate)).walls
    assert shapely.total_bounds(walls) == pytest.approx([5.1, 5.1, 15.1, 11.1], abs=0.15)


@pytest.mark.parametrize("has_shed", [False, True])
def test_an_open_yard_stays_whole(tmp_path, has_shed):
    grey = np.full((300, 400), 254, np.uint8)
    for left in (100, 145):  # two shelves, with an aisle between them
        grey[60:240, left : left + 15] = 0
    if has_shed:
        grey[200:264, 300:364] = room(60, 60)
    walls = world_from_map(write_map(tmp_path, grey)).walls
    assert shapely.total_bounds(walls) == pytest.approx([0, 0, 20, 15], abs=0.15)


def arena():
    """As TurtleBot3's world: 5 m across, with nine pillars 1.1 m apart."""
    y, x = (np.mgrid[:140, :140] - 70) * 0.05
    free = shapely.contains_xy(shapely.Point(0, 0).buffer(2.8).simplify(0.3), x, y)
    for centre in (complex(a, b) for a in (-1.1, 0, 1.1) for b in (-1.1, 0, 1.1)):
        free &= np.abs(x + 1j * y - centre) > 0.18
    return np.where(free, 254, 0).astype(np.uint8)


@pytest.mark.parametrize(("grey", "people"), [(arena(), 2), (room(40, 60), 1), (room(20, 240), 2)])
def test_a_cramped_floor_gets_as_many_people_as_fit(tmp_path, grey, people):
    scenario = scenario_from_map(write_map(tmp_path, grey))
    assert (scenario.people["staff"].count, check_scenario(scenario)) == (people, [])
    data = simulate(scenario, days=1)
    assert audit(data).passed
    assert len(data.tracks)


def test_a_floor_that_holds_nobody_is_refused_for_its_size(tmp_path):
    with pytest.raises(InputError, match=r"can walk on only 0\.\d m²"):
        scenario_from_map(write_map(tmp_path, room(25, 25)))


@pytest.mark.parametrize(("kind", "meant"), [("kitchn", "kitchen"), ("dsek", "desk"), ("Printers", "printer")])
def test_a_misspelt_type_is_queried(tmp_path, kind, meant):
    own = pd.DataFrame({"name": ["a", "b", "c"], "type": ["meeting_room", "cabin", kind], "x": [1, 3, 5], "y": 1})
    with pytest.raises(InputError, match=f"'c' has the type '{kind}'; did you mean '{meant}'"):
        scenario_from_map(write_map(tmp_path, room(120, 200)), landmarks=own)
