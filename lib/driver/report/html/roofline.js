// Rooflines: the rate of arithmetic against flops for each byte, with a panel for each backend and
// real type.

/** The highest bandwidth that the points were held to at each level, highest first. */
function memoryRoofs(points) {
  const levels = groupBy(points.filter((point) => point.bandwidth), (point) => point.level);
  return [...levels]
    .map(([level, own]) => ({ level, bandwidth: extent(own.map((point) => point.bandwidth))[1] }))
    .sort((a, b) => b.bandwidth - a.bandwidth);
}

/** Each slope rises to the flat roof, or out of the panel where none was measured. */
function roofMarks(frame, roofs, peak, x, y, [least, most], [lowest, highest]) {
  const line = (kind, from, to, tip) => svg("line",
    { class: `roof ${kind}`, x1: x(from[0]), y1: y(from[1]), x2: x(to[0]), y2: y(to[1]) },
    svg("title", {}, tip));
  let labelled = -Infinity;
  const marks = roofs.flatMap(({ level, bandwidth }, i) => {
    const start = Math.max(least, lowest / bandwidth);
    const end = Math.min(most, (peak ?? highest) / bandwidth);
    const text = `${level} ${billions(bandwidth, 3)} GB/s`;
    const slope = line("memory", [start, start * bandwidth], [end, end * bandwidth], text);
    // Where a label has no room above its slope, only the lowest slope has room below.
    const isCrowded = y(bandwidth) - labelled < 16;
    if (isCrowded && i < roofs.length - 1) return [slope];
    labelled = y(bandwidth);
    const [left, bottom] = [x(start), y(start * bandwidth)];
    const angle = (Math.atan2(y(2) - y(1), x(2) - x(1)) * 180) / Math.PI;
    return [slope, label(left + 16, bottom + (isCrowded ? 12 : -5), "start", text,
      { transform: `rotate(${angle} ${left} ${bottom})` })];
  });
  if (!peak) return marks;
  const text = `${billions(peak, 3)} GFLOP/s`;
  const ridge = roofs.length ? peak / roofs[0].bandwidth : least;
  return [...marks, line("compute", [ridge, peak], [most, peak], text),
    label(frame.right, y(peak) - 5, "end", text)];
}

function rooflinePlot(frame, points, colourOf) {
  const { left, right, top, bottom } = frame;
  const peak = points.find((point) => point.peak)?.peak;
  const roofs = memoryRoofs(points);
  const known = points.filter((point) => point.intensity).map((point) => point.intensity)
    .concat(peak ? roofs.map(({ bandwidth }) => peak / bandwidth) : []);
  const [least, most] = known.length ? extent(known) : [1, 1];
  const intensities = [least / 4, most * 4];
  const rates = roundTicks(extent(points.flatMap(({ rate, intensity = 0, bandwidth = 0 }) =>
    [rate, 1.3 * (peak ?? Math.max(rate, intensity * bandwidth))])));
  const x = logScale(intensities, [left, right]);
  const y = logScale(extent(rates), [bottom, top]);
  const ticks = roundTicks(intensities).filter((at) => x(at) > left && x(at) < right - 50);
  const dot = (point) => svg("circle", {
    class: `point ${point.baseline ? "plain" : ""}`,
    style: colourOf(point.workload),
    cx: point.intensity ? x(point.intensity) : right,
    cy: y(point.rate),
    r: 3.2,
  }, svg("title", {}, point.tip));
  return svg("svg", { viewBox: `0 0 ${frame.width} ${frame.height}`, "aria-label": "Roofline" },
    rateAxis(frame, y, rates, "GFLOP/s"),
    thinned(ticks, 7).flatMap((at) =>
      bottomTick(frame, x(at), String(Number(at.toPrecision(1))))),
    label(right, bottom + 16, "end", "flop/B"),
    roofMarks(frame, roofs, peak, x, y, intensities, extent(rates)), points.map(dot));
}

function rooflineSection(all) {
  const points = all.filter((point) => point.rate);
  if (!points.length) return "";
  const workloads = [...new Set(points.map((point) => point.workload))];
  const colourOf = palette(workloads);
  const plotOf = (own) => {
    const plot = fitted(html("div"),
      (width) => plot.replaceChildren(rooflinePlot(panelFrame(width), own, colourOf)));
    return plot;
  };
  const panels = [...groupBy(points, (point) => `${point.series} ${point.real}`).values()]
    .map((own) => html("figure", { class: "card" },
      html("figcaption", { class: "bar" }, html("h3", {}, own[0].series),
        html("span", { class: "quiet" }, own[0].real)),
      plotOf(own)));
  const legend = "A dot is a case, hollow for plain or the first variant. The slopes are the "
    + "measured bandwidths, and the flat roof is the measured arithmetic."
    + (points.every((point) => point.intensity) ? "" : " At the right edge: no bytes declared.");
  return html("section", { class: "roofline" },
    html("div", { class: "bar" }, html("h2", {}, "Roofline"),
      workloads.map((name) => key(name, "curve", colourOf(name)))),
    html("div", { class: "panels" }, panels), html("p", { class: "legend" }, legend));
}
