// What a history's timeline shows: the cases, their runs and their changes, and the words for each.

function secondsText(seconds) {
  const [scale, unit] = [[1, "s"], [1e-3, "ms"], [1e-6, "us"]].find(([least]) => seconds >= least)
    ?? [1e-9, "ns"];
  return `${Number((seconds / scale).toPrecision(3))} ${unit}`;
}

const changeSize = (change) => Math.abs(Math.log(change.ratio));

/** Puts those that fail the job above all others. */
const changeGravity = (change) => changeSize(change) + (change.fails ? 1000 : 0);

/** One entry for each case of each program. Its points are decoded only when it is drawn. */
function timelineCases({ tracks, changes }) {
  const cases = new Map();
  const nameOf = (track, id) => JSON.stringify([track.program, id]);
  for (const [program, alike] of groupBy(tracks, (track) => track.program)) {
    const runs = alike.flatMap((track) => track.runs).sort((a, b) => a[0] - b[0]);
    const places = new Map(runs.map((run, i) => [run, i]));
    for (const track of alike) {
      track.places = track.runs.map((run) => places.get(run));
      for (const series of track.cases) {
        const name = nameOf(track, series.id);
        if (!cases.has(name)) {
          cases.set(name, { id: series.id, program, runs, parts: [], changes: [], gravity: 0 });
        }
        cases.get(name).parts.push({ track, series });
      }
    }
  }
  for (const change of changes) {
    const track = tracks[change.track];
    const entry = cases.get(nameOf(track, change.id));
    if (!entry) continue;
    const [from, to] = [track.places[change.first], track.places[change.last]];
    entry.changes.push({ ...change, from, to, hardware: track.hardware });
    entry.gravity = Math.max(entry.gravity, changeGravity(change));
  }
  for (const entry of cases.values()) entry.changes.sort((a, b) => a.from - b.from);
  return [...cases.values()].sort((a, b) => b.gravity - a.gravity);
}

/** In the order of the runs. */
function timelinePoints({ parts }) {
  return parts.flatMap(({ track, series }) => {
    let level = 0;
    return series.steps.flatMap((step, i) => {
      if (step === null) return [];
      level += step;
      const place = track.places[series.first + i];
      return [{ place, seconds: Math.exp(level / 1000), hardware: track.hardware }];
    });
  }).sort((a, b) => a.place - b.place);
}

const isChange = (item) => "ratio" in item;

/** A change goes by the commits that may have made it, which need not be the nearest run's. */
function timelineText(entry, item) {
  const phrase = (...parts) => parts.filter(Boolean).join("  ·  ");
  if (!isChange(item)) {
    const [, date, name] = entry.runs[item.place];
    return phrase(`Run of ${name}`, date, secondsText(item.seconds), item.hardware);
  }
  const { text, place, likeliest, before, after, state, hardware } = item;
  return phrase(`${text} in ${place}`, likeliest && `likeliest ${likeliest}`,
    `${secondsText(before)} to ${secondsText(after)}`, state, hardware);
}
