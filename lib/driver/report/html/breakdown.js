// Where a program's time went: a bar of its parts for each side or thread count, on one scale.

const BREAKDOWN = { named: 7 };

const secondsOf = (parts) => parts.reduce((sum, part) => sum + part.seconds, 0);

function breakdownSection(bars) {
  const longestPart = (name) =>
    extent(bars.map(({ parts }) => secondsOf(parts.filter((part) => part.name === name))))[1];
  const names = [...new Set(bars.flatMap(({ parts }) => parts.map((part) => part.name)))]
    .map((name) => [name, longestPart(name)]).sort((a, b) => b[1] - a[1]).map(([name]) => name);
  const named = names.slice(0, BREAKDOWN.named);
  const colourOf = palette(named);
  const longest = extent(bars.map(({ parts }) => secondsOf(parts)))[1];

  const row = ({ label: title, parts }) => {
    const piece = (part) => html("i", {
      style: `${colourOf(part.name)}; width: ${(100 * part.seconds) / longest}%`,
      title: `${part.name}: ${part.text}, ${((100 * part.seconds) / secondsOf(parts)).toFixed(1)}%`,
    });
    const ordered = [...parts].sort((a, b) => names.indexOf(a.name) - names.indexOf(b.name));
    return html("div", { class: "stack" },
      title ? html("span", {}, title) : "", html("div", {}, ordered.map(piece)));
  };
  const entry = (name, text) => html("li", {}, html("i", { style: colourOf(name) }), text);
  const others = names.length - named.length;
  const keys = html("ul", { class: "stack-key" }, named.map((name) => entry(name, name)),
    others ? entry(null, `${others} smaller`) : "");
  return html("section", { class: "breakdown" },
    html("div", { class: "bar" }, html("h2", {}, "Where the time went")),
    html("div", { class: "card" }, bars.map(row), keys),
    html("p", { class: "legend" }, "A bar's length is the time of one run. Point at a part for its time."));
}
