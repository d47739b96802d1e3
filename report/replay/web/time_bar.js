// Behind the scrubber: a row for each scene, with its tracks, encounters, faults of the tracker, and events.

const MOST_GAPS = 100; // with more cuts than this, their marks would hide the rest

function drawTimeBar(canvas, shown) {
  const pen = new Pen(canvas), scale = canvas.clientWidth / duration, height = canvas.clientHeight / shown.length;
  shown.forEach((scene, row) => {
    const down = (share) => 2 + row * height + share * (height - 4), { events } = scene;
    const bar = ({ start, end }, [top, bottom], fill, alpha = 1, least = 1) => {
      const width = Math.max((playedAt(end) - playedAt(start)) * scale, least);
      pen.rectangle(playedAt(start) * scale, down(top), width, down(bottom) - down(top), { fill, alpha });
    };
    const lanes = scene.episode ? { track: [0.66, 0.84], encounter: [0.86, 1] } : { track: [0.15, 0.55], encounter: [0.62, 0.85] };
    bar({ start: clips[0].start, end: scene.end }, [0, 1], "#edf0f3");
    for (const { start } of clips.length < MOST_GAPS ? clips.slice(1) : []) bar({ start, end: start }, [0, 1], "#fff", 1, 2);
    const real = scene.timelines.filter((timeline) => !isFalse(timeline));
    for (const one of real) bar(one, lanes[one.kind], ...(one.kind === "track" ? [COLOURS.seen, 0.4] : [COLOURS.robot, 0.85]));
    for (const one of real.filter(({ fault }) => fault)) bar(one, lanes[one.kind], COLOURS.ink);
    for (const event of events) bar(event, [0, 0.62], COLOURS[STYLE.symbols[event.kind].colour], 0.22);
    for (const event of events.toSorted((a, b) => (a.end === a.start) - (b.end === b.start))) {
      pen.symbol(event.kind, [clamp(playedAt(event.t) * scale, 6, canvas.clientWidth - 6), down(0.33)], 5.5);
    }
  });
}

/** What the bar shows at a pixel, for a tooltip. */
function timeBarWords(canvas, shown, [x, y]) {
  const scale = canvas.clientWidth / duration, t = timeAt(x / scale);
  const scene = shown[clamp(Math.floor(shown.length * y / canvas.clientHeight), 0, shown.length - 1)];
  const isHere = ({ start, end }, slack) => playedAt(start) * scale - slack <= x && x <= playedAt(end) * scale + slack;
  const names = scene.timelines.filter((one) => isHere(one, 1) && !isFalse(one)).map((one) => `${one.kind} ${listed(one)}`);
  return [clockTexts(t)[0], ...scene.events.filter((event) => isHere(event, 6)).map((event) => event.words), ...names].slice(0, 8).join("\n");
}
