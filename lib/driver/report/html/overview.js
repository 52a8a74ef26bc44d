// Each case's share of its ceiling: a card for each backend, a row for each problem, and a dot for
// each variant.

const OVERVIEW = { firstRows: 20, widestShare: 1.5 };

/** A problem's baseline, if it has rivals, and the rest of its points. */
function sides(points) {
  const baseline = points.find((point) => point.baseline && points.length > 1);
  return { points, baseline, others: points.filter((point) => point !== baseline) };
}

function overviewRow({ points, baseline, others }, place) {
  const best = others.reduce((a, b) => (b.share > a.share ? b : a));
  const dot = (point) => html("i", {
    class: point === baseline ? "dot hollow" : "dot",
    style: `left: ${place(point.share)}`,
    title: point.tip,
  });
  return html("div", { class: "share" },
    html("span", { class: "name" }, best.workload, " ",
      html("small", {}, best.problem, best.roof === "compute" ? ", compute roof" : "",
        uncheckedMark(points))),
    html("span", { class: "track" },
      html("i", { class: "room", style: `width: ${place(1)}` }),
      html("i", { class: "used", style: `width: ${place(best.share)}` }),
      points.map(dot)),
    html("span", { class: "numeric quiet" }, baseline?.shareText ?? ""),
    html("b", { class: "numeric" }, best.shareText));
}

function overviewCard(series, points, place, colour) {
  const problems = [...groupBy(points, (point) => `${point.workload} ${point.problem}`).values()]
    .map(sides);
  const rows = (from, to) => problems.slice(from, to).map((own) => overviewRow(own, place));
  const title = (own, otherwise) => {
    const names = [...new Set(own.map((point) => point.variant))];
    return html("small", { class: "numeric" }, names.length > 1 ? otherwise : names[0] ?? "");
  };
  const heading = html("div", { class: "share-titles" }, html("h3", {}, series),
    title(problems.flatMap(({ baseline }) => baseline ?? []), "first"),
    title(problems.flatMap(({ others }) => others), "best"));
  const card = html("div", { class: "card", style: colour }, heading, rows(0, OVERVIEW.firstRows));
  if (problems.length > OVERVIEW.firstRows) {
    const rest = html("button", { class: "rest" }, `Show all ${problems.length}`);
    rest.addEventListener("click", () => rest.replaceWith(...rows(OVERVIEW.firstRows)));
    card.append(rest);
  }
  return card;
}

function overviewSection(all, colourOf) {
  const points = all.filter((point) => point.share);
  if (!points.length) return "";
  const widest = Math.min(OVERVIEW.widestShare, extent([1, ...points.map((p) => p.share)])[1]);
  const place = (share) => `${100 * Math.min(1, share / widest)}%`;
  const cards = [...groupBy(points, (point) => point.series)].map(([series, own]) =>
    overviewCard(series, own, place, colourOf(series)));
  const unrated = all.length - points.length;
  const legend = "The ceiling is the best bandwidth or arithmetic that this run measured on that "
    + "backend for such work, and the grey track ends there. Plain is the kernel in ordinary "
    + "Kokkos. A hollow dot and a grey figure are plain, or else the first variant; the "
    + "bar and the bold figure are the best of the others."
    + (unrated ? ` Timed cases that have no ceiling are only in the table: ${unrated}.` : "");
  return html("section", { class: "overview" },
    html("div", { class: "bar" }, html("h2", {}, "Share of the ceiling")),
    html("p", { class: "legend" }, legend), html("div", { class: "cards" }, cards));
}
