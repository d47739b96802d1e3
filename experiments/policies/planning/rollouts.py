"""The local planner: try each manoeuvre for a few seconds against a forecast, and begin the cheapest."""

import math
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from passerby.core.arrays import Floats, Ints, Points
from passerby.core.cells import locate
from passerby.core.eikonal import FAR
from passerby.core.geometry import capped, clamp, cross, direction, dot, length, unit
from passerby.core.jit import Record, Records, inline, kernel
from passerby.core.proxemics import PERSONAL_SPACE
from passerby.experiments.policies.planning.costmap import DistanceField, query_field
from passerby.experiments.policies.planning.drive import STANDING_GAP, RobotLimits
from passerby.experiments.policies.planning.floor_map import FloorMap
from passerby.experiments.policies.planning.forecasts import Forecast

_WALL_GAP = 0.09  # m that it leaves to a wall where it can
# The next numbers were chosen by hand on generated floor plans.
_WALL_GAIN = 2.5  # per m of spare clearance: the share of its direction that may point at a wall
_WALL_PUSH = 0.3  # the greatest share of its direction that must point away from a wall that is too near
_TURNING = 0.8  # the share of the top turn rate that a rollout uses, since turning takes time to build up
_BLOCKED = 0.5  # s of cost for each m/s that it loses when something blocks it
_OPTIMISM = 0.15  # s that each remaining second of a rollout might still gain, since a metre by a wall counts as more
_GOOD_ENOUGH = 0.02  # s that a manoeuvre must be able to gain, to be tried to its end
_MAKES_WAY = 0.35  # the share of a wait before someone who stands that is not lost, since they then make way
_MOST_RISK = 1.5  # the limit on the risk, as a multiple of that of touching
_DRIVES_INTO = 0.15  # m/s towards someone, from which a contact is wholly the robot's doing
_STANDING_GAP = 1.6 * STANDING_GAP  # m, so that it plans round a standing person before it must brake
_VEERS = (0.3, 0.7, 1.25, 1.9, 2.7)  # rad to either side of the best way
_SLOW_FOR, _VEER_FOR, _STOP_AFTER = (0.8, 2, 4, 99), (0.8, 2, 3.6, 99), (1.2, 2.4, 4)  # s; 99 is the whole rollout
_FINE_VEERS, _FINE_FOR = (0.12, 0.5, 0.95), (1.3, 2.8)  # rad and s; further choices for a holonomic robot
_BACK_FOR = (0.8, 2, 4)  # s


class Manoeuvre(Record):
    """Veer off the best way for a while at some speed, and then go on or stand. Speeds are shares of the top speed."""

    veer: complex
    seconds: float
    speed: float
    then: float


class CostWeights(NamedTuple):
    """The weights of the planner's cost. Costs are in seconds of delay."""

    intrusion: float = 4.0  # for a second with a walker in the personal zone
    standing: float = 0.0  # and with someone who stands
    margin: float = 0.05  # m added to the zone
    blur: float = 0.2  # m over which its edge is softened, beside the forecast's own blur
    near_miss: float = 4.0  # for a second of touching a walker
    collision: float = 40.0  # and more for driving towards them meanwhile
    near: float = 0.35  # m between surfaces below which both begin, beside the forecast's own blur
    urgency: float = 0.5  # the discount of a collision per second ahead, since there is still time to brake
    discount: float = 0.1  # of all costs, per second ahead
    change: float = 0.05  # for veering otherwise than at the last decision
    horizon: float = 6.0  # s that each manoeuvre is tried for


@lru_cache(maxsize=16)
def manoeuvres_for(limits: RobotLimits) -> Records:
    """The manoeuvres that this robot can make. The first follows the best way at full speed."""
    veers = [np.exp(1j * side * angle) for angle in _VEERS for side in (1, -1)]
    rows = [(1, 0, 1, 1), *((1, seconds, speed, 1) for seconds, speed in product(_SLOW_FOR, (0, 0.5)))]
    rows += [(1, seconds, 1, 0) for seconds in _STOP_AFTER[:2]]
    rows += [(veer, seconds, 1, 1) for veer, seconds in product(veers, _VEER_FOR)]
    rows += [(veer, seconds, 1, 0) for veer, seconds in product(veers[2:], _STOP_AFTER)]
    if limits.holonomic:
        fine = [np.exp(1j * side * angle) for angle in _FINE_VEERS for side in (1, -1)]
        rows += [(veer, seconds, 1, 1) for veer, seconds in product(fine, _FINE_FOR)]
        rows += [(veer, seconds, 0.6, 1) for veer, seconds in product([1, *veers[:6]], _FINE_FOR)]
    if back := limits.reverse_speed / limits.speed:
        rows += [(veer, seconds, -back, 1) for veer, seconds in product([1, *veers[2:4]], _BACK_FOR)]
    return np.array(rows, dtype=Manoeuvre.array(0).dtype)


