// Builds elements and scales. Strings only ever become text nodes, so no data can become markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat());
  return element;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function label(x, y, anchor, text, attributes = {}) {
  return svg("text", { x, y, "text-anchor": anchor, ...attributes }, text);
}

/** The text, with a place to wrap after each part of an id. */
function breakable(text) {
  return text.split(/(?<=[/_<])/).flatMap((part, i) => (i ? [html("wbr"), part] : [part]));
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function extent(values) {
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
}

/** The first item with the lowest score, if there is any. */
function least(items, scoreOf) {
  return items.reduce((a, b) => (scoreOf(b) < scoreOf(a) ? b : a), items[0]);
}

const fittings = new WeakMap();

/** Makes `holder` a place that `draw` fills, given its width: on `refit`, if that has changed. */
function fitted(holder, draw) {
  holder.classList.add("fitted");
  fittings.set(holder, { draw, width: 0 });
  return holder;
}

function refit() {
  // All widths are read before any drawing, so that the page is laid out once.
  const holders = [...document.querySelectorAll(".fitted")];
  for (const [fitting, width] of holders.map((own) => [fittings.get(own), own.clientWidth])) {
    if (width === fitting.width || width === 0) continue;
    fitting.width = width;
    fitting.draw(width);
  }
}

function logScale([low, high], [from, to]) {
  return (value) => from + ((to - from) * Math.log(value / low)) / Math.log(high / low);
}

/** Keeps every nth tick, so that at most `most` remain. */
function thinned(ticks, most) {
  const step = Math.ceil(ticks.length / most);
  return ticks.filter((_, i) => i % step === 0);
}

/** A function from each of the names to a style with its colour. */
function palette(names) {
  const distinct = [...new Set(names)];
  return (name) => distinct.includes(name)
    ? `color: var(--series-${distinct.indexOf(name) % 8})`
    : "color: var(--quiet)";
}

/** An entry of a plot's key: a stroke of this kind, and what it means. */
function key(name, kind, style = "") {
  return html("span", { class: "key" },
    svg("svg", { style }, svg("line", { class: kind, x1: 4, x2: 24, y1: 5, y2: 5 })), name);
}

function uncheckedMark(points) {
  const unchecked = points.some((point) => point.unchecked);
  return unchecked ? html("span", { class: "warn" }, " unchecked") : "";
}

/** A test that a text holds every word of the query, and none of the words that start with `-`. */
function matcher(query) {
  const words = query.toLowerCase().split(/\s+/).filter((word) => word && word !== "-");
  return (text) =>
    words.every((word) => (word[0] === "-" ? !text.includes(word.slice(1)) : text.includes(word)));
}

/** So few are read at a glance, and need no filter. */
const FEW_ITEMS = 3;

/**
 * A section that filters `items` and draws a page of them at a time, which keeps it quick with
 * any number. `draw` gets the items to show. Call `refresh` after reordering them, or `reset` to
 * clear the filter too.
 */
function pagedSection({ title, legend, items, pageSize, textOf, draw, content }) {
  const texts = new Map(items.map((item) => [item, textOf(item).toLowerCase()]));
  const filter = html("input", {
    type: "search",
    placeholder: "Filter: word -not",
    "aria-label": `Filter ${title}`,
  });
  const count = html("span", { class: "count quiet", role: "status" });
  const more = html("button", { class: "more" }, "Show more");
  let limit = pageSize;
  filter.hidden = count.hidden = items.length <= FEW_ITEMS;

  function refresh() {
    const matches = matcher(filter.value);
    const kept = items.filter((item) => matches(texts.get(item)));
    const shown = kept.slice(0, limit);
    count.textContent = `${shown.length} of ${kept.length}`;
    more.hidden = shown.length === kept.length;
    draw(shown);
    refit();
  }

  function reset() {
    filter.value = "";
    refresh();
  }

  filter.addEventListener("input", () => {
    limit = pageSize;
    refresh();
  });
  more.addEventListener("click", () => {
    limit *= 2;
    refresh();
  });
  refresh();
  const bar = html("div", { class: "bar" }, html("h2", {}, title), count, filter);
  const element = html("section", {}, bar, content, more, html("p", { class: "legend" }, legend));
  return { element, refresh, reset };
}
