// The part of the address after #, which holds what the replay shows. For example:
// #t=36005.2&track=12&run=2&zoom=2.25&pan=1.5,-3&hide=view,people

const LAYERS = all("[data-layer]").map((button) => button.dataset.layer);
const LINK_KEYS = ["t", "track", "encounter", "run", "zoom", "pan", "hide"];
const LINGER = 2; // s around a timeline in which it stays selected

/** Whether a timeline may be selected at this time. It may not in another recording, or after a cut. */
function isNear(timeline, clock) {
  const t = ownTime(timeline.scene, clock), clip = clipAt(t);
  return timeline.start <= Math.min(t + LINGER, clip.end) && timeline.end >= Math.max(t - LINGER, clip.start);
}

function linkOf({ t, selected, zoom, pan, hidden }) {
  const rounded = (value) => +value.toFixed(2), link = new URLSearchParams({ t: rounded(t) });
  if (selected) link.set(selected.kind, selected.name);
  if (selected && selected.scene !== scenes[0]) link.set("run", scenes.indexOf(selected.scene) + 1);
  if (zoom !== 1) link.set("zoom", rounded(zoom));
  if (pan) link.set("pan", pan.map(rounded));
  if (hidden.length) link.set("hide", hidden);
  return `#${link}`.replaceAll("%2C", ",").replaceAll("%2F", "/");
}

/** The state that a link asks for, as far as this replay has it. `notice` says what it does not have. */
function stateOf(hash) {
  const link = new URLSearchParams(hash.slice(1)), misses = [];
  const numbers = (key, count, isValid = () => true) => {
    if (!link.has(key)) return null;
    const values = link.get(key).split(",").map((text) => (text.trim() ? Number(text) : NaN));
    if (values.length === count && values.every((value) => Number.isFinite(value) && isValid(value))) return values;
    misses.push(`The link's \u201c${key}=${link.get(key)}\u201d is not a valid value.`);
    return null;
  };
  for (const key of link.keys()) {
    if (!LINK_KEYS.includes(key)) misses.push(`A link cannot have \u201c${key}\u201d. It can have ${LINK_KEYS.join(", ")}.`);
  }
  const asked = numbers("t", 1)?.[0], scene = scenes[(numbers("run", 1, (run) => scenes[run - 1])?.[0] ?? 1) - 1];
  let selected = linkedTimeline(link, scene, misses);
  const t = playable(asked ?? selected?.start ?? scenes[0].opening);
  if (Math.abs(t - asked) > 0.05) misses.push(missedTime(asked, t));
  if (selected && !isNear(selected, t)) {
    misses.push(`The ${selected.kind} ${selected.name} is not there at this time. It lasts from ${seconds(selected.start)} to ${seconds(selected.end)}.`);
    selected = null;
  }
  const hidden = link.get("hide")?.split(",").filter(Boolean) ?? [];
  for (const name of hidden) if (!LAYERS.includes(name)) misses.push(`This replay has no layer \u201c${name}\u201d.`);
  return {
    t, selected,
    zoom: clamp(numbers("zoom", 1, (zoom) => zoom > 0)?.[0] ?? 1, ...ZOOMS),
    pan: numbers("pan", 2),
    hidden: hidden.filter((name) => LAYERS.includes(name) && (name !== "beside" || scene === scenes[0])),
    notice: misses.join(" "),
    playing: !link.has("t") && !misses.length && !matchMedia("(prefers-reduced-motion)").matches,
  };
}

function linkedTimeline(link, scene, misses) {
  const found = ["track", "encounter"].filter((kind) => link.has(kind)).map((kind) => {
    const own = timelines.filter((one) => one.scene === scene && one.kind === kind);
    const timeline = own.find((one) => one.name === link.get(kind));
    const others = own.length > 1 ? `Its ${own.length} ${kind}s run from ${own[0].name} to ${own.at(-1).name}.`
      : own.length ? `Its only ${kind} is ${own[0].name}.` : `It has no ${kind}s at all.`;
    if (!timeline) misses.push(`This replay has no ${kind} ${link.get(kind)}. ${others}`);
    return timeline;
  });
  return found.find(Boolean) ?? null;
}

function missedTime(asked, t) {
  const first = clips[0].start, last = clips.at(-1).end, instead = `It shows ${seconds(t)} instead.`;
  if (first < asked && asked < last) return `Nothing moves at ${seconds(asked)}, so this replay skips that time. ${instead}`;
  const advice = scenes[0].episode ? "" : " For another time, run passerby view with --start and --end.";
  return `This replay runs from ${seconds(first)} to ${seconds(last)}, so it does not have ${seconds(asked)}. ${instead}${advice}`;
}

const address = { pause: 400, timer: 0, latest: "" }; // ms, since browsers refuse to change it much more often

/** Puts the link in the address bar, without a new entry in the history. */
function showLink(link) {
  address.latest = link;
  if (address.timer || !link || link === location.hash) return;
  address.timer = setTimeout(() => { address.timer = 0; showLink(address.latest); }, address.pause);
  history.replaceState(null, "", new URL(link, location.href));
}
