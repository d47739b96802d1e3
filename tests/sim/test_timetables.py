import numpy as np
import pytest
import shapely

from passerby.experiments.audit import audit
from passerby.scenarios import generate_department, load_scenario
from passerby.sim import check_scenario, simulate
from passerby.tracks import InputError

NINE = 9 * 3600
ROOM = {
    "clock.hours": ["09:00", "09:30"],
    "world": {
        "walls": [[[0, 0], [12, 0], [12, 6], [0, 6], [0, 0]]],
        "landmarks": {"west": {"type": "door", "at": [1, 1]}, "east": {"type": "door", "at": [11, 1]}},
    },
    "people": {},
    "robot": {"patrol": [{"at": [1, 5], "departures": ["09:05", "09:20"]}, {"at": [11, 5]}]},
}


def test_walks_follow_the_rhythm():
    rhythm = [["09:05", 1], ["09:15", 3], ["09:25", 0]]
    passers = {"count": 60, "entrance": "door", "route": ["door"], "per_day": 4, "rhythm": rhythm}
    walks = simulate("department", days=2, overrides=ROOM | {"people": {"passers": passers}}).table("walks")
    early, slow, quick, late = np.histogram(walks["start"] % 86400 - NINE, [0, 300, 900, 1560, 1800])[0]
    assert (early, late) == (0, 0)
    assert (slow, quick) == pytest.approx((120, 360), rel=0.2)
    assert (walks["origin"] != walks["destination"]).all()


@pytest.mark.parametrize("charger", [None, {"at": [6, 5], "hours": [["09:10", "09:12"], ["09:24", "09:26"]]}])
def test_rounds_begin_at_their_departures_and_then_end(charger):
    patrol = simulate("department", overrides=ROOM | {"robot.charger": charger}).table("patrol")
    assert (patrol.query("destination == 'waypoint_1'")["start"] - NINE).tolist() == pytest.approx([300, 1200], abs=0.1)
    assert (patrol["activity"] == "patrol").sum() == 4


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"robot.patrol.1.departures": ["10:00"]}, "a time for each of the 12 rounds"),
        ({"people.passers_by.rhythm": [["10:00", 1], ["09:00", 2]]}, "rising order"),
        ({"people.passers_by.per_day": None}, "rhythm has no effect"),
        ({"people.passers_by.laps": 2}, "cannot go with laps"),
    ],
)
def test_a_timetable_that_makes_no_sense_is_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        load_scenario("department", changes)


@pytest.mark.parametrize("seed", [None, 1, 2])
def test_departments_have_loops_and_exits_and_are_sound(seed):
    scenario = load_scenario("department") if seed is None else generate_department(seed)
    assert not check_scenario(scenario)
    assert len(scenario.world.places("exit")) == 3
    regions = scenario.world.geometry().regions
    ways = shapely.union_all([area.buffer(0.05) for name, area in regions.items() if "_room" not in name])
    assert len(ways.interiors) >= 2
    assert audit(simulate(scenario, seconds=3900)).passed