@kernel
def plan(
    floor: FloorMap,
    field: DistanceField,
    cell_costs: Floats,
    limits: RobotLimits,
    costs: CostWeights,
    forecast: Forecast,
    near: Ints,
    trail: Points,
    manoeuvres: Records,
    last: int,
    at: complex,
    forward: complex,
    velocity: complex,
    within: float,
) -> tuple[int, complex, float]:
    """Follow the best way if nothing is in it, or else choose the cheapest manoeuvre.

    Args:
        floor: The map.
        field: The distance to the goal.
        cell_costs: What a second in each cell of the floor costs (s).
        limits: The robot's limits.
        costs: The weights of the cost.
        forecast: Where people may go.
        near: Scratch space, with a row for each moment, and more columns than the forecast has paths.
        trail: Receives the robot's position at each moment of the last manoeuvre that is tried, until it arrives.
        manoeuvres: The manoeuvres to try.
        last: The number of the manoeuvre that was chosen last.
        at: The robot's position (m).
        forward: Its heading, as a unit vector.
        velocity: Its velocity (m/s).
        within: How near it must come to the goal (m).

    Returns:
        The manoeuvre's number, its first direction, and its first speed as a share of the top speed.
    """
    _list_near(limits, costs, forecast, near, at)
    best, least = last, math.inf
    for tried in range(len(manoeuvres)):
        second = max(last, 1)  # the last choice likely sets a tight bound, so it changes places with number 1
        number = second if tried == 1 else 1 if tried == second else tried
        manoeuvre, change = manoeuvres[number], costs.change * (manoeuvres[number].veer != manoeuvres[last].veer)
        change *= number > 0  # going back to the best way is free
        bound = least - change - _GOOD_ENOUGH
        cost, troubled = _roll_out(
            floor,
            field,
            cell_costs,
            limits,
            costs,
            forecast,
            near,
            trail,
            manoeuvre,
            at,
            forward,
            velocity,
            within,
            bound,
        )
        if cost + change < least:
            best, least = number, cost + change
        if number == 0 and not troubled:
            break
    _, way, to_wall = query_field(floor, field, at)
    return best, *_steer(limits, manoeuvres[best], 0.0, way, to_wall)


@inline
def _list_near(limits: RobotLimits, costs: CostWeights, forecast: Forecast, near: Ints, at: complex) -> None:
    """For each moment, count in column 0 the paths that the robot could be near by then, and list them after it."""
    for moment in range(1, forecast.paths.shape[1]):
        count, seconds = 0, moment * limits.step
        for row in range(len(forecast.probabilities)):
            reach = limits.speed * seconds + _concern(limits, costs) + forecast.error_rates[row] * seconds
            if length(forecast.paths[row, moment] - at) < reach:
                count += 1
                near[moment, count] = row
        near[moment, 0] = count


@inline
def _concern(limits: RobotLimits, costs: CostWeights) -> float:
    """The distance (m) beyond which a person costs nothing, with room for one step of theirs."""
    return max(
        (PERSONAL_SPACE + costs.margin + costs.blur) * (costs.intrusion > 0), limits.touching + costs.near + limits.step
    )


@inline
def standing_cost(costs: CostWeights, distance: float) -> float:
    """Of a second at this distance (m) from someone who stands."""
    return costs.standing * clamp((PERSONAL_SPACE + costs.margin + costs.blur - distance) / (2 * costs.blur), 0.0, 1.0)


@inline
def _steer(
    limits: RobotLimits, manoeuvre: Manoeuvre, seconds: float, way: complex, to_wall: complex
) -> tuple[complex, float]:
    """The direction, which slides along a wall instead of meeting it, and the share of the top speed."""
    veering = seconds < manoeuvre.seconds - 1e-6
    aim, clearance = way * manoeuvre.veer if veering else way, length(to_wall)
    allowed = max((clearance - limits.radius - _WALL_GAP) * _WALL_GAIN, -_WALL_PUSH)
    if allowed < 1 and dot(aim, to_wall) > allowed * clearance:
        normal = to_wall * (1 / clearance)
        aim = normal * complex(allowed, math.copysign(math.sqrt(1 - allowed * allowed), cross(normal, aim)))
    return aim, manoeuvre.speed if veering else manoeuvre.then


