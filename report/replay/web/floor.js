// The layers that lie on the floor: the robot's view, the traffic, the grid, and the scale.

const ARROW_SPACING = 20; // pixels, at least, between the arrows of the traffic
const FULL_CIRCLE = 6.28; // rad, as the scene rounds it
const DARKEST_TRAFFIC = 0.55; // its opacity, at which bodies still stand out

/** The sensor's sector, out of which the shadow of each wall is erased. So it must be drawn first. */
function drawSight(pen, scene, [x, y, heading]) {
  const { context, camera } = pen, [range, field] = scene.sensor, centre = camera.toScreen([x, y]);
  context.beginPath();
  if (field < FULL_CIRCLE) context.moveTo(...centre); // or else the two edges would leave a seam
  context.arc(...centre, range * camera.scale, -heading - field / 2, -heading + field / 2);
  pen.finish({ fill: COLOURS.sight });
  scene.segments ??= scene.walls.flatMap((wall) => wall.slice(1).map((end, n) => [wall[n], end]));
  const isBeyond = (ends, own, axis) => [1, -1].some((side) => ends.every((end) => side * (end[axis] - own) > range));
  const shadows = scene.segments.filter((ends) => !isBeyond(ends, x, 0) && !isBeyond(ends, y, 1)).map((ends) => {
    const [a, b] = ends.map(([ex, ey]) => Math.atan2(ey - y, ex - x));
    const turn = Math.atan2(Math.sin(b - a), Math.cos(b - a));
    const far = 2 * Math.max(range, ...ends.map(([ex, ey]) => Math.hypot(ex - x, ey - y)));
    const beyond = [b, a + turn / 2, a].map((angle) => [x + far * Math.cos(angle), y + far * Math.sin(angle)]);
    return turn > 0 ? [...ends, ...beyond] : [...ends, ...beyond].reverse(); // wound alike, so that overlaps add
  });
  context.globalCompositeOperation = "destination-out";
  pen.lines(shadows, { fill: "#000" });
  context.globalCompositeOperation = "source-over";
}

/** A pixel for each cell of a TrafficLayer (traffic.py). */
function trafficPicture({ shades }) {
  const picture = element("canvas", { width: shades[0].length, height: shades.length }), context = picture.getContext("2d");
  context.fillStyle = COLOURS.traffic;
  shades.toReversed().forEach((cells, row) => cells.forEach((shade, column) => {
    context.globalAlpha = DARKEST_TRAFFIC * shade / STYLE.shades;
    if (shade) context.fillRect(column, row, 1, 1);
  }));
  return picture;
}

function drawTraffic(pen, traffic) {
  const { context, camera } = pen, [left, bottom, right, top] = traffic.box, side = (top - bottom) / traffic.ways.length;
  traffic.picture ??= trafficPicture(traffic);
  context.drawImage(traffic.picture, ...camera.toScreen([left, top]), (right - left) * camera.scale, (top - bottom) * camera.scale);
  const stride = Math.ceil(ARROW_SPACING / (side * camera.scale)), length = Math.min(0.4 * stride * side, 12 / camera.scale);
  const arrows = [];
  for (let row = 0; row < traffic.ways.length; row += stride) {
    for (let column = 0; column < traffic.ways[row].length; column += stride) {
      const x = left + (column + 0.5) * side, y = bottom + (row + 0.5) * side;
      for (let way = 0; traffic.ways[row][column] >> way; way++) {
        if (!(traffic.ways[row][column] >> way & 1)) continue;
        const at = (share, turn = 0) =>
          [x + share * length * Math.cos(way * Math.PI / 4 + turn), y + share * length * Math.sin(way * Math.PI / 4 + turn)];
        arrows.push([at(0), at(1)], [at(0.7, 0.4), at(1), at(0.7, -0.4)]);
      }
    }
  }
  pen.lines(arrows, { stroke: COLOURS.traffic, alpha: 0.6 });
}

/** A round number of metres that is at least 50 pixels long. */
function roundMetres({ scale }) {
  const decade = 10 ** Math.floor(Math.log10(50 / scale));
  return decade * [1, 2, 5, 10].find((factor) => factor * decade * scale >= 49.9);
}

function drawGrid(pen) {
  const { camera } = pen, [width, height] = camera.size, [across, down] = camera.toScreen([0, 0]);
  const step = roundMetres(camera) * camera.scale;
  for (let x = across % step; x < width; x += step) pen.rectangle(x, 0, 1, height, { fill: COLOURS.line });
  for (let y = down % step; y < height; y += step) pen.rectangle(0, y, width, 1, { fill: COLOURS.line });
}

function drawScale(pen) {
  const { camera } = pen, metres = roundMetres(camera), down = camera.size[1] - 10;
  pen.rectangle(16, down, metres * camera.scale, 2, { fill: COLOURS.soft });
  pen.text(`${+metres.toPrecision(1)} m`, 22 + metres * camera.scale, down + 5);
}
