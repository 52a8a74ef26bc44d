// A table to sort and filter. A cell is [text, tone, { value, full, link }], and all but its
// text may be absent.

const collator = new Intl.Collator("en", { numeric: true });

/** Orders rows by one column. Blank cells come last in either direction. */
function rowOrder(column, direction) {
  return (rowA, rowB) => {
    const [textA, , { value: valueA } = {}] = rowA[column];
    const [textB, , { value: valueB } = {}] = rowB[column];
    if (!textA || !textB) return !textA - !textB;
    const byValue = valueA != null && valueB != null;
    return direction * (byValue ? valueA - valueB : collator.compare(textA, textB));
  };
}

/** A column with a longer text than this wraps, so that the others stay in sight. */
const LONGEST_UNWRAPPED = 28;

function tableSection({ title, legend, leads, columns, rows }) {
  const isLong = (i) => rows.some((row) => row[i][0].length > LONGEST_UNWRAPPED);
  const alignment = columns.map(({ numeric }, i) =>
    (numeric ? "numeric" : isLong(i) ? "long" : ""));
  const headers = columns.map((column, i) =>
    html("th", { class: alignment[i], scope: "col" }, html("button", {}, column.title)));
  const body = html("tbody");
  const table = html("table", {}, html("thead", {}, html("tr", {}, headers)), body);
  const words = (text, i) => (alignment[i] === "long" ? breakable(text) : text);
  const cell = ([text, tone = "plain", { full, link } = {}], i) =>
    html("td", {
      class: `${tone} ${alignment[i]}`,
      "data-title": columns[i].title,
      ...(full && { title: full }),
    }, link ? html("a", { href: `#${link}` }, words(text, i)) : words(text, i));

  const section = pagedSection({
    title,
    legend,
    items: rows,
    pageSize: leads ? 12 : 200,
    textOf: (row) => row.map(([text, , { full = "" } = {}]) => `${text} ${full}`).join(" "),
    draw: (shown) => body.replaceChildren(...shown.map((row) => html("tr", {}, row.map(cell)))),
    content: html("div", { class: leads ? "card scroll leads" : "card scroll" }, table),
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
