// A history's timeline: a plot for each case, with a colour for each kind of hardware.

const TIMELINE = { left: 62, right: 14, top: 22, bottom: 24, height: 210, labelWidth: 50 };

function secondsText(seconds) {
  const [scale, unit] = [[1, "s"], [1e-3, "ms"], [1e-6, "us"]].find(([least]) => seconds >= least)
    ?? [1e-9, "ns"];
  return `${Number((seconds / scale).toPrecision(3))} ${unit}`;
}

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
    entry.changes.push({ ...change, from, to });
    const gravity = Math.abs(Math.log(change.ratio)) + (change.fails ? 1000 : 0);
    entry.gravity = Math.max(entry.gravity, gravity);
  }
  return [...cases.values()].sort((a, b) => b.gravity - a.gravity);
}

function timelinePoints({ parts }) {
  return parts.flatMap(({ track, series }) => {
    let level = 0;
    return series.steps.flatMap((step, i) => {
      if (step === null) return [];
      level += step;
      const place = track.places[series.first + i];
      return [{ place, seconds: Math.exp(level / 1000), hardware: track.hardware }];
    });
  });
}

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

/** A line at a step, and a band over creep. The largest get the room for labels first. */
function changeMarks(changes, x, y) {
  const { top, bottom, height, labelWidth } = TIMELINE;
  const labelled = [];
  const size = (change) => Math.abs(Math.log(change.ratio)) + (change.fails ? 1000 : 0);
  return [...changes].sort((a, b) => size(b) - size(a)).map((change) => {
    const { from, to, before, after, text, ratio, fails } = change;
    const [start, end] = to > from ? [x(from - 1), x(to)] : [x(from - 0.5), x(from - 0.5)];
    const middle = Math.min((start + end) / 2, x(Infinity) - 10);
    const hasRoom = labelled.every((other) => Math.abs(other - middle) > labelWidth);
    if (hasRoom) labelled.push(middle);
    return svg("g", { class: `shift ${fails ? "bad" : ratio > 1 ? "warn" : "good"}` },
      svg("rect", { x: start - 0.5, width: end - start + 1, y: top, height: height - top - bottom,
        class: to > from ? "creep" : "step" }),
      before > 0 && after > 0
        ? svg("line", { class: "curve", x1: start, x2: end, y1: y(before), y2: y(after) }) : "",
      hasRoom ? label(middle, top - 7, "middle", text) : "");
  });
}

/** The runs from `first` to `last`. One path holds all the dots of a kind of hardware. */
function timelinePlot(entry, points, [first, last], width, colourOf) {
  const { left, right, top, bottom, height } = TIMELINE;
  const shown = points.filter(({ place }) => place >= first && place <= last);
  const plot = svg("svg", { viewBox: `0 0 ${width} ${height}`, "aria-label": entry.id });
  if (!shown.length) return { plot: filled(plot, {}, [label(left, 100, "start", "not run")]) };
  const changes = entry.changes.filter(({ from, to }) => to >= first && from <= last);
  const range = timeRange(shown, changes);
  const scale = logScale(range, [height - bottom, top]);
  const y = (seconds) => Math.max(top, Math.min(height - bottom, scale(seconds)));
  const pitch = (width - left - right) / (last - first + 1);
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
  filled(plot, {}, [times, dates, dots, changeMarks(changes, x, y)]);
  const placeAt = (pixel) => Math.max(first, Math.min(last, first + (pixel - left) / pitch - 0.5));
  return { plot, shown, x, y, placeAt };
}

function runText(entry, { place, seconds, hardware }) {
  const [, date, name] = entry.runs[place];
  const change = entry.changes.find(({ from }) => from === place);
  return [secondsText(seconds), name, date, change?.text, change?.subject, hardware]
    .filter(Boolean).join("  ·  ");
}

