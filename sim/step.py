"""The compiled step: act, sense, track, record."""

from passerby.core.jit import inline, kernel
from passerby.sim.output.buffers import Log, record
from passerby.sim.people.itinerary import look_for_spot, wake
from passerby.sim.people.playback import play_back
from passerby.sim.people.right_of_way import negotiate
from passerby.sim.people.route_following import choose_line
from passerby.sim.physics.motion import move_bodies
from passerby.sim.physics.neighbours import find_neighbours
from passerby.sim.robot.commanded import apply_action
from passerby.sim.sensing.sensor import SensorState, look, scan_with
from passerby.sim.sensing.tracker import TrackerState, track
from passerby.sim.state import ROBOT, Crowd, StepSettings
from passerby.sim.world.navigation import Site


@kernel
def run(
    crowd: Crowd,
    site: Site,
    settings: StepSettings,
    sensor: SensorState,
    tracker: TrackerState,
    log: Log,
    logging: bool,
    until: int,
    end: int,
) -> None:
    """Simulate up to the step `until`, in a day of `end` steps.

    If the clock holds part of a step back, bodies move only that far. The sensor looks once the step is whole.
    Only the log reads the lidar here, so without `logging` the caller scans when it needs the ranges.
    """
    clock, base = crowd.clock[0], crowd.base[0]
    while clock.step < until + (until == end):
        closing = clock.step == end
        if not closing:
            clock.now = clock.step * settings.dt
            _act(crowd, site, StepSettings(settings.dt * (1.0 - clock.done - clock.held), *settings[1:]))
            if clock.held:
                clock.done, clock.held = 1.0 - clock.held, 0.0
                return
            clock.done = 0.0
            look(sensor, site.segments, crowd.bodies, base.forward)
            track(tracker, sensor, crowd.bodies, base.forward, clock.step)
        if logging:
            nearest = 0.0 if closing else scan_with(sensor.scanner, sensor, crowd.bodies, base.forward)
            record(log, crowd, tracker.targets, nearest, closing)
        clock.step += 1


@inline
def _act(crowd: Crowd, site: Site, settings: StepSettings) -> None:
    decide(crowd, site, settings)
    if crowd.base[0].commanded:
        apply_action(crowd, site, settings)
    move_bodies(crowd, site, settings)


@inline
def decide(crowd: Crowd, site: Site, settings: StepSettings) -> None:
    """The part of a step before anyone walks or drives: set out, look around, and settle who gives way."""
    clock, bodies = crowd.clock[0], crowd.bodies
    recorded = len(crowd.recorded_t) > 0  # then the robot and the people pass through each other
    fresh = clock.done == 0  # people decide only as a step begins
    glancing = fresh and clock.step % settings.glance == 0
    for me in bodies:
        me.last_at, me.last_velocity = me.at, me.velocity
    if recorded:
        play_back(crowd)
    commanded = crowd.base[0].commanded
    for i in range(1 if recorded else len(bodies)):
        if clock.now >= bodies[i].wake and fresh:
            wake(crowd, site, i)
        scripted = i != ROBOT or not commanded
        if glancing and scripted and bodies[i].moving:
            look_for_spot(site, bodies[i])
            choose_line(crowd, site, settings, bodies[i])
        if glancing and (bodies[i].moving if scripted else bodies[i].stalled > 0):
            negotiate(crowd, site, i)
    if (glancing or clock.stale) and not recorded:
        find_neighbours(crowd, site, settings)
        clock.stale = False
