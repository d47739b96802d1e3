// The layers of a policy's episode (episode.py). Each function takes the `frame` of map.js.

const AFTERGLOW = 1.5; // s for which an event without a duration stays labelled

const isGoingOn = (event, t) => event.start <= t && t <= (event.end > event.start ? event.end : event.end + AFTERGLOW);

/** The offset of a person's label, which is on the side away from the robot. */
const clearOfRobot = (at, { robot, radii }) => (at[1] < robot?.[1] ? -1 : 1) * (radii.person + 12);

function drawZone({ pen, scene, t, robot }) {
  const radius = scene.zone * pen.camera.scale;
  if (scene.events.some((event) => event.kind === "intrusion" && isGoingOn(event, t))) {
    pen.disc(robot, radius, { fill: COLOURS.zone, alpha: 0.16 });
  }
  pen.disc(robot, radius, { stroke: COLOURS.zone, width: 1.25 });
}

function drawGoals({ pen, scene, t }) {
  const { goals } = scene.episode, now = Math.max(latest(goals, t, (goal) => goal.t), 0);
  goals.slice(now).forEach((goal, later) => {
    const radius = Math.max(goal.radius * pen.camera.scale, 7);
    pen.disc(goal.at, radius, { stroke: COLOURS.goal, width: later ? 1.5 : 3, dash: later ? [3, 4] : [] });
    if (later) return;
    pen.disc(goal.at, 3.5, { fill: COLOURS.goal });
    pen.label("goal", goal.at, radius + 6, COLOURS.goal, true);
  });
}

function drawTarget(frame) {
  const { pen, scene, t, radii } = frame, target = scene.people[scene.episode.target];
  for (const trace of target ? present([target], t) : []) {
    pen.disc(poseAt(trace, t), radii.person + 6, { stroke: COLOURS.goal, width: 3 });
    pen.label("target", poseAt(trace, t), clearOfRobot(poseAt(trace, t), frame), COLOURS.goal, true);
  }
}

function drawDecision({ pen, scene, t, shows }) {
  const decision = current(scene.episode.decisions, t);
  if (!decision || t > decision.end + 0.01) return;
  for (const [probability, line] of shows("forecasts") ? decision.forecasts : []) {
    pen.lines([line], { stroke: COLOURS.seen, width: 1 + probability, alpha: 0.15 + 0.7 * probability, dash: [5, 4] });
  }
  if (shows("path")) pen.lines([decision.path], { stroke: COLOURS.robot, width: 4, dash: [0.1, 7] });
}

/** A mark where each event takes place, which is faint until then. */
function drawEventMarks({ pen, scene, t, shows }) {
  for (const event of scene.events) if (shows(event.kind)) pen.symbol(event.kind, event.at, 6, event.start <= t ? 1 : 0.35);
}

/** Names each event that is going on, and rings its person. A contact or a collision outranks their intrusion. */
function drawCurrentEvents(frame) {
  const { pen, scene, t, shows, robot, radii } = frame;
  const going = scene.events.filter((event) => shows(event.kind) && isGoingOn(event, t));
  const isOutranked = (event) => event.kind === "intrusion" && going.some((other) => other !== event && other.person === event.person);
  for (const event of going.filter((one) => !isOutranked(one))) {
    const colour = COLOURS[STYLE.symbols[event.kind].colour], then = Math.min(t, event.end);
    const person = present(scene.people, t).find((trace) => trace.person === event.person);
    if (!person) {
      pen.label(event.kind, robot, radii.robot + 12, colour, true);
      continue;
    }
    const at = poseAt(person, t), isTracked = event.tracked.some(([start, end]) => start <= then && then <= end);
    pen.disc(at, radii.person + 4, { stroke: colour, width: 2.5 });
    pen.label(`${event.kind}${isTracked ? "" : ", not tracked"}`, at, clearOfRobot(at, frame), colour, true);
  }
}
