// Draws whatever the page's data holds. The scripts are joined into one module, this one last.

const data = JSON.parse(document.getElementById("data").textContent);
const main = document.querySelector("main");
if (data.points) {
  const colourOf = palette(data.points.map((point) => point.series));
  main.append(overviewSection(data.points, colourOf));
  main.append(rooflineSection(data.points));
  main.append(bandwidthSection(data.points, data.caches, colourOf));
}
if (data.breakdown?.length) main.append(breakdownSection(data.breakdown));
if (data.timeline?.tracks.length) main.append(timelineSection(data.timeline));
if (data.forest?.rows.length) main.append(forestSection(data.forest));
main.append(...data.tables.map(tableSection));
