"""What a scenario may say. Metres, seconds and radians throughout; an unknown key is an error."""

import datetime
import math
from typing import Annotated, Any, Literal, Self

import shapely
from pydantic import Field, model_validator

from passerby.core.errors import suggest
from passerby.scenarios.values import (
    WEEK,
    Angle,
    Chance,
    Days,
    FieldOfView,
    NonNegative,
    Period,
    Periods,
    Point,
    Polygon,
    Positive,
    Range,
    Reaction,
    ScriptedPolicy,
    Section,
    Time,
    within,
)
from passerby.tracks.classes import KINDS, Kind
from passerby.tracks.world import World, landmark_table

MAX_PEOPLE = 2000
COLLEAGUE, ANYWHERE = "colleague", "anywhere"  # places that are not a landmark's name or type


class Landmark(Section):
    """A named place. People stand on the nearest free floor, so it may lie on its furniture."""

    at: Point
    """x, y (m)."""
    type: str | None = None
    """Such as desk or printer. By default, the name."""
    radius: Annotated[float, Field(ge=0, le=10)] = 0.9
    """How far from it people spread out (m)."""


class Floor(Section):
    """The building."""

    landmarks: dict[str, Landmark] = {}
    """Places by name."""
    walls: list[Annotated[list[Point], Field(min_length=2)]] = []
    """Lines through two or more points, which block walking and sight (m)."""
    furniture: list[Polygon] = []
    """Polygons, or boxes [left, bottom, right, top], which block walking but are seen over (m)."""
    regions: dict[str, Polygon] = {}
    """Polygons or boxes by name (m)."""

    def geometry(self) -> World:
        """The same, as a dataset holds it."""
        return World(
            walls=tuple(map(shapely.LineString, self.walls)),
            furniture=tuple(map(shapely.Polygon, self.furniture)),
            landmarks=landmark_table([(n, m.type or n, *m.at) for n, m in self.landmarks.items()]),
            regions={name: shapely.Polygon(corners) for name, corners in self.regions.items()},
        )

    def places(self, place: str) -> list[int]:
        """The numbers of the landmarks that `place` means: one by name, or else all of a type."""
        if place in self.landmarks:
            return [list(self.landmarks).index(place)]
        return [i for i, landmark in enumerate(self.landmarks.values()) if place in (landmark.type, ANYWHERE)]


