// The player: unpacks the scene, keeps the time, and connects the controls.

const byId = (id) => document.getElementById(id);
const packed = Uint8Array.from(atob(byId("data").textContent), (letter) => letter.charCodeAt(0));
const scene = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
const map = new MapView(byId("map"), scene);

// `played` counts the seconds of the clips, laid end to end; `t` is the data's own time.
let length = 0;
for (const clip of scene.clips) [clip.played, length] = [length, length + clip.end - clip.start];
const state = { played: 0, playing: false, selected: -1, frame: 0, before: 0 };

const clipNow = () => scene.clips[latest(scene.clips, state.played, (clip) => clip.played)];
const now = () => clipNow().start + state.played - clipNow().played;

function playedAt(t) {
  const clip = scene.clips[Math.max(latest(scene.clips, t, (one) => one.start), 0)];
  return clip.played + Math.min(Math.max(t, clip.start), clip.end) - clip.start;
}

function update(changes = {}) {
  if (changes.playing && !state.playing) state.before = performance.now();
  Object.assign(state, changes);
  state.played = Math.min(Math.max(state.played, 0), length);
  state.frame ||= requestAnimationFrame(draw);
}

function draw() {
  state.frame = 0;
  if (state.playing) {
    const before = state.before;
    state.before = performance.now();
    const played = state.played + Math.min(state.before - before, 250) / 1000 * byId("speed").value;
    update({ played, playing: played < length });
  }
  const t = now(), clip = clipNow();
  const featured = scene.featured[Math.max(latest(scene.featured, t, ([time]) => time), 0)]?.[1];
  const chosen = state.selected >= 0 ? state.selected : featured;
  map.draw(t, clip, chosen);
  drawPanel(byId("timeline"), scene.timelines[chosen], t);
  byId("scrub").value = state.played;
  byId("clock").textContent = clip.day ? new Date(1000 * t).toISOString().slice(11, 19) : `${t.toFixed(1)} s`;
  byId("day").textContent = clip.day && `${clip.day} \u00b7 ${Math.floor(t)} s`;
  const label = state.playing ? "Pause" : "Play";
  if (byId("play").textContent !== label) byId("play").textContent = label; // a new node would swallow a click
}

/** Behind the scrubber: the tracks in blue, the encounters in orange, and a gap where time was skipped. */
function drawActivity() {
  const canvas = byId("activity"), context = freshContext(canvas), scale = canvas.clientWidth / length;
  const bar = (from, to, top, height) => context.fillRect(from * scale, top, Math.max((to - from) * scale, 1), height);
  context.fillStyle = "#edf0f3";
  bar(0, length, 4, 28);
  context.fillStyle = "#fff";
  for (const clip of scene.clips.length < 100 ? scene.clips.slice(1) : []) bar(clip.played, clip.played + 2 / scale, 4, 28);
  for (const timeline of scene.timelines) {
    const isTrack = timeline.kind === "track";
    Object.assign(context, { fillStyle: isTrack ? COLOURS.seen : COLOURS.robot, globalAlpha: isTrack ? 0.4 : 0.85 });
    bar(playedAt(timeline.start), playedAt(timeline.end), isTrack ? 8 : 22, isTrack ? 12 : 6);
  }
}

function select(selected, jump) {
  byId("choice").value = selected;
  update({ selected, ...(jump && selected >= 0 ? { played: playedAt(scene.timelines[selected].start) } : {}) });
}

const inOrder = (kind) => [...scene.timelines.entries()].filter(([, timeline]) => timeline.kind === kind).sort((a, b) => a[1].start - b[1].start);

/** The first encounter that is still to come, or else the very first. Several may begin at once. */
function nextEncounter() {
  const all = inOrder("encounter"), place = all.findIndex(([number]) => number === state.selected);
  const isAhead = ([, timeline], n) => playedAt(timeline.start) > state.played || (playedAt(timeline.start) === state.played && n > place);
  if (all.length) select((all.find(isAhead) ?? all[0])[0], true);
}

const togglePlay = () => update({ playing: !state.playing, played: state.played < length ? state.played : 0 });
const zoom = (...how) => { map.zoomBy(...how); update(); };
const fit = () => { map.fit(); update(); };

for (const kind of ["encounter", "track"]) {
  const describe = (timeline) => [timeline.name, timeline.facts.label ?? timeline.predictions.at(-1)?.label].filter(Boolean).join(": ");
  const options = inOrder(kind).map(([number, timeline]) => new Option(describe(timeline), number));
  if (options.length) byId("choice").append(element("optgroup", { label: `${kind}s (${options.length})` }, ...options));
}
byId("choice").onchange = (event) => select(+event.target.value, true);
byId("scrub").max = length;
byId("scrub").oninput = (event) => update({ played: +event.target.value });
byId("play").onclick = togglePlay;
byId("next").onclick = nextEncounter;
byId("closer").onclick = () => zoom(1.5);
byId("further").onclick = () => zoom(1 / 1.5);
byId("fit").onclick = fit;

let dragged = 0;
map.canvas.onpointerdown = (event) => {
  dragged = 0;
  map.canvas.setPointerCapture(event.pointerId);
};
map.canvas.onpointermove = (event) => {
  if (!map.canvas.hasPointerCapture(event.pointerId)) return;
  map.shift = [map.shift[0] + event.movementX, map.shift[1] + event.movementY];
  dragged += Math.hypot(event.movementX, event.movementY);
  update();
};
map.canvas.onclick = (event) => { if (dragged < 4) select(map.timelineAt(event.offsetX, event.offsetY, now()), false); };
map.canvas.onwheel = (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY);
};

const KEYS = {
  " ": togglePlay,
  ArrowLeft: () => update({ played: state.played - 1 }),
  ArrowRight: () => update({ played: state.played + 1 }),
  n: nextEncounter,
  N: nextEncounter,
  "+": () => zoom(1.5),
  "-": () => zoom(1 / 1.5),
  0: fit,
  Escape: () => select(-1, false),
};
onkeydown = (event) => {
  if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select")) return;
  event.preventDefault();
  KEYS[event.key]();
};

/** A link may end in #track=NAME or #encounter=NAME, and in #t=SECONDS, which pauses there. */
function followLink() {
  const link = new URLSearchParams(location.hash.slice(1)), t = parseFloat(link.get("t"));
  select(scene.timelines.findIndex((timeline) => link.get(timeline.kind) === timeline.name), true);
  update(Number.isFinite(t) ? { played: playedAt(t), playing: false } : { playing: !matchMedia("(prefers-reduced-motion)").matches });
}
onhashchange = followLink;
new ResizeObserver(() => { drawActivity(); update(); }).observe(map.canvas);
followLink();
