// Shows a Story (stories.py) as far as it is known at one time. Names only ever become text nodes.

const WORDS = {
  track: { verdict: "behaviour", chances: "Destination", lanes: "Episodes", facts: "In truth" },
  encounter: { verdict: "class", chances: "Class", lanes: "Relations", facts: "In the data" },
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

function chances(moment, fill) {
  return rows(moment.chances.map(([name, chance]) =>
    [name, chance === null ? element("div", {})
      : element("div", { className: "chance" }, strip(block(0, chance, fill)), `${Math.round(100 * chance)}%`)]));
}

function timeline(story, t) {
  const share = (time) => (Math.min(time, t) - story.start) / (story.end - story.start);
  const bands = (row) => row.filter((band) => band.start <= t)
    .map((band) => block(share(band.start), share(band.end) - share(band.start), band.colour, band.words));
  const changes = story.moments.filter((moment, n) => moment.t <= t && moment.verdict !== story.moments[n - 1]?.verdict);
  const verdicts = changes.map(({ t: since, verdict }, n) =>
    block(share(since), share(changes[n + 1]?.t ?? story.end) - share(since), "", verdict, verdict));
  const key = Object.entries(story.key).map(([words, background]) => element("li", {}, element("i", { style: { background } }), words));
  return [
    rows([
      ...(story.moments.length ? [[WORDS[story.kind].verdict, element("div", { className: "strip verdicts" }, ...verdicts)]] : []),
      ...story.lanes.map(([name, lane]) => [name, element("div", {}, ...lane.map((row) => strip(...bands(row))))]),
    ]),
    element("ul", { className: "key" }, ...key),
  ];
}

function drawStory(panel, story, t) {
  if (!story) return panel.replaceChildren(element("h2", {}, "There is no moving track to follow."));
  const words = WORDS[story.kind], moment = story.moments[latest(story.moments, t, (one) => one.t)];
  const states = story.states.slice(0, latest(story.states, t, ([time]) => time) + 1).slice(-MOST_STATES);
  const facts = Object.entries(story.facts).map(([name, value]) => [name, element("span", {}, value)]);
  const status = t < story.start ? "not yet begun" : t > story.end ? "ended" : `${(t - story.start).toFixed(1)} s`;
  const verdict = element("p", { className: "verdict" }, moment?.verdict ?? "Too early to judge", element("small", {}, moment?.note ?? ""));
  const section = (shown, heading, parts) => (shown ? [element("h3", {}, heading), ...parts()] : []);
  // Before the first verdict its bars stand empty, so that nothing below them jumps.
  const bars = moment ?? { chances: story.moments[0]?.chances.map(() => ["\u2013", 0]) };
  panel.replaceChildren(
    element("h2", {}, `${story.kind} ${story.name} \u00b7 ${status}`),
    ...(story.moments.length ? [verdict] : []),
    ...section(story.moments.length, words.chances, () => [chances(bars, story.kind === "track" ? COLOURS.area : COLOURS.seen)]),
    ...section(story.lanes.length, words.lanes, () => timeline(story, t)),
    ...section(states.length, "QTC states", () =>
      [element("ul", { className: "states" }, ...states.map(([, state]) => element("li", {}, state)))]),
    ...section(facts.length, words.facts, () => [rows(facts)]),
  );
}
