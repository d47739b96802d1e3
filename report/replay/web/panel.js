// Shows a Timeline (timelines.py) as far as it is known at one time.

const WORDS = {
  track: { label: "behaviour", probabilities: "Likeliest destinations", lanes: "Relations to landmarks", facts: "In truth" },
  encounter: { label: "class", probabilities: "Probability of each class", lanes: "Relations over time", facts: "In the data" },
};
const MOTION_WORDS = { "-": "approaches", 0: "keeps the distance", "+": "moves away" };
const SIDE_WORDS = { "-": ", to the left", 0: "", "+": ", to the right" };
const QTC_KEY = "The symbols are the person's motion, the robot's motion, the person's side and the robot's side.";
const MOST_STATES = 12;

const percent = (share) => `${100 * share}%`;
const block = (left, width, background, title = "", text = "") =>
  element("b", { title, style: { left: percent(left), width: percent(width), background } }, text);
const strip = (...blocks) => element("div", { className: "strip" }, ...blocks);
const note = (text) => element("p", { className: "note" }, text);
const rows = (pairs) =>
  element("div", { className: "rows" }, ...pairs.flatMap(([name, value]) => [element("span", { title: name }, name), value]));

function probabilityBars(timeline, prediction) {
  const fill = timeline.kind === "track" ? COLOURS.goal : COLOURS.seen;
  // Before the first prediction its bars stand empty, so that nothing below them jumps.
  const probabilities = prediction?.probabilities ?? timeline.predictions[0].probabilities.map(() => ["\u2013", null]);
  const bar = (share) => (share === null ? [] : [strip(block(0, share, fill)), `${Math.round(100 * share)}%`]);
  return [rows(probabilities.map(([name, share]) => [name, element("div", { className: "probability" }, ...bar(share))]))];
}

function laneRows(timeline, t) {
  const share = (time) => (Math.min(time, t) - timeline.start) / (timeline.end - timeline.start);
  const band = ({ start, end, colour, words }, text) => block(share(start), share(end) - share(start), colour, words, text);
  const changes = timeline.predictions.filter(({ t: since, label }, n) => since <= t && label !== timeline.predictions[n - 1]?.label);
  const labels = changes.map(({ t: start, label }, n) => band({ start, end: changes[n + 1]?.t ?? timeline.end, words: label }, label));
  const lane = (row) => strip(...row.filter(({ start }) => start <= t).map((one) => band(one)));
  const entry = ([words, background]) => element("li", {}, element("i", { style: { background } }), words);
  return [
    rows([
      ...(timeline.predictions.length ? [[WORDS[timeline.kind].label, element("div", { className: "strip labels" }, ...labels)]] : []),
      ...timeline.lanes.map(([name, own]) => [name, element("div", {}, ...own.map(lane))]),
    ]),
    ...Object.entries(timeline.key).map(([heading, colours]) =>
      element("ul", { className: "key" }, element("li", {}, `${heading}:`), ...Object.entries(colours).map(entry))),
  ];
}

const stateWords = ([person, robot, personsSide, robotsSide]) =>
  `The person ${MOTION_WORDS[person]}${SIDE_WORDS[personsSide]}. The robot ${MOTION_WORDS[robot]}${SIDE_WORDS[robotsSide]}.`;

const stateList = (states) => [
  element("ul", { className: "states" }, ...states.map((state) => element("li", { title: stateWords(state) }, state))),
  note(`Now: ${stateWords(states.at(-1))}`),
  note(QTC_KEY),
];

function drawPanel(panel, timeline, t) {
  const { kind, fault, predictions } = timeline, words = WORDS[kind], prediction = current(predictions, t);
  const states = timeline.states.filter(([since]) => since <= t).map(([, state]) => state).slice(-MOST_STATES);
  const facts = Object.entries(timeline.facts).map(([name, value]) => [name, element("span", {}, value)]);
  const status = t < timeline.start ? "about to begin" : t > timeline.end ? "ended" : `${(t - timeline.start).toFixed(1)} s`;
  const label = element("p", { className: "label" }, prediction?.label ?? "Too early to classify", element("small", {}, prediction?.note ?? ""));
  const section = (shown, heading, parts) => (shown ? [element("h3", {}, heading), ...parts()] : []);
  panel.replaceChildren(
    element("h2", {}, `${kind} ${timeline.name}${scenes.length > 1 ? ` of ${timeline.scene.name}` : ""} \u00b7 ${status}`),
    ...(fault ? [element("p", { className: "fault" }, element("b", {}, `${fault.name}. `), fault.words)] : []),
    ...(predictions.length ? [label] : []),
    ...section(predictions.length, words.probabilities, () => probabilityBars(timeline, prediction)),
    ...section(timeline.lanes.length, words.lanes, () => laneRows(timeline, t)),
    ...section(states.length, "QTC states", () => stateList(states)),
    ...section(facts.length, words.facts, () => [rows(facts)]),
  );
}

/** Fills the list of tracks and encounters. An option's value is its index in `timelines`. */
function fillList(list) {
  return scenes.map((scene) => ["encounter", "track"].flatMap((kind) => {
    const options = timelines.flatMap((one, n) => (one.scene === scene && one.kind === kind ? [new Option(listed(one), n)] : []));
    const label = `${kind}s${scenes.length > 1 ? ` of ${scene.name}` : ""} (${options.length})`;
    return options.length ? [list.appendChild(element("optgroup", { label }, ...options))] : [];
  }));
}
