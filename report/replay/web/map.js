// Draws a Scene (scene.py) at one time, on a canvas that can be zoomed and dragged.

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const COLOURS = Object.fromEntries(
  ["ink", "soft", "line", "floor", "furniture", "seen", "robot", "person", "sight", "area"].map((name) => [name, colour(name)]),
);

/** The index of the last item whose time is `t` or earlier, or -1. */
function latest(items, t, time = (item) => item) {
  let low = 0, high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (time(items[middle]) <= t) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

const isPresent = (trace, t) => trace.t[0] <= t && t <= trace.t.at(-1);

function poseAt(trace, t) {
  const row = Math.max(latest(trace.t, t), 0), next = Math.min(row + 1, trace.t.length - 1);
  const along = trace.t[next] > trace.t[row] ? Math.max(t - trace.t[row], 0) / (trace.t[next] - trace.t[row]) : 0;
  return trace.at[row].map((value, axis) => value + along * (trace.at[next][axis] - value));
}

const between = (trace, from, to) =>
  [poseAt(trace, from), ...trace.at.slice(latest(trace.t, from) + 1, latest(trace.t, to) + 1), poseAt(trace, to)];

/** A cleared context with a pixel for each of the screen's, that is drawn on in CSS pixels. */
function freshContext(canvas) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.lineCap = context.lineJoin = "round";
  return context;
}

class MapView {
  constructor(canvas, scene) {
    Object.assign(this, { canvas, scene });
    this.segments = scene.walls.flatMap((wall) => wall.slice(1).map((end, n) => [wall[n], end]));
    this.fit();
  }

  fit() {
    this.zoom = 1;
    this.shift = [0, 0];
  }

  /** Zoom, keeping the point under the pixel `x`, `y` in place. */
  zoomBy(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    factor = Math.min(Math.max(this.zoom * factor, 0.25), 64) / this.zoom;
    const from = [x - this.canvas.clientWidth / 2, y - this.canvas.clientHeight / 2];
    this.shift = this.shift.map((shift, axis) => from[axis] + (shift - from[axis]) * factor);
    this.zoom *= factor;
  }

  toScreen([x, y]) {
    return [this.origin[0] + x * this.scale, this.origin[1] - y * this.scale];
  }

  /** The timeline of the track under a pixel, or else of the encounter whose robot is there; or -1. */
  timelineAt(x, y, t) {
    const away = (at) => Math.hypot(this.toScreen(at)[0] - x, this.toScreen(at)[1] - y);
    const bodies = [[this.scene.tracks, 0], [this.scene.pairs, 2]].flatMap(([traces, column]) =>
      traces.filter((trace) => isPresent(trace, t)).map((trace) => [away(poseAt(trace, t).slice(column)), trace.timeline]));
    const [distance, timeline] = bodies.sort((a, b) => a[0] - b[0])[0] ?? [Infinity];
    return distance <= Math.max(16, 0.4 * this.scale) ? timeline : -1;
  }

  draw(t, clip, chosen) {
    const { scene, canvas } = this, [left, bottom, right, top] = clip.box;
    const width = canvas.clientWidth, height = canvas.clientHeight;
    this.context = freshContext(canvas);
    this.scale = this.zoom * Math.min((width - 24) / (right - left), Math.max(height - 96, 40) / (top - bottom), 120);
    this.origin = [
      width / 2 + this.shift[0] - this.scale * (left + right) / 2,
      height / 2 + this.shift[1] + this.scale * (bottom + top) / 2,
    ];
    const present = (traces) => traces.filter((trace) => isPresent(trace, t));
    const timeline = scene.timelines[chosen];
    const prediction = timeline && t <= timeline.end + 1 ? timeline.predictions[latest(timeline.predictions, t, (one) => one.t)] : undefined;

    for (const trace of present(scene.robot)) if (scene.sensor && trace.at[0].length > 2) this.drawSight(poseAt(trace, t));
    if (!scene.walls.length) this.drawGrid();
    this.paint(scene.furniture, { fill: COLOURS.furniture, stroke: "#cdd3db" });
    for (const rings of prediction?.area ?? []) this.paint(rings, { fill: COLOURS.area, alpha: 0.27, rule: "evenodd" });
    this.paint(scene.walls, { stroke: COLOURS.ink, width: 2 });
    this.drawLandmarks(timeline?.kind === "track" ? prediction?.probabilities[0][0] : undefined);

    const [person, robot] = scene.radii.map((radius) => Math.max(radius * this.scale, 4));
    for (const trace of scene.people) this.drawTrail(trace, t, COLOURS.person, 1.5);
    for (const trace of scene.robot) this.drawTrail(trace, t, COLOURS.robot, 2);
    for (const trace of scene.tracks) this.drawTrail(trace, t, COLOURS.seen, 2.5);
    if (timeline && t <= timeline.end + 1) this.drawChosen(chosen, t);
    for (const trace of present(scene.people)) this.disc(poseAt(trace, t), person, { fill: COLOURS.person });
    for (const trace of present(scene.robot)) this.drawRobot(poseAt(trace, t), robot);
    for (const trace of present(scene.tracks)) {
      if (trace.timeline === chosen) this.disc(poseAt(trace, t), person + 8, { fill: COLOURS.seen, alpha: 0.2 });
      this.disc(poseAt(trace, t), person + 1.5, { stroke: COLOURS.seen, width: 2.5 });
    }
    this.drawScale();
  }