/** Pointing names the nearest run, dragging zooms in, and a double click zooms out. */
function timelineCard(entry, latest, width, colourOf) {
  const points = timelinePoints(entry);
  const count = entry.runs.length;
  const whole = latest < count
    ? [count - latest, count - 1] : extent(points.length ? points.map(({ place }) => place) : [0]);
  const holder = html("div");
  const readout = html("p", { class: "readout quiet" });

  function draw(range) {
    const { plot, shown, x, y, placeAt } = timelinePlot(entry, points, range, width, colourOf);
    holder.replaceChildren(plot);
    plot.addEventListener("dblclick", () => draw(whole));
    if (!shown) return;
    const ring = svg("circle", { class: "ring", r: 0 });
    const brush = svg("rect", { class: "brush", y: 0, height: TIMELINE.height, width: 0 });
    plot.append(ring, brush);
    const pointer = ({ clientX, clientY }) =>
      new DOMPoint(clientX, clientY).matrixTransform(plot.getScreenCTM().inverse());
    let start = null;
    plot.addEventListener("pointerdown", (event) => {
      start = pointer(event).x;
      plot.setPointerCapture(event.pointerId);
    });
    plot.addEventListener("pointermove", (event) => {
      const at = pointer(event);
      const distance = (point) => Math.hypot(x(point.place) - at.x, (y(point.seconds) - at.y) / 2);
      const nearest = shown.reduce((a, b) => (distance(a) <= distance(b) ? a : b));
      filled(ring, { cx: x(nearest.place), cy: y(nearest.seconds), r: 6 }, []);
      readout.textContent = runText(entry, nearest);
      if (start === null) return;
      filled(brush, { x: Math.min(start, at.x), width: Math.abs(at.x - start) }, []);
    });
    plot.addEventListener("pointerup", (event) => {
      const [from, to] = extent([start ?? pointer(event).x, pointer(event).x]);
      start = null;
      brush.setAttribute("width", 0);
      if (to - from > 8) draw([Math.floor(placeAt(from)), Math.ceil(placeAt(to))]);
    });
  }

  draw(whole);
  return html("figure", { class: "card" },
    html("div", { class: "bar" }, html("h3", {}, entry.id),
      html("span", { class: "quiet" }, entry.program)),
    holder, readout);
}

function timelineSection(timeline) {
  const kinds = [...new Set(timeline.tracks.map((track) => track.hardware))].sort();
  // The commonest hardware gets the clearest colour.
  const byRuns = [...timeline.tracks].sort((a, b) => b.runs.length - a.runs.length);
  const colourOf = palette(byRuns.map((track) => track.hardware));
  const cards = html("div", { class: "timelines" });
  const span = html("select", { "aria-label": "Runs to show" },
    html("option", { value: Infinity }, "All runs"),
    [500, 100, 30].map((count) => html("option", { value: count }, `Last ${count} runs`)));
  const keys = kinds.map((kind, i) =>
    key(`${kinds.length > 1 ? `#${i + 1}: ` : ""}${kind || "unknown"}`, "dots", colourOf(kind)));
  const width = Math.max(340, document.querySelector("main").clientWidth - 26);
  const section = pagedSection({
    title: "Timeline",
    legend: "Time on a logarithmic scale, run by run, with the largest changes first. A line marks "
      + "a step, and a band creep. Point at a run to name it, drag to zoom in, and double-click to "
      + "zoom out. The filter also takes the commit of a change.",
    items: timelineCases(timeline),
    pageSize: 6,
    textOf: ({ id, program, runs, changes }) =>
      [id, program, ...changes.map(({ from }) => runs[from][2])].join(" "),
    draw: (shown) => cards.replaceChildren(
      ...shown.map((entry) => timelineCard(entry, Number(span.value), width, colourOf))),
    content: html("div", {}, html("div", { class: "bar kinds" }, keys, span), cards),
  });
  span.addEventListener("change", section.refresh);
  return section.element;
}
