// Draws shapes on a canvas. Positions are on the map if there is a camera, and sizes are in CSS pixels.

class Pen {
  /** Clears the canvas, and gives it a pixel for each of the screen's. */
  constructor(canvas, camera = { toScreen: (at) => at }) {
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    Object.assign(this, { camera, context: canvas.getContext("2d"), labels: [] });
    this.context.scale(devicePixelRatio, devicePixelRatio);
    this.context.lineCap = this.context.lineJoin = "round";
  }

  lines(lines, style) {
    this.context.beginPath();
    for (const line of lines) line.forEach((at, n) => this.context[n ? "lineTo" : "moveTo"](...this.camera.toScreen(at)));
    this.finish(style);
  }

  disc(at, radius, style) {
    this.context.beginPath();
    this.context.arc(...this.camera.toScreen(at), radius, 0, 2 * Math.PI);
    this.finish(style);
  }

  /** Its corner and its size are pixels, with or without a camera. */
  rectangle(left, top, width, height, style) {
    this.context.beginPath();
    this.context.rect(left, top, width, height);
    this.finish(style);
  }

  /** The mark of a kind of event. */
  symbol(kind, at, size, alpha = 1) {
    const { context } = this, { colour, corners } = STYLE.symbols[kind], [across, down] = this.camera.toScreen(at);
    context.beginPath();
    for (const [x, y] of corners) context.lineTo(across + size * x, down - size * y);
    context.closePath();
    this.finish({ stroke: "#fff", width: 3, alpha });
    this.finish({ fill: COLOURS[colour], alpha });
  }

  /** Words so many pixels above a point, or below if negative. If others are there, only `strong` ones move on. */
  label(text, at, above, fill, strong = false) {
    const { context } = this, [x, y] = this.camera.toScreen(at), [width, height] = this.camera.size;
    if (x < 0 || x > width || y < 0 || y > height) return;
    context.font = `${strong ? "bold 12px" : "11px"} system-ui, sans-serif`;
    const half = context.measureText(text).width / 2 + 2, own = { x: clamp(x, half, width - half), y: y - above + (above < 0 ? 9 : 0), half };
    const covers = (other) => Math.abs(other.x - own.x) < other.half + half && Math.abs(other.y - own.y) < 13;
    while (strong && this.labels.some(covers)) own.y -= 14 * Math.sign(above);
    if (this.labels.some(covers)) return;
    this.labels.push(own);
    context.setLineDash([]);
    Object.assign(context, { textAlign: "center", fillStyle: fill, strokeStyle: `${COLOURS.floor}d0`, lineWidth: 3 });
    context.strokeText(text, own.x, Math.max(own.y, 11));
    context.fillText(text, own.x, Math.max(own.y, 11));
  }

  /** Words whose left end is at a pixel. */
  text(text, x, y) {
    Object.assign(this.context, { fillStyle: COLOURS.soft, font: "12px system-ui, sans-serif", textAlign: "left" });
    this.context.fillText(text, x, y);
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
