// The player: its state, what can be done to it, and the drawing of the whole page from it.

const CAPTION = 30; // pixels above each map, when there are two
const LONGEST_FRAME = 250; // ms; after a longer wait, as in a hidden tab, the replay does not leap ahead

const state = stateOf(location.hash); // t, playing, selected, zoom, pan, hidden and notice
const maps = all("main figure").map((figure, n) => new MapView(figure, scenes[n]));
const listGroups = fillList(byId("choice"));
const animation = { frame: 0, before: performance.now(), reveal: state.selected && byId("choice") };
all(".story").forEach((story, n) => all("button", story).forEach((button, number) => { scenes[n].events[number].button = button; }));

const shownScenes = () => (state.hidden.includes("beside") ? scenes.slice(0, 1) : scenes);
const shownTimelines = (kind) => timelines.filter((one) => one.kind === kind && shownScenes().includes(one.scene));
const shownEvents = () => shownScenes().flatMap((scene) => scene.events).sort((a, b) => a.t - b.t);

function update(changes = {}) {
  if (changes.playing && !state.playing) animation.before = performance.now();
  Object.assign(state, "t" in changes ? { notice: "" } : {}, changes);
  const { selected } = state;
  if (selected && !(isNear(selected, state.t) && shownScenes().includes(selected.scene))) state.selected = null;
  animation.frame ||= requestAnimationFrame(draw);
}

// What the user can do

const moveBy = (step) => update({ t: timeAt(playedAt(state.t) + step) });
const togglePlay = () => update({ playing: !state.playing, t: state.t < clips.at(-1).end ? state.t : clips[0].start });
const panBy = (across, down) => update({ pan: maps[0].camera(state).panned(across, down) });

function select(selected, changes = {}) {
  update({ selected, ...changes });
  animation.reveal = byId("choice");
}

const jumpTo = (timeline) => timeline && select(timeline, { t: playable(timeline.start), pan: null });

function showEvent(event) {
  if (!event) return;
  update({ t: playable(event.t), playing: false, selected: null, pan: null });
  animation.reveal = event.button;
}

/** The first of these timelines after the present, or the last before it. Several may begin at once. It wraps round. */
function neighbour(candidates, direction = 1) {
  const ordered = direction > 0 ? candidates : candidates.toReversed(), place = ordered.indexOf(state.selected);
  const lead = (timeline) => direction * (playable(timeline.start) - state.t);
  return ordered.find((one, n) => n !== place && (lead(one) > 0 || (lead(one) === 0 && n > place))) ?? ordered[0];
}

/** The next track or encounter that the panel would show by itself. */
function nextFeatured() {
  const featured = new Set(shownScenes().flatMap((scene) => scene.featured.map(([, number]) => scene.timelines[number])));
  return neighbour(timelines.filter((timeline) => featured.has(timeline)));
}

const nextEvent = () => shownEvents().find((event) => event.t > state.t && state.t < clips.at(-1).end) ?? shownEvents()[0];

/** Without a `pixel` of a map to zoom in on, it zooms in on the selection. So does the wheel, until the map is panned. */
function zoomBy(factor, map, pixel) {
  const zoom = clamp(state.zoom * factor, ...ZOOMS);
  if (state.selected && !(pixel && state.pan)) update({ zoom, pan: null });
  else update({ zoom, pan: pixel ? map.camera(state).pannedToKeep(pixel, zoom / state.zoom) : state.pan });
}

function toggleLayer(name) {
  update({ hidden: LAYERS.filter((layer) => state.hidden.includes(layer) !== (layer === name)) });
  layOut();
}

// Drawing

/** What changes only with the size of the window, or with the scenes and layers that are shown. */
function layOut() {
  const shown = shownScenes(), main = document.querySelector("main"), { clientWidth: width, clientHeight: height } = main;
  scenes.forEach((scene, n) => {
    for (const node of [maps[n].figure, ...listGroups[n]]) node.hidden = node.disabled = !shown.includes(scene);
    all(".story")[n].hidden = !(scene.episode && shown.includes(scene));
  });
  const { box } = clips[0];
  main.classList.toggle("stacked", fitScale(width, height / 2 - CAPTION, box) > fitScale(width / 2, height - CAPTION, box));
  for (const button of all("[data-layer]")) button.setAttribute("aria-pressed", !state.hidden.includes(button.dataset.layer));
  byId("runs").hidden = shown.length < 2;
  byId("next").hidden = !shownTimelines("encounter").length;
  byId("next-event").hidden = !shownEvents().length;
  drawTimeBar(byId("activity"), shown);
  update();
}

function draw() {
  animation.frame = 0;
  if (state.playing) {
    const before = animation.before;
    animation.before = performance.now();
    moveBy(Math.min(animation.before - before, LONGEST_FRAME) / 1000 * byId("speed").value);
    state.playing = state.t < clips.at(-1).end;
  }
  const { t, selected, notice } = state;
  const chosen = selected ?? shownScenes().map((scene) => featuredAt(scene, ownTime(scene, t))).find(Boolean);
  byId("notice").hidden = !notice;
  setText(byId("notice").firstChild, notice);
  for (const map of maps) if (!map.figure.hidden) map.draw(state, chosen);
  drawAside(chosen);
  if (animation.reveal) reveal(animation.reveal);
  animation.reveal = null;
  drawFooter();
  showLink(notice ? "" : linkOf(state)); // a link that missed stays, so that it can be corrected
}

function drawAside(chosen) {
  const { t } = state, value = String(timelines.indexOf(state.selected));
  for (const scene of scenes) {
    for (const event of scene.events) event.button.setAttribute("aria-current", isGoingOn(event, ownTime(scene, t)));
  }
  if (byId("choice").value !== value) byId("choice").value = value;
  byId("timeline").hidden = !chosen;
  byId("idle").hidden = Boolean(chosen);
  if (chosen) return drawPanel(byId("timeline"), chosen, ownTime(chosen.scene, t));
  const next = nextFeatured();
  byId("skip").hidden = !next;
  if (next) setText(byId("skip"), `Go to ${next.start > t ? "the next" : "the first"} ${next.kind}`);
}

/** Scrolls the panel to a part that is not in its upper half. `scrollIntoView` would move a phone's whole page. */
function reveal(node) {
  const panel = byId("panel"), top = node.offsetTop - panel.scrollTop;
  if (top < 0 || top > panel.clientHeight / 2) panel.scrollTop = node.offsetTop - 12;
}

function drawFooter() {
  const [large, small] = clockTexts(state.t);
  byId("scrub").value = playedAt(state.t);
  byId("scrub").setAttribute("aria-valuetext", large);
  setText(byId("clock"), large);
  setText(byId("day"), small);
  setText(byId("play"), state.playing ? "Pause" : "Play");
}
