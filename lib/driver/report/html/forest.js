// A forest plot: one ratio of times a row, with its interval and threshold where it has them.

const FOREST = { top: 30, line: 22, margin: 12, character: 7.3, figureWidth: 80, narrow: 700 };

/** The ratios in view: every estimate, and the intervals as far as they leave those readable. */
function forestRange(rows) {
  const [lowest, highest] = extent([1 / 1.06, 1.06, ...rows.map((row) => row.ratio)]);
  const [low, high] = extent(rows.flatMap(({ ratio, low = ratio, high = ratio, threshold = 0 }) =>
    [low, high, 1 + threshold, 1 / (1 + threshold)]).concat(lowest, highest));
  const margin = (highest / lowest) ** 0.04;
  return [Math.max(low, lowest / 1.5) / margin, Math.min(high, highest * 1.5) * margin];
}

/** Round changes, from the roundest down, each kept if its label has room. */
function changeTicks(x, [low, high]) {
  const percents = [0, 100, -50, 50, -20, 20, -10, 10, -5, 5, -2, 2, 900, -90, 400, -80, 200, 9900];
  const kept = [];
  for (const percent of percents) {
    const ratio = 1 + percent / 100;
    const isClear = kept.every((tick) => Math.abs(x(tick.ratio) - x(ratio)) > 48);
    if (ratio < low || ratio > high || !isClear) continue;
    kept.push({ ratio, text: `${percent > 0 ? "+" : ""}${percent}%` });
  }
  return kept;
}

/** Labels stand beside their rows, or above them where the plot would have too little room. */
function forestFrame(rows, width) {
  const { line, margin, character, figureWidth, narrow } = FOREST;
  const longest = extent(rows.map((estimate) => estimate.label.length))[1];
  const isStacked = width < narrow && longest * character > 0.25 * width;
  const room = (isStacked ? width - 2 * margin : 0.45 * width) / character;
  const characters = Math.min(longest, Math.floor(room));
  const left = isStacked ? 2 * margin : 4 * margin + character * characters;
  const row = isStacked ? 2 * line : line;
  const labelRise = isStacked ? line - 3 : 0;
  return { width, characters, left, right: width - figureWidth, row, labelRise };
}

/** Names often differ only near their end, so that stays. */
function shortened(name, characters) {
  if (name.length <= characters) return name;
  const tail = Math.floor(characters / 3);
  return `${name.slice(0, characters - tail - 1)}…${name.slice(-tail)}`;
}

function forestRow(frame, estimate, middle, x, range) {
  const { label: name, ratio, low, high, threshold, text, tone } = estimate;
  const { line, margin } = FOREST;
  const marks = [svg("title", {}, `${name}: ${text}`)];
  if (threshold) {
    const [from, to] = [x(1 / (1 + threshold)), x(1 + threshold)];
    marks.push(svg("rect",
      { class: "band", x: from, width: to - from, y: middle - line / 2, height: line }));
  }
  if (low && high) {
    const arrow = (at, side) =>
      svg("path", { class: "cut", d: `M${at + 6 * side} ${middle}l${-8 * side} -5v10z` });
    marks.push(svg("line", { class: "curve", x1: x(low), x2: x(high), y1: middle, y2: middle }));
    if (low < range[0]) marks.push(arrow(frame.left, -1));
    if (high > range[1]) marks.push(arrow(frame.right, 1));
  }
  return svg("g", { class: `estimate ${tone}` }, marks,
    svg("circle", { class: "point", cx: x(ratio), cy: middle, r: 3.5 }),
    label(margin, middle + 4 - frame.labelRise, "start", shortened(name, frame.characters),
      { class: "label" }),
    label(frame.width - margin, middle + 4, "end", text, { class: "change" }));
}

function forestPlot(rows, width) {
  const { top, line } = FOREST;
  const frame = forestFrame(rows, width);
  const { left, right, row } = frame;
  const bottom = top + rows.length * row;
  const range = forestRange(rows);
  const scale = logScale(range, [left, right]);
  const x = (ratio) => Math.min(right, Math.max(left, scale(ratio)));
  const axis = changeTicks(x, range).flatMap(({ ratio, text }) => [
    svg("line",
      { class: ratio === 1 ? "unchanged" : "grid", x1: x(ratio),
        x2: x(ratio), y1: top, y2: bottom }),
    label(x(ratio), top - 10, "middle", text),
  ]);
  return svg("svg", { viewBox: `0 0 ${width} ${bottom + 10}`, "aria-label": "Forest plot" }, axis,
    rows.map((estimate, i) =>
      forestRow(frame, estimate, top + (i + 1) * row - line / 2, x, range)));
}

function forestSection({ title, legend, rows }) {
  const content = html("div", { class: "forest card" });
  const plotOf = (shown) => {
    const plot = fitted(html("div"), (width) => plot.replaceChildren(forestPlot(shown, width)));
    return plot;
  };
  return pagedSection({
    title,
    legend: rows.some((row) => row.low) ? `${legend} An arrow marks a cut interval.` : legend,
    items: rows,
    pageSize: 40,
    textOf: (estimate) => estimate.label,
    draw: (shown) => content.replaceChildren(shown.length ? plotOf(shown) : ""),
    content,
  }).element;
}
