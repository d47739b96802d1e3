// Which part of the map a canvas shows. `pan` is in metres from the middle of the clip's box, and null while the
// camera follows somebody. Nothing here depends on earlier frames, so a link restores the view exactly.

const ZOOMS = [0.1, 64];
const MARGIN = 24; // pixels that a fitted map leaves free, on both sides together
const LARGEST_FIT = 120; // pixels in a metre, so that a short recording is not blown up
const ELBOW_ROOM = 0.5; // m between whom the camera follows and the edge of the canvas
const STEADYING = [-0.6, -0.3, 0, 0.3, 0.6]; // s; the camera follows the mean of these poses, since tracks jitter

const fitScale = (width, height, [left, bottom, right, top]) =>
  Math.min(Math.max(width - MARGIN, 40) / (right - left), Math.max(height - MARGIN, 40) / (top - bottom), LARGEST_FIT);

class Camera {
  /** `followed` is a trace to keep in view, if there is one. That of an encounter has both bodies. */
  constructor(canvas, box, zoom, pan, followed, t) {
    this.size = [canvas.clientWidth, canvas.clientHeight];
    this.scale = zoom * fitScale(...this.size, box);
    this.middle = [0, 1].map((axis) => (box[axis] + box[axis + 2]) / 2);
    this.centre = this.middle.map((middle, axis) =>
      pan ? middle + pan[axis] : followed ? this.follow(followed, t, axis, box) : middle);
  }

  /** Centre on the trace, but show no more than needed of what lies outside the box. */
  follow(trace, t, axis, box) {
    const half = this.size[axis] / 2 / this.scale, reach = Math.max(half - ELBOW_ROOM, 0);
    const midpoint = (pose) => (pose[axis] + pose[pose.length > 3 ? axis + 2 : axis]) / 2;
    const steady = STEADYING.reduce((sum, offset) => sum + midpoint(poseAt(trace, t + offset)), 0) / STEADYING.length;
    const [low, high] = [box[axis] + half, box[axis + 2] - half], now = poseAt(trace, t)[axis];
    return clamp(low < high ? clamp(steady, low, high) : this.middle[axis], now - reach, now + reach);
  }

  toScreen([x, y]) {
    return [this.size[0] / 2 + (x - this.centre[0]) * this.scale, this.size[1] / 2 - (y - this.centre[1]) * this.scale];
  }

  /** The `pan` after the camera has moved by these pixels, to the right and down. */
  panned(across, down) {
    return [this.centre[0] + across / this.scale - this.middle[0], this.centre[1] - down / this.scale - this.middle[1]];
  }

  /** The `pan` that keeps the point under a pixel in place, while zooming by this factor. */
  pannedToKeep([x, y], factor) {
    return this.panned((x - this.size[0] / 2) * (1 - 1 / factor), (y - this.size[1] / 2) * (1 - 1 / factor));
  }
}
