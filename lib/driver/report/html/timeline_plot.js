// Draws one case's times, with a colour for each kind of hardware and a mark at each change.

const TIMELINE = { left: 62, right: 14, top: 34, bottom: 24, height: 230, labelWidth: 46 };

/** The baselines of the changes' labels. */
const LABEL_ROWS = [27, 13];

/** All but the wildest times, which would squash the rest. Those are drawn at the edge. */
function timeRange(points, changes) {
  const times = points.map((point) => point.seconds).sort((a, b) => a - b);
  const wild = Math.floor(times.length / 100);
  const levels = changes.flatMap(({ before, after }) => [before, after]).filter((time) => time > 0);
  const [low, high] = extent([times[wild], times.at(-1 - wild), ...levels]);
  const margin = Math.max(1.02, (high / low) ** 0.08);
  return [low / margin, high * margin];
}

/** Round times: by decades over a wide range, and evenly spaced over a narrow one. */
function timeTicks([low, high]) {
  const decade = (value) => 10 ** Math.floor(Math.log10(value));
  if (high / low > 8) {
    const ticks = [];
    for (let power = decade(low); power < high; power *= 10) {
      ticks.push(...(high / low > 100 ? [1] : [1, 2, 5]).map((digit) => digit * power));
    }
    return thinned(ticks.filter((tick) => tick >= low && tick <= high), 6);
  }
  const rough = (high - low) / 5;
  const step = [1, 2, 5, 10].map((digit) => digit * decade(rough)).find((size) => size >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

/**
 * A line at a step, and a band over creep. The chosen change and the largest get room for a label
 * first, and with two rows both always find it.
 */
function changeMarks(changes, chosen, x, y) {
  const { top, bottom, height, labelWidth } = TIMELINE;
  const largest = least(changes, (change) => -changeSize(change));
  const claim = (change) => (change === chosen ? 2 : change === largest ? 1 : 0);
  const inTurn = [...changes]
    .sort((a, b) => claim(b) - claim(a) || changeGravity(b) - changeGravity(a));
  const labels = [];
  return inTurn.map((change) => {
    const { from, to, before, after, text, ratio, fails } = change;
    const [start, end] = to > from ? [x(from - 1), x(to)] : [x(from - 0.5), x(from - 0.5)];
    const middle = Math.min((start + end) / 2, x(Infinity) - 10);
    const row = LABEL_ROWS.find((level) =>
      labels.every((other) => other.y !== level || Math.abs(other.x - middle) > labelWidth));
    const tag = row && { x: middle, y: row };
    if (tag) labels.push(tag);
    const line = before > 0 && after > 0 && { x1: start, x2: end, y1: y(before), y2: y(after) };
    const element = svg("g", { class: `shift ${fails ? "bad" : ratio > 1 ? "warn" : "good"}` },
      svg("rect", { x: start - 0.5, width: end - start + 1, y: top, height: height - top - bottom,
        class: to > from ? "creep" : "step" }),
      line ? svg("line", { class: "curve", ...line }) : "",
      tag ? label(tag.x, tag.y, "middle", text) : "");
    return { change, element, start, end, tag, line };
  });
}

function distanceToLine({ x, y }, { x1, y1, x2, y2 }) {
  const [dx, dy] = [x2 - x1, y2 - y1];
  const projected = ((x - x1) * dx + (y - y1) * dy) / (dx * dx + dy * dy || 1);
  const along = Math.max(0, Math.min(1, projected));
  return Math.hypot(x1 + along * dx - x, y1 + along * dy - y);
}

/** The mark whose label is under the spot, or else the nearest whose line is within `reach`. */
function markAt(marks, at, reach) {
  const labelled = marks.find(({ tag }) =>
    tag && Math.abs(tag.x - at.x) <= TIMELINE.labelWidth / 2 && Math.abs(tag.y - 4 - at.y) <= 7);
  if (labelled) return labelled;
  const toLine = ({ line }) => (line ? distanceToLine(at, line) : 1e3);
  const distance = (mark) => (mark.start === mark.end ? Math.abs(mark.start - at.x) : toLine(mark));
  // Several kinds of hardware may step at one place, and then the height tells them apart.
  return least(marks.filter((mark) => distance(mark) <= reach),
    (mark) => distance(mark) + toLine(mark) / 100);
}

/** The runs from `first` to `last`. One path holds all the dots of a kind of hardware. */
function timelinePlot(entry, points, [first, last], width, colourOf, chosen) {
  const { left, right, top, bottom, height } = TIMELINE;
  const shown = points.filter(({ place }) => place >= first && place <= last);
  const plot = svg("svg", { viewBox: `0 0 ${width} ${height}`, "aria-label": entry.id });
  const pitch = (width - left - right) / (last - first + 1);
  const placeAt = (pixel) => Math.max(first, Math.min(last, first + (pixel - left) / pitch - 0.5));
  if (!shown.length) {
    plot.append(label(left, 100, "start", "not run"));
    return { plot, placeAt, itemAt: () => null, highlight: () => {} };
  }
  const changes = entry.changes.filter(({ from, to }) => to >= first && from <= last);
  const range = timeRange(shown, changes);
  const scale = logScale(range, [height - bottom, top]);
  const y = (seconds) => Math.max(top, Math.min(height - bottom, scale(seconds)));
  const x = (place) =>
    Math.max(left, Math.min(width - right, left + (place - first + 0.5) * pitch));

  const gaps = Math.min(last - first, Math.max(1, Math.floor(width / 170)));
  const dates = Array.from({ length: gaps + 1 }, (_, i) => {
    const place = first + Math.round(((last - first) * i) / Math.max(1, gaps));
    const anchor = i === 0 ? "start" : i === gaps ? "end" : "middle";
    return label(x(place), height - 7, anchor, entry.runs[place][1] || `run ${place + 1}`);
  });
  const times = timeTicks(range).flatMap((time) => [
    svg("line", { class: "grid", x1: left, x2: width - right, y1: y(time), y2: y(time) }),
    label(left - 6, y(time) + 4, "end", secondsText(time)),
  ]);
  const dots = [...groupBy(shown, (point) => point.hardware)].map(([hardware, alike]) =>
    svg("path", {
      class: "dots",
      style: `${colourOf(hardware)}; stroke-width: ${Math.max(2.5, Math.min(6, 1.5 * pitch))}`,
      d: alike.map(({ place, seconds }) => `M${x(place).toFixed(1)} ${y(seconds).toFixed(1)}h0`)
        .join(""),
    }));
  const marks = changeMarks(changes, chosen, x, y);
  const ring = svg("circle", { class: "ring", r: 0 });
  filled(plot, {}, [times, dates, dots, marks.map((mark) => mark.element).reverse(), ring]);

  /** The change within `reach` of the spot, or else the nearest run. */
  const itemAt = (at, reach) => markAt(marks, at, reach)?.change
    ?? least(shown, (point) => Math.hypot(x(point.place) - at.x, (y(point.seconds) - at.y) / 2));
  const highlight = (item) => {
    for (const { element, change } of marks) element.classList.toggle("current", change === item);
    const isRun = shown.includes(item);
    filled(ring, isRun ? { cx: x(item.place), cy: y(item.seconds), r: 6 } : { r: 0 }, []);
  };
  return { plot, placeAt, itemAt, highlight };
}
