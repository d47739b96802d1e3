// Draws one scene at one time, layer by layer from the floor up.

const CLICK_REACH = 16; // pixels, or a body's width if that is more

class MapView {
  constructor(figure, scene) {
    Object.assign(this, { figure, scene, canvas: figure.querySelector("canvas") });
  }

  camera({ t: clock, zoom, pan, selected }) {
    const { scene } = this, t = ownTime(scene, clock), own = selected?.scene === scene ? selected.traces : [];
    const followed = own.findLast((trace) => trace.t[0] <= t) ?? own.at(-1) ?? present(scene.robot, t)[0];
    return new Camera(this.canvas, clipAt(t).box, zoom, pan, followed, t);
  }

  /** `chosen` is the timeline in the panel, which may be of another scene. */
  draw(state, chosen) {
    const { scene } = this, t = ownTime(scene, state.t), clip = clipAt(t), [robotTrace] = present(scene.robot, t);
    const pen = new Pen(this.canvas, this.camera(state));
    const [person, robot] = scene.radii.map((radius) => Math.max(radius * pen.camera.scale, 4));
    drawLayers({
      pen, scene, t, clip,
      shows: (layer) => !state.hidden.includes(layer),
      chosen: chosen?.scene === scene ? chosen : undefined,
      robot: robotTrace && poseAt(robotTrace, t),
      radii: { person, robot },
    });
    if (state.t > scene.end) pen.text("This run has ended.", 16, 16);
  }

  /** The timeline of the track under a pixel, or else of the encounter whose robot is there, if there is one. */
  timelineAt([x, y], state) {
    const { scene } = this, camera = this.camera(state), t = ownTime(scene, state.t);
    const away = (at) => Math.hypot(camera.toScreen(at)[0] - x, camera.toScreen(at)[1] - y);
    const bodies = [[scene.tracks, 0], [scene.pairs, 2]].flatMap(([traces, column]) =>
      present(traces, t).map((trace) => [away(poseAt(trace, t).slice(column)), trace.timeline]));
    const [distance, timeline] = bodies.sort((a, b) => a[0] - b[0])[0] ?? [Infinity];
    return distance <= Math.max(CLICK_REACH, 2 * scene.radii[0] * camera.scale) ? timeline : undefined;
  }
}

function drawLayers(frame) {
  const { pen, scene, t, shows, chosen, robot } = frame, { episode } = scene;
  const prediction = chosen && current(chosen.predictions, t);
  if (shows("view") && scene.sensor && robot?.length > 2) drawSight(pen, scene, robot);
  if (shows("traffic") && scene.traffic) drawTraffic(pen, scene.traffic);
  if (!scene.walls.length) drawGrid(pen);
  pen.lines(scene.furniture, { fill: COLOURS.furniture, stroke: "#cdd3db" });
  for (const rings of shows("area") && prediction?.area || []) pen.lines(rings, { fill: COLOURS.goal, alpha: 0.27, rule: "evenodd" });
  pen.lines(scene.walls, { stroke: COLOURS.ink, width: 2 });
  for (const [, ...at] of scene.landmarks) pen.rectangle(...pen.camera.toScreen(at).map((pixel) => pixel - 2), 4, 4, { fill: COLOURS.soft });
  if (shows("zone") && scene.zone && robot) drawZone(frame);
  drawTrails(frame);
  if (episode) drawDecision(frame);
  drawEventMarks(frame);
  drawBodies(frame);
  drawCurrentEvents(frame);
  if (episode && shows("target")) drawTarget(frame);
  if (episode && shows("goal")) drawGoals(frame);
  drawNames(frame, chosen?.kind === "track" ? prediction?.probabilities[0][0] : undefined);
  drawScale(pen);
}

const shownTracks = ({ scene, shows }) => scene.tracks.filter((trace) => shows(isFalse(trace.timeline) ? "false" : "tracks"));

/** The last seconds of each path, fading with age; and all of the chosen one so far. */
function drawTrails(frame) {
  const { pen, scene, t, clip, shows, chosen } = frame;
  const trail = (trace, stroke, width) => {
    if (trace.t.at(-1) < clip.start) return; // it is from before a cut, or from another recording
    for (const share of [1, 0.6, 0.3]) {
      const from = Math.max(t - share * STYLE.trail, trace.t[0]), to = Math.min(t, trace.t.at(-1));
      if (from < to) pen.lines([between(trace, from, to)], { stroke, width, alpha: 0.3 });
    }
  };
  if (shows("people")) for (const trace of scene.people) trail(trace, COLOURS.person, 1.5);
  if (shows("robot")) for (const trace of scene.robot) trail(trace, COLOURS.robot, 2);
  for (const trace of shownTracks(frame)) if (!isFalse(trace.timeline)) trail(trace, COLOURS.seen, 2.5);
  for (const trace of chosen?.traces.filter((one) => one.t[0] <= t) ?? []) {
    const path = between(trace, trace.t[0], t), now = path.at(-1);
    if (shows("tracks") && !isFalse(chosen)) pen.lines([path], { stroke: COLOURS.seen, width: 2.5 });
    if (now.length < 4) continue;
    if (shows("robot")) pen.lines([path.map((at) => at.slice(2))], { stroke: COLOURS.robot, width: 2.5 });
    if (t <= trace.t.at(-1)) pen.lines([[now, now.slice(2)]], { stroke: COLOURS.ink, alpha: 0.6, dash: [3, 5] });
  }
}

function drawBodies(frame) {
  const { pen, scene, t, shows, chosen, robot, radii } = frame;
  if (shows("people")) for (const trace of present(scene.people, t)) pen.disc(poseAt(trace, t), radii.person, { fill: COLOURS.person });
  if (shows("robot") && robot) drawRobot(pen, robot, radii.robot);
  for (const trace of present(shownTracks(frame), t)) {
    const at = poseAt(trace, t), { timeline } = trace;
    const ring = isFalse(timeline) ? { stroke: COLOURS.ink, width: 2, dash: [0.1, 4] } : { stroke: COLOURS.seen, width: 2.5 };
    if (timeline === chosen) pen.disc(at, radii.person + 8, { fill: ring.stroke, alpha: 0.2 });
    pen.disc(at, radii.person + 1.5, ring);
    if (isFalse(timeline)) pen.label("false", at, radii.person + 7, COLOURS.ink);
    else if (timeline === chosen && timeline.fault) pen.label(timeline.fault.name, at, radii.person + 12, COLOURS.ink, true);
  }
}

function drawRobot(pen, [x, y, heading], radius) {
  pen.disc([x, y], radius, { fill: COLOURS.robot, stroke: "#fff", width: 1.5 });
  if (heading === undefined) return;
  const metres = radius / pen.camera.scale;
  const corner = (turn, reach) => [x + Math.cos(heading + turn) * reach * metres, y + Math.sin(heading + turn) * reach * metres];
  pen.lines([[corner(0, 0.75), corner(2.45, 0.7), corner(Math.PI, 0.25), corner(-2.45, 0.7)]], { fill: "#fff" });
}

/** The landmarks' names, wherever there is room. That of the likeliest destination stands out. */
function drawNames({ pen, scene }, destination) {
  for (const [name, ...at] of scene.landmarks) if (name === destination) pen.label(name, at, 10, "#00694c", true);
  for (const [name, ...at] of scene.landmarks) if (name !== destination) pen.label(name, at, 10, COLOURS.soft);
}
