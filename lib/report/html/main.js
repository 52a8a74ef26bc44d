// Draws whatever the page's data holds. The scripts are joined into one module, this one last.

const data = JSON.parse(document.getElementById("data").textContent);
const main = document.querySelector("main");
if (data.bandwidth?.points.length) main.append(bandwidthSection(data.bandwidth));
if (data.forest?.rows.length) main.append(forestSection(data.forest));
main.append(...data.tables.map(tableSection));