  /** The sensor's sector, out of which the shadow of each wall is erased. */
  drawSight([x, y, heading]) {
    const { context } = this, [range, field] = this.scene.sensor, centre = this.toScreen([x, y]);
    context.beginPath();
    context.moveTo(...centre);
    context.arc(...centre, range * this.scale, -heading - field / 2, -heading + field / 2);
    this.finish({ fill: COLOURS.sight });
    const shadows = this.segments.flatMap((ends) => {
      if ([x, y].some((own, axis) => ends.every((end) => end[axis] > own + range) || ends.every((end) => end[axis] < own - range))) return [];
      const [a, b] = ends.map(([ex, ey]) => Math.atan2(ey - y, ex - x));
      const turn = Math.atan2(Math.sin(b - a), Math.cos(b - a));
      const far = 2 * Math.max(range, ...ends.map(([ex, ey]) => Math.hypot(ex - x, ey - y)));
      const beyond = [b, a + turn / 2, a].map((angle) => [x + far * Math.cos(angle), y + far * Math.sin(angle)]);
      return [turn > 0 ? [...ends, ...beyond] : [...ends, ...beyond].reverse()]; // wound alike, so that overlaps add
    });
    context.globalCompositeOperation = "destination-out";
    this.paint(shadows, { fill: "#000" });
    context.globalCompositeOperation = "source-over";
  }

  drawLandmarks(goal) {
    const { context } = this, taken = [];
    Object.assign(context, { textAlign: "center", strokeStyle: `${COLOURS.floor}b0`, lineWidth: 3 });
    for (const [name, x, y] of this.scene.landmarks.toSorted((a, b) => (b[0] === goal) - (a[0] === goal))) {
      const [across, down] = this.toScreen([x, y]), size = name === goal ? 4 : 2;
      context.font = name === goal ? "bold 13px system-ui, sans-serif" : "11px system-ui, sans-serif";
      context.fillStyle = name === goal ? "#00694c" : COLOURS.soft;
      context.fillRect(across - size, down - size, 2 * size, 2 * size);
      const half = context.measureText(name).width / 2 + 2;
      if (taken.some((other) => Math.abs(other.across - across) < other.half + half && Math.abs(other.down - down) < 12)) continue;
      taken.push({ across, down, half });
      context.strokeText(name, across, down - 10);
      context.fillText(name, across, down - 10);
    }
  }

  /** The last seconds of a path, fading with age. */
  drawTrail(trace, t, stroke, width) {
    for (const share of [1, 0.6, 0.3]) {
      const from = Math.max(t - share * this.scene.trail, trace.t[0]), to = Math.min(t, trace.t.at(-1));
      if (from < to) this.paint([between(trace, from, to)], { stroke, width, alpha: 0.3 });
    }
  }

  /** All of the chosen path so far; of an encounter, both paths and the line between the two. */
  drawChosen(chosen, t) {
    for (const trace of [...this.scene.tracks, ...this.scene.pairs].filter((one) => one.timeline === chosen && one.t[0] <= t)) {
      const path = between(trace, trace.t[0], t), now = path.at(-1);
      this.paint([path], { stroke: COLOURS.seen, width: 2.5 });
      if (now.length < 4) continue;
      this.paint([path.map((at) => at.slice(2))], { stroke: COLOURS.robot, width: 2.5 });
      if (isPresent(trace, t)) this.paint([[now, now.slice(2)]], { stroke: COLOURS.ink, alpha: 0.6, dash: [3, 5] });
    }
  }

  drawRobot([x, y, heading], radius) {
    this.disc([x, y], radius, { fill: COLOURS.robot, stroke: "#fff", width: 1.5 });
    if (heading === undefined) return;
    const corner = (turn, reach) => [Math.cos, Math.sin].map((f, axis) => [x, y][axis] + f(heading + turn) * reach * radius / this.scale);
    this.paint([[corner(0, 0.75), corner(2.45, 0.7), corner(Math.PI, 0.25), corner(-2.45, 0.7)]], { fill: "#fff" });
  }

  /** A round number of metres that is at least this many pixels long. */
  metres(pixels) {
    const decade = 10 ** Math.floor(Math.log10(pixels / this.scale));
    return decade * [1, 2, 5, 10].find((factor) => factor * decade * this.scale >= pixels * 0.999);
  }

  drawGrid() {
    const { context, canvas } = this, step = this.metres(50) * this.scale;
    context.fillStyle = COLOURS.line;
    for (let x = this.origin[0] % step; x < canvas.clientWidth; x += step) context.fillRect(x, 0, 1, canvas.clientHeight);
    for (let y = this.origin[1] % step; y < canvas.clientHeight; y += step) context.fillRect(0, y, canvas.clientWidth, 1);
  }

  drawScale() {
    const { context } = this, metres = this.metres(50), down = this.canvas.clientHeight - 16;
    Object.assign(context, { fillStyle: COLOURS.soft, font: "12px system-ui, sans-serif", textAlign: "left" });
    context.fillRect(18, down, metres * this.scale, 2);
    context.fillText(`${+metres.toPrecision(1)} m`, 24 + metres * this.scale, down + 5);
  }

  disc(at, radius, style) {
    this.context.beginPath();
    this.context.arc(...this.toScreen(at), radius, 0, 2 * Math.PI);
    this.finish(style);
  }

  paint(lines, style) {
    this.context.beginPath();
    for (const line of lines) line.forEach((at, n) => this.context[n ? "lineTo" : "moveTo"](...this.toScreen(at)));
    this.finish(style);
  }

  finish({ fill, stroke, width = 1, alpha = 1, dash = [], rule = "nonzero" }) {
    const { context } = this;
    Object.assign(context, { fillStyle: fill, strokeStyle: stroke, lineWidth: width, globalAlpha: alpha });
    context.setLineDash(dash);
    if (fill) context.fill(rule);
    if (stroke) context.stroke();
    context.globalAlpha = 1;
  }
}
