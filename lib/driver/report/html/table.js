// A table to sort and filter. A cell is [text, tone, value], of which the last two may be absent.

const collator = new Intl.Collator("en", { numeric: true });

/** Orders rows by one column. Blank cells come last in either direction. */
function rowOrder(column, direction) {
  return (rowA, rowB) => {
    const [textA, , valueA] = rowA[column];
    const [textB, , valueB] = rowB[column];
    if (!textA || !textB) return !textA - !textB;
    const byValue = valueA != null && valueB != null;
    return direction * (byValue ? valueA - valueB : collator.compare(textA, textB));
  };
}

function tableSection({ title, legend, columns, rows }) {
  const alignment = columns.map((column) => (column.numeric ? "numeric" : ""));
  const headers = columns.map((column, i) =>
    html("th", { class: alignment[i], scope: "col" }, html("button", {}, column.title)));
  const body = html("tbody");
  const table = html("table", {}, html("thead", {}, html("tr", {}, headers)), body);
  const cell = ([text, tone = "plain"], i) =>
    html("td", { class: `${tone} ${alignment[i]}` }, text);

  const section = pagedSection({
    title,
    legend,
    items: rows,
    pageSize: 200,
    textOf: (row) => row.map(([text]) => text).join(" "),
    draw: (shown) => body.replaceChildren(...shown.map((row) => html("tr", {}, row.map(cell)))),
    content: html("div", { class: "card scroll" }, table),
  });

  headers.forEach((header, column) => header.addEventListener("click", () => {
    const ascending = header.getAttribute("aria-sort") !== "ascending";
    for (const other of headers) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    rows.sort(rowOrder(column, ascending ? 1 : -1));
    section.refresh();
  }));
  return section.element;
}
