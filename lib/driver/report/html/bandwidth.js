// Bandwidth against working set: a panel for each workload that was swept, with a curve for each
// backend and variant, the ceiling that each point was held to, and the caches.

/** A line through two sizes says nothing of the cache levels between them. */
const LEAST_SWEPT_SIZES = 3;

function sizeTicks([low, high], most) {
  const ticks = [];
  for (let power = Math.max(0, Math.ceil(Math.log2(low))); 2 ** power <= high; ++power) {
    const unit = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][Math.floor(power / 10)];
    ticks.push({ value: 2 ** power, text: `${2 ** (power % 10)} ${unit}` });
  }
  return thinned(ticks, most);
}

/** A line at each backend's capacity of each level. Lines that stand close share a label. */
function cacheMarks({ top, bottom }, caches, x, colourOf) {
  let labelled = { level: 0, at: 0 };
  return caches.flatMap(({ backend, level, size, text }) => {
    const at = x(size);
    const line = svg("line",
      { class: "cache", style: colourOf(backend), x1: at, x2: at, y1: top, y2: bottom },
      svg("title", {}, `L${level} of ${backend}: ${text}`));
    if (level === labelled.level && at - labelled.at < 24) return [line];
    labelled = { level, at };
    return [line, label(at, top - 6, "middle", `L${level}`)];
  });
}

/** `colourOf` gives variants colours of their own, or else no style. */
function seriesMarks(points, x, y, colourOf) {
  const kindOf = (variant) => (variant === "plain" ? "plain" : "tuned");
  const curve = (kind, along, figure, style) => {
    const path = along.map((point) => `${x(point.size)},${y(point[figure])}`);
    // The first point is repeated, so that a ceiling of one point still shows as a dot.
    return svg("polyline",
      { class: `curve ${kind}`, style, points: [path[0], ...path].join(" ") });
  };
  const dot = ({ variant, size, speed, noisy, tip }) => svg("circle", {
    class: `point ${kindOf(variant)} ${noisy ? "noisy" : ""}`,
    style: colourOf(variant), cx: x(size), cy: y(speed), r: 2.8,
  }, svg("title", {}, tip));
  const whisker = ({ variant, size, low, high }) => svg("line", {
    class: "whisker", style: colourOf(variant), x1: x(size), x2: x(size), y1: y(low), y2: y(high),
  });
  const bounded = points.filter((point) => point.ceiling);
  const variants = [...groupBy(points, (point) => point.variant)];
  return [
    ...(bounded.length ? [curve("ceiling", bounded, "ceiling", "")] : []),
    ...variants.map(([name, along]) => curve(kindOf(name), along, "speed", colourOf(name))),
    ...points.filter((point) => point.low).map(whisker),
    ...points.map(dot),
  ];
}

function bandwidthPlot(frame, points, caches, colourOf, variantColour) {
  const [smallest, largest] = extent(points.map((point) => point.size));
  const sizes = [smallest / 1.5, largest * 1.5];
  const heights = points.flatMap(({ speed, ceiling }) => [speed, ceiling ?? speed]);
  const speeds = roundTicks(extent(heights));
  const x = logScale(sizes, [frame.left, frame.right]);
  const scale = logScale(extent(speeds), [frame.bottom, frame.top]);
  const y = (speed) => Math.max(frame.top, Math.min(frame.bottom, scale(speed)));
  const backends = new Set(points.map((point) => point.backend));
  const inView = ({ backend, size }) => backends.has(backend) && size > sizes[0] && size < sizes[1];
  const series = [...groupBy(points, (point) => point.series)].map(([name, along]) =>
    svg("g", { style: colourOf(name) },
      seriesMarks(along.sort((a, b) => a.size - b.size), x, y, variantColour)));
  return svg("svg", { viewBox: `0 0 ${frame.width} ${frame.height}`, "aria-label": "Bandwidth" },
    rateAxis(frame, y, speeds, "GB/s"),
    sizeTicks(sizes, Math.floor(frame.width / 70))
      .flatMap(({ value, text }) => bottomTick(frame, x(value), text)),
    cacheMarks(frame, caches.filter(inView), x, colourOf), series);
}

function isNamed(variant) {
  return variant !== "plain" && variant !== "tuned";
}

function isSweep(points) {
  return [...groupBy(points, (point) => `${point.series} ${point.variant}`).values()].some(
    (along) => new Set(along.map((point) => point.size)).size >= LEAST_SWEPT_SIZES);
}

/**
 * Shows one setup (type, rank and options) at a time, starting with the one of most points. A dash
 * tells only two variants apart, so named ones take the colours, and the backend joins the setup.
 */
function workloadPanel(workload, points, caches, seriesColour) {
  const variants = [...new Set(points.map((point) => point.variant))];
  const areNamed = variants.some(isNamed);
  const colourOf = areNamed ? palette([]) : seriesColour;
  const variantColour = areNamed ? palette(variants) : () => "";
  const setupOf = ({ series, setup }) => (areNamed ? `${series}, ${setup}` : setup);
  const setups = [...groupBy(points, setupOf)].filter(([, own]) => isSweep(own));
  if (!setups.length) return [];
  setups.sort((a, b) => b[1].length - a[1].length);
  const show = (width) => plot.replaceChildren(bandwidthPlot(
    panelFrame(width), setups[choice.selectedIndex ?? 0][1], caches, colourOf, variantColour));
  const plot = fitted(html("div"), show);
  const choice = setups.length === 1
    ? html("span", { class: "quiet" }, setups[0][0])
    : html("select", { "aria-label": `Setup of ${workload}` },
      setups.map(([name]) => html("option", {}, name)));
  choice.addEventListener("change", () => show(plot.clientWidth));
  const title = html("h3", {}, workload, uncheckedMark(points));
  const keys = variants.map((variant) => key(variant, "curve", variantColour(variant)));
  const caption = html("figcaption", { class: "bar" }, title, choice);
  return html("figure", { class: "card" }, caption, plot,
    areNamed ? html("div", { class: "keys" }, keys) : "");
}

function bandwidthSection(all, caches, colourOf, firmReach) {
  const points = all.filter((point) => point.speed)
    .map((point) => ({ ...point, ceiling: point.share && point.speed / point.share }));
  const unnamed = points.filter((point) => !isNamed(point.variant));
  const series = [...new Set(unnamed.map((point) => point.series))];
  const kinds = (series.length ? ["tuned", "plain"] : [])
    .concat(points.some((point) => point.ceiling) ? ["ceiling"] : []);
  const keys = [
    ...series.map((name) => key(name, "curve", colourOf(name))),
    ...kinds.map((kind) => key(kind, `curve ${kind}`)),
    key("cache size", "cache"),
  ];
  caches.sort((a, b) => a.size - b.size);
  const panels = [...groupBy(points, (point) => point.workload)].flatMap(([workload, own]) =>
    workloadPanel(workload, own, caches, colourOf));
  if (!panels.length) return "";
  const legend = "A whisker is the 95% interval, as far as the plot reaches. A faint point with a "
    + `dotted ring is noisy: it has no interval, or one that reaches over ${firmReach} from its `
    + "time.";
  return html("section", { class: "bandwidth" },
    html("div", { class: "bar" }, html("h2", {}, "Bandwidth against working set"), keys),
    html("div", { class: "panels" }, panels), html("p", { class: "legend" }, legend));
}
