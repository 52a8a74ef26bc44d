// Draws whatever the page's data holds. The scripts are joined into one module, this one last.

const data = JSON.parse(document.getElementById("data").textContent);
const main = document.querySelector("main");

/** Links to the sections, where there are enough of them to get lost in. */
function contents() {
  const headings = [...document.querySelectorAll("section h2")];
  if (headings.length < 4) return "";
  return html("nav", { "aria-label": "Contents" }, headings.map((heading, i) => {
    heading.closest("section").id = `section-${i}`;
    return html("a", { href: `#section-${i}` }, heading.textContent);
  }));
}

const header = document.querySelector("header");
header.after(...data.tables.filter((table) => table.leads).map(tableSection));
if (data.points) {
  const colourOf = palette(data.points.map((point) => point.series));
  main.append(overviewSection(data.points, colourOf));
  main.append(rooflineSection(data.points));
  main.append(bandwidthSection(data.points, data.caches, colourOf, data.firmReach));
}
if (data.breakdown?.length) main.append(breakdownSection(data.breakdown));
if (data.timeline?.tracks.length) main.append(timelineSection(data.timeline));
if (data.forest?.rows.length) main.append(forestSection(data.forest));
main.append(...data.tables.filter((table) => !table.leads).map(tableSection));
header.after(contents());
refit();
addEventListener("resize", refit);
