// Converts between `t`, which is the data's own time, and `played`, the seconds of the clips laid end to end.
// The player keeps `t`, so that a jump lands exactly on the time that it was given.

const { clips } = scenes[0];
let duration = 0;
for (const clip of clips) [clip.played, duration] = [duration, duration + clip.end - clip.start];

const clipAt = (t) => clips[Math.max(latest(clips, t, (clip) => clip.start), 0)];

/** The time itself if it plays, or else the next that does, or else the very last. */
function playable(t) {
  const number = latest(clips, t, (clip) => clip.start);
  return t <= clips[number]?.end ? t : clips[number + 1]?.start ?? clips.at(-1).end;
}

function playedAt(t) {
  const clip = clipAt(t);
  return clip.played + clamp(t, clip.start, clip.end) - clip.start;
}

function timeAt(played) {
  const clip = clips[Math.max(latest(clips, played, (one) => one.played), 0)];
  return played >= duration ? clip.end : clamp(clip.start + played - clip.played, clip.start, clip.end);
}

/** Beside a longer run, a scene stays at its last moment. */
const ownTime = (scene, t) => Math.min(t, scene.end);

const seconds = (t) => `${+t.toFixed(2)}\u00a0s`;

/** The clock's large line and its small one. An episode counts from its start. */
function clockTexts(t) {
  const { day } = clipAt(t), { episode } = scenes[0];
  if (episode) return [`${(t - episode.start).toFixed(1)} s`, `t = ${t.toFixed(1)}`];
  if (day) return [new Date(1000 * t).toISOString().slice(11, 19), `${day} \u00b7 ${Math.floor(t)} s`];
  return [`${t.toFixed(1)} s`, ""];
}
