// Unpacks the scenes (scene.py), and looks things up in them by time.

const packed = Uint8Array.from(atob(byId("data").textContent), (letter) => letter.charCodeAt(0));
const unpacked = new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip")));
const { scenes, style: STYLE } = await unpacked.json();
const COLOURS = STYLE.colours;

// Numbers become references: a timeline knows its scene and its traces, and a trace knows its timeline.
for (const scene of scenes) {
  for (const timeline of scene.timelines) Object.assign(timeline, { scene, traces: [] });
  for (const trace of [...scene.tracks, ...scene.pairs]) {
    trace.timeline = scene.timelines[trace.timeline];
    trace.timeline.traces.push(trace);
  }
  scene.events = scene.episode?.events ?? [];
}
const timelines = scenes.flatMap((scene) => scene.timelines).sort((a, b) => a.start - b.start);

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const isFalse = (timeline) => timeline.fault?.name === STYLE.falseTrack;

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

/** The last of these predictions, goals or decisions that has been made by the time `t`. */
const current = (items, t) => items[latest(items, t, (item) => item.t)];

const featuredAt = (scene, t) => scene.timelines[scene.featured[latest(scene.featured, t, ([time]) => time)]?.[1]];

const present = (traces, t) => traces.filter((trace) => trace.t[0] <= t && t <= trace.t.at(-1));

function poseAt(trace, t) {
  const row = Math.max(latest(trace.t, t), 0), next = Math.min(row + 1, trace.t.length - 1);
  const along = trace.t[next] > trace.t[row] ? Math.max(t - trace.t[row], 0) / (trace.t[next] - trace.t[row]) : 0;
  return trace.at[row].map((value, axis) => value + along * (trace.at[next][axis] - value));
}

const between = (trace, from, to) =>
  [poseAt(trace, from), ...trace.at.slice(latest(trace.t, from) + 1, latest(trace.t, to) + 1), poseAt(trace, to)];

/** A timeline as lists name it. */
function listed({ name, fault, facts, predictions }) {
  const label = facts.label ?? predictions.at(-1)?.label;
  return `${fault ? "\u26a0 " : ""}${name}${label ? `: ${label}` : ""}${fault ? ` (${fault.name})` : ""}`;
}
