import datetime
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from passerby.scenarios import BUILT_IN, json_schema, load_scenario, save_scenario, yaml_text
from passerby.scenarios.loader import parse_overrides
from passerby.tracks import InputError


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "s.yaml").write_text(text)
        return load_scenario(tmp_path / "s.yaml")

    return read


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_scenario_survives_saving(name, tmp_path):
    save_scenario(load_scenario(name), tmp_path / "s.yaml")
    assert load_scenario(tmp_path / "s.yaml") == load_scenario(name)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sensor:\n  range: 3\n  rnage: 4", "line 3: sensor.rnage: unknown key; did you mean 'range'"),
        ("Sensor: {}", "did you mean 'sensor'"),
        ("sensor: {field_of_view: 180}", "sensor.field_of_view: should be less than or equal to 6.28"),
        ("sensor: {range: nan}", "sensor.range: should be a finite number"),
        ("sensor: {range: 3}\nsensor: {range: 4}", "line 2: the key 'sensor' appears twice"),
        ("extends: office\npeople: {staff: {home: dsk}}", "people.staff.home: .* did you mean 'desk'"),
        ("extends: office\npeople: {staff: {count: 21}}", "21 people need a 'desk' each, but there are 20"),
        ("extends: office\npeople: {staff: {laps: 2}}", "laps has no effect without route"),
        ("extends: ofice", "did you mean 'office'"),
        ("extends: s.yaml", "circle"),
        ("run: {days: 1, seconds: 5}", "only one of"),
        ("clock: {hours: [9, 17]}", "time of day"),
        ("world: {furniture: [[0, 0, 0, 1]]}", "no area"),
        ("- a list", "a scenario is a mapping"),
        ("sensor:\n\trange: 3", "line 2: not valid YAML: .*not tabs"),
        ("world: [", "not valid YAML"),
        ("description: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("a: " + "[" * 100_000, "nesting"),
        ("a: " + "[" * 40 + "]" * 40, "deeper than the limit"),
        ("a: &a [*a]", "aliases"),
        ("k0: &k0 [1]\n" + "".join(f"k{i + 1}: &k{i + 1} [*k{i}, *k{i}]\n" for i in range(40)), "aliases"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_is_named(read, text, message):
    with pytest.raises(InputError, match=f"s.yaml: .*{message}"):
        read(text)


def test_the_schema_decides_types_so_yaml_1_1_surprises_nobody(read):
    scenario = read("clock: {hours: [9:00, 12:30], days: [Monday, TUE]}\nworld: {landmarks: {no: {at: [010, 1e-1]}}}")
    assert scenario.clock.hours == (datetime.time(9), datetime.time(12, 30))
    assert scenario.clock.days == ["mon", "tue"]
    assert scenario.world.landmarks["no"].at == (10, 0.1)


def test_extends_merges_mappings_and_null_removes(read):
    scenario = read("extends: Office\npeople: {staff: {count: 3}, loitering: null}")
    assert list(scenario.people) == ["staff", "wandering_visitor"]
    assert (scenario.people["staff"].count, scenario.people["staff"].home) == (3, "desk")


def test_overrides_reach_into_lists_and_new_sections():
    scenario = load_scenario("office", parse_overrides(["robot.patrol.1.at=[2, 3]", "sensor.lidar.beams=90"]))
    assert (scenario.robot.patrol[1].at, scenario.sensor.lidar.beams) == ((2, 3), 90)
    for bad, message in [("robot.patrol.99.at=1", "not a position"), ("x", "KEY=VALUE"), ("trackr.noise=0", "tracker")]:
        with pytest.raises(InputError, match=message):
            load_scenario("office", parse_overrides([bad]))


def test_the_json_schema_describes_and_closes_each_section():
    sections = json.loads(json.dumps(json_schema()))["$defs"]
    assert all(section["additionalProperties"] is False for section in sections.values())
    assert "(m)" in sections["Sensor"]["properties"]["range"]["description"]


words = st.text("abc xyz:#-'0123456789.", min_size=1)


@given(st.recursive(words, lambda inner: st.lists(inner) | st.dictionaries(words, inner), max_leaves=10))
def test_text_survives_dumping_and_parsing(data):
    assert yaml_text.parse(yaml_text.dump(data)) == data


def test_a_section_whose_lines_are_commented_out_takes_its_defaults(read):
    assert read("description:\nsensor:\n#  range: 3\n") == read("{}")
