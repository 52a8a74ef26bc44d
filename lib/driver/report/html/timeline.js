// A history's timeline: a card for each case, and the links that lead to a change on one.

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
  const entries = timelineCases(timeline);
  let linked = null;
  const cardOf = (entry) => new TimelineCard(entry, Number(span.value), colourOf,
    entry.changes.includes(linked) ? linked : null).element;
  const section = pagedSection({
    title: "Timeline",
    legend: "Time on a logarithmic scale, run by run. Cases that fail the job come first, and then "
      + "the largest changes. A line marks a step, and a band creep. Point at or tap a run or a "
      + "change to name it, and drag sideways to zoom in. Keys: ← and → go from run to run, p and "
      + "n from change to change, + and - zoom, and Esc resets. The filter also takes a commit.",
    items: entries,
    pageSize: 3,
    textOf: ({ id, program, changes }) =>
      [id, program, ...changes.flatMap(({ place, suspects }) => [place, suspects])].join(" "),
    draw: (shown) => cards.replaceChildren(...shown.map(cardOf)),
    content: html("div", {}, html("div", { class: "bar kinds" }, keys, span), cards),
  });
  span.addEventListener("change", () => {
    linked = null;
    section.refresh();
  });

  /** Puts the case of the change that the address names on top, zoomed in on that change. */
  function followLink() {
    const isNamed = (change) => `#${change.link}` === location.hash;
    const index = entries.findIndex(({ changes }) => changes.some(isNamed));
    if (index < 0) return;
    linked = entries[index].changes.find(isNamed);
    entries.unshift(...entries.splice(index, 1));
    section.reset();
    section.element.scrollIntoView();
    cards.querySelector(".plot").focus({ preventScroll: true });
    cards.firstChild.scrollIntoView({ block: "nearest" });
  }

  addEventListener("hashchange", followLink);
  addEventListener("load", followLink);
  // A second click on one link changes no address.
  addEventListener("click", ({ target }) => {
    if (target.hash && target.hash === location.hash) followLink();
  });
  return section.element;
}
