// A forest plot: one ratio of times a row, with its interval and threshold where it has them.

const FOREST = { width: 1200, right: 1110, top: 30, row: 22, labelCharacters: 72 };

/** The ratios in view: every estimate, and the intervals as far as they leave those readable. */
function forestRange(rows) {
  const [least, most] = extent([1 / 1.06, 1.06, ...rows.map((row) => row.ratio)]);
  const [low, high] = extent(rows.flatMap(({ ratio, low = ratio, high = ratio, threshold = 0 }) =>
    [low, high, 1 + threshold, 1 / (1 + threshold)]).concat(least, most));
  const margin = (most / least) ** 0.04;
  return [Math.max(low, least / 1.5) / margin, Math.min(high, most * 1.5) * margin];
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

function forestRow({ label: name, ratio, low, high, threshold, text, tone }, middle, x) {
  const { labelCharacters, row, width } = FOREST;
  const shown = name.length > labelCharacters ? `${name.slice(0, labelCharacters - 1)}…` : name;
  const marks = [svg("title", {}, `${name}: ${text}`)];
  if (threshold) {
    const [from, to] = [x(1 / (1 + threshold)), x(1 + threshold)];
    marks.push(svg("rect",
      { class: "band", x: from, width: to - from, y: middle - row / 2, height: row }));
  }
  if (low && high) {
    marks.push(svg("line", { class: "curve", x1: x(low), x2: x(high), y1: middle, y2: middle }));
  }
  return svg("g", { class: `estimate ${tone}` }, marks,
    svg("circle", { class: "point", cx: x(ratio), cy: middle, r: 3.5 }),
    label(16, middle + 4, "start", shown, { class: "label" }),
    label(width - 16, middle + 4, "end", text, { class: "change" }));
}

function forestPlot(rows) {
  const { labelCharacters, right, row, top, width } = FOREST;
  const longest = extent(rows.map((estimate) => estimate.label.length))[1];
  const left = 48 + 7.3 * Math.min(longest, labelCharacters);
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
    rows.map((estimate, i) => forestRow(estimate, top + (i + 0.5) * row, x)));
}

function forestSection({ title, legend, rows }) {
  const content = html("div", { class: "forest card scroll" });
  return pagedSection({
    title,
    legend,
    items: rows,
    pageSize: 40,
    textOf: (estimate) => estimate.label,
    draw: (shown) => content.replaceChildren(shown.length ? forestPlot(shown) : ""),
    content,
  }).element;
}