class Clock(Section):
    """The working day."""

    step: Annotated[float, Field(ge=0.005, le=0.25)] = 0.04
    """The time step, which is also the tracker's period (s)."""
    hours: Period = (datetime.time(9), datetime.time(17))
    """When a day starts and ends."""
    days: Days = list(WEEK[:5])
    """The days of the week that are simulated."""

    @property
    def steps(self) -> int:
        """The number of steps in a day."""
        return round(self.since_start(self.hours[1]) / self.step)

    def since_start(self, time: datetime.time) -> float:
        """Seconds from the start of the working day to `time`."""
        return _since_midnight(time) - _since_midnight(self.hours[0])

    def date(self, day: int) -> int:
        """The days from the first Monday to this working day."""
        working = sorted({WEEK.index(name) for name in self.days})
        return 7 * (day // len(working)) + working[day % len(working)]

    def start(self, day: int) -> float:
        """Seconds from midnight of the first Monday to the start of this working day."""
        return 86400.0 * self.date(day) + _since_midnight(self.hours[0])


def _since_midnight(time: datetime.time) -> float:
    return 3600.0 * time.hour + 60.0 * time.minute + time.second


def _rising(times: list[datetime.time]) -> bool:
    return times == sorted(set(times))


class Run(Section):
    """How much to simulate: one of these, or else one day."""

    days: Annotated[int, Field(ge=1, le=10_000)] | None = None
    """Working days."""
    seconds: Annotated[float, Field(gt=0, le=1e8)] | None = None
    """Working time, which goes on into the next day if need be (s)."""
    encounters: Annotated[int, Field(ge=1, le=1_000_000)] | None = None
    """Days are added until there are this many encounters."""

    @model_validator(mode="after")
    def _one_length(self) -> Self:
        if len(self.model_dump(exclude_none=True)) > 1:
            raise ValueError("give only one of days, seconds and encounters")
        return self


class Routine(Section):
    """An errand from home and back: at a set time, or at random."""

    to: str
    """A landmark's name, a type (the nearest counts), or `colleague` for someone else's home."""
    stay: Range
    """How long they stay: a value, or the least and the most (s)."""
    per_day: Annotated[float, Field(ge=0, le=1000)] | None = None
    """The mean number of times that each person sets out; a try is dropped if they are busy."""
    between: Period | None = None
    """Instead of `per_day`: they set out once, at a random time in this period."""
    chance: Chance = 1.0
    """That a person has this routine on a given day."""
    days: Days = list(WEEK)
    """The days on which it happens."""
    together: Chance = 0.0
    """The chance that they fetch a colleague and walk there as a pair."""
    seated: bool = False
    """They sit during the stay."""
    outside: bool = False
    """They are out of the building during the stay."""

    @model_validator(mode="after")
    def _one_timing(self) -> Self:
        if (self.per_day is None) == (self.between is None):
            raise ValueError("give either per_day or between")
        return self


class Group(Section):
    """People who live alike: with a `home` and `routines`, or walking a `route`."""

    count: Annotated[int, Field(ge=0, le=MAX_PEOPLE)] = 1
    """How many there are."""
    home: str | None = None
    """A type of landmark, of which each person has their own for the whole run, or one landmark."""
    routines: dict[str, Routine] = {}
    """Errands from home. Each name is the activity in the labels."""
    route: list[str] = []
    """Names or types of landmarks, or `anywhere`, visited in turn. These people are new each day."""
    stay: Range = (0.0, 0.0)
    """The pause at each place on the route (s)."""
    laps: Annotated[int, Field(ge=1, le=1000)] | None = None
    """How often the route is walked. By default, all day."""
    per_day: Annotated[float, Field(gt=0, le=1000)] | None = None
    """Instead of `laps`: the mean number of walks to the route's next place. Between walks they are out of sight."""
    rhythm: list[tuple[Time, NonNegative]] = []
    """Pairs of a time and a relative rate, which holds until the next. It times the walks of every `per_day`."""
    entrance: str | None = None
    """The name or type of the landmark where they come and go. Without it they are there all day."""
    arrive: Period | None = None
    """They enter at a random time in this period. By default, at the start of the day."""
    leave: Period | None = None
    """Those with a home leave at a random time in this period. By default, they stay."""
    days: Days = list(WEEK)
    """The days on which they come."""
    chance: Chance = 1.0
    """That a person comes on one of those days."""
    speed: Annotated[float, Field(ge=0.2, le=2.5)] = 1.3
    """The mean walking speed (m/s)."""
    speed_spread: Annotated[float, Field(ge=0, le=0.3)] = 0.12
    """The standard deviation of speed between people, as a share of the mean."""
    sway: Annotated[float, Field(ge=0, le=1)] = 0.12
    """How far their heading wanders (rad)."""
    robot_reaction: Reaction = "give_way"
    """They ignore the robot; or they avoid it at the last moment, early, early and widely, or as real people did."""
    robot_margin: Annotated[float, Field(ge=0, le=3)] | None = None
    """The gap that they aim to leave to the robot (m). By default, that of their `robot_reaction`."""
    robot_horizon: Annotated[float, Field(ge=0.1, le=10)] | None = None
    """How long before meeting the robot they start to avoid it (s). By default, as for `robot_margin`."""
    robot_effort: Annotated[float, Field(ge=0, le=10)] | None = None
    """How strongly they avoid the robot, where 1 is as strongly as a person. By default, as for `robot_margin`."""
    together: bool = False
    """They walk their route side by side, at one speed, and wait for each other."""
    meet: Point | None = None
    """In `navigate`, their first walk is timed so that they meet a robot at full speed at this point (m)."""
    meet_within: Annotated[float, Field(ge=0, le=60)] = 0.7
    """They reach that point up to this much earlier or later than the robot (s)."""
    antipodal: bool = False
    """They start near the edge of their route's one landmark, and each walk leads to the opposite point."""
    talk: Chance = 0.0
    """The chance, for each walk, of stopping to talk if they meet someone."""
    talk_time: Range = (4.0, 15.0)
    """How long such a talk lasts (s)."""
    anomaly: bool = False
    """Marks their walks and tracks in the labels, for novelty tests."""

    @model_validator(mode="after")
    def _one_way_of_life(self) -> Self:
        if (self.home is None) == (not self.route):
            raise ValueError("give either home or route")
        needs = {"routines": "home", "leave": "home entrance", "arrive": "entrance", "laps": "route"}
        needs |= {"together": "route", "meet": "route", "antipodal": "route", "per_day": "route entrance"}
        for key, others in needs.items():
            for other in others.split():
                if getattr(self, key) and not getattr(self, other):
                    raise ValueError(f"{key} has no effect without {other}")
        if self.antipodal and (len(self.route) > 1 or self.entrance or self.together or self.meet):
            raise ValueError("antipodal needs a route of one landmark, and no entrance, together or meet")
        if self.meet and (len(self.route) < 2 or self.entrance):
            raise ValueError("meet needs a route of two places or more, and no entrance")
        tuned = (self.robot_margin, self.robot_horizon, self.robot_effort)
        if self.robot_reaction == "ignore" and tuned != (None, None, None):
            raise ValueError(
                "robot_margin, robot_horizon and robot_effort have no effect on those who ignore the robot"
            )
        if self.per_day and (self.laps or self.arrive or self.together or any(self.stay)):
            raise ValueError("per_day times the walks, so it cannot go with laps, arrive, together or stay")
        if self.rhythm and not (self.per_day or any(routine.per_day for routine in self.routines.values())):
            raise ValueError("rhythm has no effect without per_day, in the group or in one of its routines")
        if not _rising([time for time, _ in self.rhythm]):
            raise ValueError("the times of rhythm must be in rising order")
        if self.home and any(self.stay):
            raise ValueError("stay has no effect without route")
        if self.arrive and self.leave and self.leave[0] <= self.arrive[1]:
            raise ValueError("leave must begin after arrive ends")
        return self


class Walking(Section):
    """How everyone walks."""

    model: Literal["anticipatory", "orca", "social_force"] = "anticipatory"
    """How people avoid each other and the robot."""
    radius: Annotated[float, Field(ge=0.2, le=0.5)] = 0.2
    """Of a person (m)."""
    keep: Literal["right", "left", "neither"] = "right"
    """The side that people prefer, in corridors and when they meet."""
    margin: Annotated[float, Field(ge=0, le=1)] = 0.2
    """The gap that people aim to leave when they pass (m)."""
    horizon: Annotated[float, Field(ge=0.5, le=10)] = 2.5
    """How long before meeting they start to avoid (s)."""


class Waypoint(Section):
    """A place where the robot goes."""

    at: Point
    """x, y (m)."""
    observe: Range = (0.0, 0.0)
    """How long it stands there (s)."""
    heading: Angle | None = None
    """The way it faces while it stands (rad)."""
    departures: list[Time] = []
    """A time for each round of the day, before which it does not leave. After the last round, the patrol ends."""


class Charger(Section):
    """Where and when the robot leaves its patrol to charge."""

    at: Point
    """x, y (m)."""
    heading: Angle | None = None
    """The way it faces (rad)."""
    hours: Periods
    """The period or periods of charging in each day."""


class Robot(Section):
    """The robot, which is a disc."""

    kinematics: Literal["differential", "holonomic"] = "differential"
    """A differential drive moves along its heading. A holonomic one moves in any direction."""
    patrol: list[Waypoint] = []
    """Visited in a loop, starting at the first. With only one, the robot stands still."""
    charger: Charger | None = None
    """Leave it out for a robot that never charges."""
    policy: ScriptedPolicy | Literal["random"] = "non-stopping"
    """Whether it halts for an approaching person; `random` chooses anew at the first waypoint."""
    radius: Annotated[float, Field(ge=0.2, le=1)] = 0.305
    """Of its base (m)."""
    max_speed: Annotated[float, Field(ge=0.05, le=2.5)] = 0.55
    """Forwards, or in any direction if it is holonomic (m/s)."""
    max_reverse_speed: Annotated[float, Field(ge=0, le=2.5)] = 0.0
    """How fast a policy may drive a differential drive backwards (m/s)."""
    max_acceleration: Annotated[float, Field(ge=0.1, le=1000)] = 0.8
    """Also the limit on braking (m/s²)."""
    max_turn_rate: Annotated[float, Field(ge=0.3, le=10)] = 1.5
    """How fast it turns (rad/s)."""
    max_turn_acceleration: Annotated[float, Field(ge=0.5, le=50)] = 4.0
    """How fast that changes (rad/s²)."""

    @property
    def rounds(self) -> int:
        """The number of rounds in a day, or 0 for a patrol without `departures`, which never ends."""
        return max((len(waypoint.departures) for waypoint in self.patrol), default=0)

    @model_validator(mode="after")
    def _timed_rounds(self) -> Self:
        if self.rounds and len(self.patrol) == 1:
            raise ValueError("departures have no effect on a patrol of one waypoint")
        for times in (waypoint.departures for waypoint in self.patrol if waypoint.departures):
            if len(times) != self.rounds or not _rising(times):
                raise ValueError(f"departures must give a time for each of the {self.rounds} rounds, in rising order")
        return self

    @model_validator(mode="after")
    def _reverses(self) -> Self:
        if self.max_reverse_speed and self.kinematics != "differential":
            raise ValueError("max_reverse_speed is only for a differential drive")
        if self.max_reverse_speed > self.max_speed:
            raise ValueError("max_reverse_speed must not exceed max_speed")
        return self


class Lidar(Section):
    """A noiseless scan of walls, furniture and people at every step."""

    beams: Annotated[int, Field(ge=2, le=10_000)] = 180
    """Spread evenly from one edge of the field of view to the other."""
    field_of_view: FieldOfView = math.pi
    """Centred on the heading (rad)."""
    range: Positive = 10.0
    """What a beam reads when it hits nothing (m)."""


class Sensor(Section):
    """What the robot can see of people. Walls always block sight."""

    field_of_view: FieldOfView = math.pi
    """Centred on the heading (rad)."""
    range: Positive = 8.0
    """To a person's centre (m)."""
    people_occlude: bool = True
    """A person hides those whose centre is behind them."""
    sees_seated: bool = False
    """Whether seated people are detected; a leg detector misses them."""
    lidar: Lidar | None = None
    """Leave it out for no scan."""


class Tracker(Section):
    """The faults between what is visible and what is reported. Zero turns each one off."""

    noise: NonNegative = 0.03
    """The standard deviation of each coordinate (m)."""
    noise_time: NonNegative = 0.3
    """The time over which that noise stays correlated (s)."""
    drift: NonNegative = 0.04
    """The standard deviation of the robot's error about its position, which changes as it drives (m)."""
    heading_drift: Annotated[float, Field(ge=0, le=1)] = 0.01
    """The same for its heading (rad)."""
    misses: Chance = 0.03
    """The share of frames in which a visible person gives no pose."""
    confirmation: NonNegative = 0.24
    """How long a person is detected before their track begins, at the next step (s)."""
    timeout: NonNegative = 0.4
    """How long a track survives without a detection (s)."""
    breaks: NonNegative = 0.6
    """How often a track breaks, and a new one must be confirmed (per metre walked)."""
    switches: NonNegative = 0.5
    """How often two tracks within 0.8 m swap people (per second)."""
    false_tracks: NonNegative = 4.0
    """How often a corner of furniture is taken for a person (per corner and hour in view)."""
    chunk: Positive = 0.4
    """Tracks are delivered in pieces of this length (s)."""


class EncounterCuts(Section):
    """Which walks past the robot are recorded as encounters, as by motion capture."""

    region: str
    """An encounter lasts while the person is in this region."""
    within: Positive = 1.5
    """The two must come this close (m)."""
    noise: NonNegative = 0.002
    """The standard deviation of each coordinate (m)."""


class Staging(Section):
    """Encounters staged one by one at a junction, instead of days in a world. Each range is drawn from evenly."""

    kinds: Annotated[list[Kind], Field(min_length=1)] = list(KINDS)
    """Staged in turn. In `other`, one or both stand still."""
    width: Annotated[Range, within(1.4, 8.0)] = (1.5, 5.0)
    """Of each corridor (m)."""
    approach: Annotated[Range, within(2.0, 12.0)] = (3.0, 10.0)
    """How far apart they start, unless one overtakes (m)."""
    parting: Annotated[Range, within(0.1, 6.0)] = (0.4, 5.0)
    """How much further than at their closest they are when the recording ends (m)."""
    human_speed: Annotated[Range, within(0.3, 2.5)] = (0.4, 1.4)
    """Except when the robot overtakes, which takes a slower person (m/s)."""
    robot_speed: Annotated[Range, within(0.1, 1.5)] = (0.2, 1.2)
    """At most 0.7 of the person's, if the person overtakes (m/s)."""
    margin: Annotated[Range, within(0.0, 1.0)] = (0.05, 0.5)
    """The gap that the robot aims to leave (m)."""
    policies: Annotated[list[ScriptedPolicy], Field(min_length=1)] = ["non-stopping", "non-stopping", "stopping"]
    """The robot's is one of these."""
    reactions: Annotated[list[Reaction], Field(min_length=1)] = [
        "late",
        "late",
        "give_way",
        "give_way",
        "keep_distance",
    ]
    """The person's is one of these."""
    noise: Annotated[Range, within(0.0, 0.5)] = (0.0, 0.06)
    """The standard deviation of the person's coordinates; the robot's is 0.15 of that (m)."""
    rate: Annotated[Range, within(1.0, 200.0)] = (4.0, 25.0)
    """Of the recording, rounded to a whole number of steps (Hz)."""


class Navigate(Section):
    """The task `navigate`. Without `start` and `goal`, each episode leads from one waypoint to another."""

    start: Point | None = None
    """Where the robot starts (m). If there is no patrol, the patrol is from here to `goal` and back."""
    goal: Point | None = None
    """Where it must go (m)."""
    goal_radius: Annotated[float, Field(ge=0.1, le=10)] = 0.4
    """How near its centre must come to the goal (m)."""
    time_limit: Annotated[float, Field(ge=1, le=1800)] | None = None
    """By default, three times the time at full speed, plus 10 s (s)."""
    contact_fails: bool = False
    """Any contact with a person fails the episode, even one that the robot did not drive into."""

    @model_validator(mode="after")
    def _both_ends(self) -> Self:
        if (self.start is None) != (self.goal is None):
            raise ValueError("give both start and goal, or neither")
        return self


class Scenario(Section):
    """A world, the people and the robot in it, and what the robot senses."""

    description: str = ""
    """One line, for `scenario list`."""
    run: Run = Run()
    clock: Clock = Clock()
    people: dict[str, Group] = {}
    """Groups by name. The name of a group with a route is the activity of its walks."""
    walking: Walking = Walking()
    robot: Robot = Robot()
    sensor: Sensor = Sensor()
    tracker: Tracker = Tracker()
    encounters: EncounterCuts | None = None
    staging: Staging | None = None
    navigate: Navigate = Navigate()
    recording: str | None = None
    """Data with whole tracks, whose people the environments replay. The path counts from the scenario's file."""
    world: Floor = Floor()

    @model_validator(mode="before")
    @classmethod
    def _patrol_from_the_route(cls, data: Any) -> Any:
        route, robot = (data.get(key) or {} for key in ("navigate", "robot")) if isinstance(data, dict) else ({}, {})
        if not (isinstance(route, dict) and route.get("start") and route.get("goal") and isinstance(robot, dict)):
            return data
        patrol = robot.get("patrol") or [{"at": route["start"]}, {"at": route["goal"]}]
        return {**data, "robot": {**robot, "patrol": patrol}}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.clock.steps:
            raise ValueError("clock.hours: the day has no length")
        if sum(group.count for group in self.people.values()) > MAX_PEOPLE:
            raise ValueError(f"people: there are more than the limit of {MAX_PEOPLE}")
        if self.staging and (self.people or self.robot.patrol or self.encounters or self.world != Floor()):
            raise ValueError("staging: it makes its own world, people and patrol, so the scenario may have none")
        if self.recording and (self.people or self.staging):
            raise ValueError("recording: it brings its own people, so the scenario may have no `people` or `staging`")
        if self.staging and not self.run.encounters:
            raise ValueError("run: staged encounters have no days or seconds; give a number of encounters")
        if self.run.encounters and not (self.encounters or self.staging):
            raise ValueError("run.encounters: this scenario has no `encounters` section, so it records none")
        if self.encounters and (region := self.encounters.region) not in self.world.regions:
            raise ValueError(f"encounters.region: unknown region {region!r}; {suggest(region, self.world.regions)}")
        for name, group in self.people.items():
            self._check_places(f"people.{name}", group)
        return self

    def _check_places(self, key: str, group: Group) -> None:
        named = {"home": group.home, "entrance": group.entrance}
        named |= {f"route.{i}": place for i, place in enumerate(group.route)}
        named |= {f"routines.{n}.to": r.to for n, r in group.routines.items() if r.to != COLLEAGUE}
        for part, place in named.items():
            if place is not None and not self.world.places(place):
                known = {word: 0 for n, m in self.world.landmarks.items() for word in (m.type or n, n)}
                raise ValueError(f"{key}.{part}: no landmark is named or of type {place!r}; {suggest(place, known)}")
        if group.home:
            homes = len(self.world.places(group.home))
            wanted = sum(other.count for other in self.people.values() if other.home == group.home)
            if wanted > homes:
                raise ValueError(f"{key}.count: {wanted} people need a {group.home!r} each, but there are {homes}")