@inline
def _roll_out(
    floor: FloorMap,
    field: DistanceField,
    cell_costs: Floats,
    limits: RobotLimits,
    costs: CostWeights,
    forecast: Forecast,
    near: Ints,
    trail: Points,
    manoeuvre: Manoeuvre,
    at: complex,
    forward: complex,
    velocity: complex,
    within: float,
    bound: float,
) -> tuple[float, bool]:
    """The seconds to the goal plus the costs on the way, and whether there were any. It gives up past `bound`."""
    dt, cost, weight, urgency, troubled = limits.step, 0.0, limits.step, 1.0, False
    most_turn, most_change = direction(_TURNING * limits.turn_rate * dt), limits.acceleration * dt
    metres, way, to_wall = query_field(floor, field, at)
    for moment in range(1, forecast.paths.shape[1]):
        aim, share = _steer(limits, manoeuvre, (moment - 1) * dt, way, to_wall)
        if limits.holonomic:
            change = capped(aim * (share * limits.speed) - velocity, most_change)
            step, reached = (velocity + change * (1 - 0.5 * length(change) / most_change)) * dt, velocity + change
        else:
            before, speed = forward, dot(velocity, forward)
            if dot(forward, aim) >= most_turn.real:
                forward = unit(aim)
            else:
                forward *= most_turn if cross(forward, aim) > 0 else most_turn.conjugate()
            gain = clamp(share * limits.speed * max(dot(forward, aim), 0.0) ** 3 - speed, -most_change, most_change)
            step, reached = (before + forward) * (0.5 * (speed + 0.5 * gain) * dt), forward * (speed + gain)
        rate, blocked = _people_cost(limits, costs, forecast, near, moment, at, step, urgency)
        if blocked and moment == 1 and limits.holonomic:  # it has no need to turn first, so this would be a collision
            return FAR, True
        closing = dot(step, to_wall)
        if blocked or (closing > 0 and dot(to_wall, to_wall) - closing < limits.radius * length(to_wall)):
            velocity, cost, troubled = (
                0j,
                cost + _BLOCKED * urgency * length(velocity) - _MAKES_WAY * blocked * dt,
                True,
            )
        else:
            velocity, at = reached, at + step
            metres, way, to_wall = query_field(floor, field, at)
        trail[moment] = at
        weight, urgency = weight * (1 - costs.discount * dt), urgency / (1 + costs.urgency * dt)
        cost += dt + rate * weight + cell_costs[locate(floor, at)] * dt
        troubled |= rate > 0
        if metres < within:
            return cost + (metres - within) / limits.speed, troubled
        if cost + (metres - within) / limits.speed - _OPTIMISM * (len(near) - moment) * dt > bound:
            return FAR, troubled
    turning = 0.0 if limits.holonomic else 0.5 * (1 - dot(forward, way)) * math.pi / limits.turn_rate
    starting = 0.5 * (limits.speed - dot(velocity, way if limits.holonomic else forward)) / limits.acceleration
    return cost + (metres - within) / limits.speed + turning + starting, troubled


@inline
def _people_cost(
    limits: RobotLimits,
    costs: CostWeights,
    forecast: Forecast,
    near: Ints,
    moment: int,
    at: complex,
    step: complex,
    urgency: float,
) -> tuple[float, bool]:
    """The cost per second of the step that ends at this moment, and whether someone who stands blocks it."""
    rate, blocked, zone, concern = 0.0, False, PERSONAL_SPACE + costs.margin, _concern(limits, costs)
    for n in range(1, near[moment, 0] + 1):
        row = near[moment, n]
        offset, error = forecast.paths[row, moment] - at - step, forecast.error_rates[row] * moment * limits.step
        if dot(offset, offset) > (concern + error) ** 2:
            continue
        distance, before = length(offset), forecast.paths[row, moment - 1] - at
        if forecast.walking[row, moment]:
            blur, motion = costs.blur + error, offset - before
            nearest = before + motion * clamp(-dot(before, motion) / (dot(motion, motion) + 1e-12), 0.0, 1.0)
            risk = clamp(1 - (length(nearest) - limits.touching) / (costs.near + error), 0.0, _MOST_RISK)
            cost = costs.intrusion * clamp((zone + blur - distance) / (2 * blur), 0.0, 1.0)
            if risk > 0:
                blame = clamp(dot(step, unit(before)) / (_DRIVES_INTO * limits.step), 0.0, 1.0)
                cost += risk * risk * (costs.near_miss + costs.collision * urgency * blame)
            rate += forecast.probabilities[row] * cost
        elif forecast.probabilities[row] > 0.5:
            rate += standing_cost(costs, distance)
            blocked |= distance < limits.touching + _STANDING_GAP and dot(offset + step, step) > 0
    return rate, blocked
