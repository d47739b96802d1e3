// Shows a Timeline (timelines.py) as far as it is known at one time. Names only ever become text nodes.

const WORDS = {
  track: { label: "behaviour", probabilities: "Destination", lanes: "Episodes", facts: "In truth" },
  encounter: { label: "class", probabilities: "Class", lanes: "Relations", facts: "In the data" },
};
const MOST_STATES = 12;

function element(tag, { style, ...properties }, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  Object.assign(node.style, style);
  node.append(...children);
  return node;
}

const percent = (share) => `${100 * share}%`;
const block = (left, width, background, title = "", text = "") =>
  element("b", { title, style: { left: percent(left), width: percent(width), background } }, text);
const strip = (...blocks) => element("div", { className: "strip" }, ...blocks);
const rows = (pairs) =>
  element("div", { className: "rows" }, ...pairs.flatMap(([name, value]) => [element("span", { title: name }, name), value]));

function probabilityBars(prediction, fill) {
  return rows(prediction.probabilities.map(([name, probability]) =>
    [name, probability === null ? element("div", {})
      : element("div", { className: "probability" }, strip(block(0, probability, fill)), `${Math.round(100 * probability)}%`)]));
}

function laneRows(timeline, t) {
  const share = (time) => (Math.min(time, t) - timeline.start) / (timeline.end - timeline.start);
  const bands = (row) => row.filter((band) => band.start <= t)
    .map((band) => block(share(band.start), share(band.end) - share(band.start), band.colour, band.words));
  const changes = timeline.predictions.filter((prediction, n) => prediction.t <= t && prediction.label !== timeline.predictions[n - 1]?.label);
  const labels = changes.map(({ t: since, label }, n) =>
    block(share(since), share(changes[n + 1]?.t ?? timeline.end) - share(since), "", label, label));
  const key = Object.entries(timeline.key).map(([words, background]) => element("li", {}, element("i", { style: { background } }), words));
  return [
    rows([
      ...(timeline.predictions.length ? [[WORDS[timeline.kind].label, element("div", { className: "strip labels" }, ...labels)]] : []),
      ...timeline.lanes.map(([name, lane]) => [name, element("div", {}, ...lane.map((row) => strip(...bands(row))))]),
    ]),
    element("ul", { className: "key" }, ...key),
  ];
}

function drawPanel(panel, timeline, t) {
  if (!timeline) return panel.replaceChildren(element("h2", {}, "There is no moving track to follow."));
  const words = WORDS[timeline.kind], prediction = timeline.predictions[latest(timeline.predictions, t, (one) => one.t)];
  const states = timeline.states.slice(0, latest(timeline.states, t, ([time]) => time) + 1).slice(-MOST_STATES);
  const facts = Object.entries(timeline.facts).map(([name, value]) => [name, element("span", {}, value)]);
  const status = t < timeline.start ? "not yet begun" : t > timeline.end ? "ended" : `${(t - timeline.start).toFixed(1)} s`;
  const label = element("p", { className: "label" }, prediction?.label ?? "Too early to classify", element("small", {}, prediction?.note ?? ""));
  const section = (shown, heading, parts) => (shown ? [element("h3", {}, heading), ...parts()] : []);
  // Before the first prediction its bars stand empty, so that nothing below them jumps.
  const bars = prediction ?? { probabilities: timeline.predictions[0]?.probabilities.map(() => ["\u2013", 0]) };
  panel.replaceChildren(
    element("h2", {}, `${timeline.kind} ${timeline.name} \u00b7 ${status}`),
    ...(timeline.predictions.length ? [label] : []),
    ...section(timeline.predictions.length, words.probabilities, () => [probabilityBars(bars, timeline.kind === "track" ? COLOURS.area : COLOURS.seen)]),
    ...section(timeline.lanes.length, words.lanes, () => laneRows(timeline, t)),
    ...section(states.length, "QTC states", () =>
      [element("ul", { className: "states" }, ...states.map(([, state]) => element("li", {}, state)))]),
    ...section(facts.length, words.facts, () => [rows(facts)]),
  );
}
