// The frame and axes that the small log-log plots share.

/** The edges of a plot of this width, in pixels. */
function panelFrame(width) {
  const height = Math.round(Math.max(220, Math.min(440, 0.55 * width)));
  return { width, height, left: 40, right: width - 12, top: 20, bottom: height - 24 };
}

/** Round figures that span the range, lowest first. */
function roundTicks([low, high]) {
  const steps = high / low > 1000 ? [1] : [1, 2, 5];
  const ticks = [];
  // A quotient of stored figures can be zero or infinite, and the loop must still end.
  const [first, last] = [low, high].map((end) => Math.max(-99, Math.min(99, Math.log10(end))));
  for (let decade = Math.floor(first); decade <= last + 1; ++decade) {
    ticks.push(...steps.map((step) => step * 10 ** decade));
  }
  return ticks.filter((_, i) => !(ticks[i + 1] < low) && !(ticks[i - 1] > high));
}

function billions(rate, digits) {
  return String(Number((rate / 1e9).toPrecision(digits)));
}

function rateAxis({ left, right, top }, y, rates, unit) {
  return [
    label(6, top - 10, "start", unit),
    ...thinned(rates, 12).flatMap((rate) => [
      svg("line", { class: "grid", x1: left, x2: right, y1: y(rate), y2: y(rate) }),
      label(left - 6, y(rate) + 4, "end", billions(rate, 1)),
    ]),
  ];
}

function bottomTick({ right, bottom }, at, text) {
  return [
    svg("line", { class: "grid", x1: at, x2: at, y1: bottom, y2: bottom + 4 }),
    label(Math.min(at, right - 10), bottom + 16, "middle", text),
  ];
}
