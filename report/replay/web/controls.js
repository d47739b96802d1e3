// Connects the buttons, the mouse, the keyboard and the address to the player, and starts it.

const ZOOM_STEP = 1.5;
const PAN_STEP = 60, SCROLL_STEP = 60; // pixels
const DRAG = 4; // pixels that the pointer must move before a click becomes a drag

const pixelOf = (event) => [event.offsetX, event.offsetY];
const scrollPanel = (pixels) => (byId("panel").scrollHeight > byId("panel").clientHeight ? byId("panel") : window).scrollBy(0, pixels);
const nextEncounter = (direction) => jumpTo(neighbour(shownTimelines("encounter"), direction));

/** Each key does the same wherever the focus is. Enter presses a button, and up and down choose in a list. */
const KEYS = {
  " ": togglePlay,
  arrowleft: () => moveBy(-1),
  arrowright: () => moveBy(1),
  ",": () => moveBy(-0.1),
  ".": () => moveBy(0.1),
  home: () => update({ t: clips[0].start }),
  end: () => update({ t: clips.at(-1).end }),
  n: () => nextEncounter(1),
  p: () => nextEncounter(-1),
  t: () => jumpTo(nextFeatured()),
  e: () => showEvent(nextEvent()),
  "+": () => zoomBy(ZOOM_STEP),
  "=": () => zoomBy(ZOOM_STEP),
  "-": () => zoomBy(1 / ZOOM_STEP),
  0: () => update({ zoom: 1, pan: null }),
  arrowup: () => scrollPanel(-SCROLL_STEP),
  arrowdown: () => scrollPanel(SCROLL_STEP),
  pageup: () => scrollPanel(-0.8 * byId("panel").clientHeight),
  pagedown: () => scrollPanel(0.8 * byId("panel").clientHeight),
  escape: () => update(state.notice ? { notice: "" } : { selected: null }),
  "?": () => byId("key").showModal(),
};
const KEYS_WITH_SHIFT = {
  arrowleft: () => panBy(-PAN_STEP, 0),
  arrowright: () => panBy(PAN_STEP, 0),
  arrowup: () => panBy(0, -PAN_STEP),
  arrowdown: () => panBy(0, PAN_STEP),
};
const BUTTONS = { play: " ", next: "n", skip: "t", "next-event": "e", closer: "+", further: "-", fit: "0", dismiss: "escape", help: "?" };

function actionOf(event) {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey || byId("key").open) return undefined;
  if (event.shiftKey && KEYS_WITH_SHIFT[key]) return KEYS_WITH_SHIFT[key];
  return event.target.matches("select") && ["arrowup", "arrowdown"].includes(key) ? undefined : KEYS[key];
}

onkeydown = (event) => {
  const action = actionOf(event);
  if (action) event.preventDefault();
  action?.();
};
for (const [id, key] of Object.entries(BUTTONS)) byId(id).onclick = () => KEYS[key]();
for (const button of all("[data-layer]")) button.onclick = () => toggleLayer(button.dataset.layer);
for (const event of scenes.flatMap((scene) => scene.events)) event.button.onclick = () => showEvent(event);
byId("key").onclick = (event) => {
  const { left, right, top, bottom } = byId("key").getBoundingClientRect(), { clientX: x, clientY: y } = event;
  if (x < left || x > right || y < top || y > bottom) byId("key").close();
};
byId("choice").onchange = ({ target }) => (timelines[target.value] ? jumpTo(timelines[target.value]) : update({ selected: null }));
byId("scrub").max = duration;
byId("scrub").oninput = ({ target }) => update({ t: timeAt(+target.value) });
byId("scrub").onpointermove = (event) => { event.target.title = timeBarWords(byId("activity"), shownScenes(), pixelOf(event)); };

for (const map of maps) {
  const { canvas } = map;
  let grip = null; // where the pointer went down, and the camera at that time
  let dragged = false;
  canvas.onpointerdown = (event) => {
    [grip, dragged] = [{ x: event.clientX, y: event.clientY, camera: map.camera(state) }, false];
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    canvas.style.cursor = map.timelineAt(pixelOf(event), state) ? "pointer" : "";
    if (!canvas.hasPointerCapture(event.pointerId)) return;
    const [across, down] = [grip.x - event.clientX, grip.y - event.clientY];
    dragged ||= Math.hypot(across, down) >= DRAG;
    if (dragged) update({ pan: grip.camera.panned(across, down) });
  };
  canvas.onclick = (event) => {
    const selected = !dragged && map.timelineAt(pixelOf(event), state);
    if (selected) select(selected);
  };
  canvas.ondblclick = (event) => zoomBy(ZOOM_STEP, map, pixelOf(event));
  canvas.onwheel = (event) => {
    event.preventDefault();
    zoomBy(Math.exp(-event.deltaY / 400), map, pixelOf(event));
  };
}

onhashchange = (event) => {
  update(stateOf(new URL(event.newURL).hash));
  layOut();
};
const resizing = new ResizeObserver(layOut);
for (const node of [document.querySelector("main"), byId("activity")]) resizing.observe(node);
layOut();
