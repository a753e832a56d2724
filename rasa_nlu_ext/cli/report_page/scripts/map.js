// The map of the examples, and its search.

const N_NEIGHBOURS = 10;
const MAX_NAMED_ON_MAP = 40;
// Plotly draws dots as SVG, since WebGL is not everywhere and would need `unsafe-eval`. So that it stays quick, dots
// that would cover others of their colour are left out until the view is close enough.
const MAX_DOTS = 4000;
const MAX_GREY_DOTS = 1500;
const FINEST_GRID = 300;

/** At most `limit` rows, one for each cell and kind on the finest grid that allows it, so that lone dots stay. */
function thinned(rows, limit, [[left, right], [bottom, top]], kindOf) {
  let kept = rows;
  for (let cells = FINEST_GRID; kept.length > limit; cells *= 0.85) {
    const cellOf = (row) =>
      Math.floor(((examples.x[row] - left) / (right - left)) * cells) * (FINEST_GRID + 1) +
      Math.floor(((examples.y[row] - bottom) / (top - bottom)) * cells);
    kept = [...new Map(kept.map((row) => [cellOf(row) * COLOURS.length + kindOf(row), row])).values()];
  }
  return kept;
}

function dots(rows, marker, hoverinfo = "none") {
  const [x, y] = [examples.x, examples.y].map((values) => rows.map((row) => values[row]));
  return { type: "scatter", mode: "markers", x, y, customdata: rows, marker, hoverinfo };
}

/** The names of the largest intents among the rows, each above its middle, as far as they do not collide. */
function nameTags(rows, [[left, right], [bottom, top]], chart) {
  const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];
  const tags = [];
  for (const [intent, own] of best([...grouped(rows, (row) => examples.label[row])], ([, own]) => own.length)) {
    const [midX, midY] = [examples.x, examples.y].map((values) => median(own.map((row) => values[row])));
    const [middle] = best(own, (row) => -Math.hypot(examples.x[row] - midX, examples.y[row] - midY), 1);
    const [x, y] = [examples.x[middle], examples.y[middle]];
    const pixels = 7 * widthOf(shortened(names[intent]));
    const reach = ((pixels / 2 + 4) * (right - left)) / chart.clientWidth;
    const height = (18 * (top - bottom)) / chart.clientHeight;
    const tag = { intent, x: Math.min(Math.max(x, left + reach), right - reach), y, reach };
    const collides = (other) => Math.abs(other.x - tag.x) < other.reach + reach && Math.abs(other.y - y) < height;
    if (!tags.some(collides) && tags.push(tag) === MAX_NAMED_ON_MAP) break;
  }
  return tags.map(({ intent, x, y }) => ({ x, y, text: chartLabel(names[intent]), showarrow: false, yshift: 12 }));
}

function startMap() {
  const chart = byId("map-chart");
  const intentChoice = byId("map-intent");
  const wholeView = () => [[-0.04, 1.04], [-0.04, 1.1]];
  const haystacks = allRows.map((row) =>
    searchable([examples.text[row], names[examples.label[row]], shortPaths[examples.path[row]]].join("\n")),
  );
  let view = wholeView();
  let matches = allRows;
  let chosen = [];

  function redraw() {
    const [[left, right], [bottom, top]] = view;
    const isInView = (row) =>
      examples.x[row] >= left && examples.x[row] <= right && examples.y[row] >= bottom && examples.y[row] <= top;
    const inView = matches.filter(isInView);
    const drawn = thinned(inView, MAX_DOTS, view, (row) => rankOf[examples.label[row]] % COLOURS.length);
    const grey = matches.length < allRows.length ? thinned(allRows.filter(isInView), MAX_GREY_DOTS, view, () => 0) : [];
    const size = drawn.length > 1500 ? 5 : 8;
    const byColour = grouped(drawn, (row) => colourOf(examples.label[row]));
    const traces = [
      dots(grey, { size: 5, color: "#dfe3e9" }, "skip"),
      ...[...byColour].map(([color, rows]) => dots(rows, { size, color })),
      dots(chosen, { size: 16, symbol: "circle-open", color: "black", line: { width: 2 } }, "skip"),
    ];
    const annotations = nameTags(inView, view, chart);
    if (drawn.length < inView.length) {
      const text = `${amount(drawn.length)} of ${amount(inView.length)} dots: zoom in for those that lie underneath`;
      annotations.push({ text, xref: "paper", yref: "paper", x: 0, y: 1, showarrow: false });
    }
    const [xaxis, yaxis] = view.map((ends) => ({ visible: false, range: [...ends] }));
    draw(chart, traces, { xaxis, yaxis, annotations, margin: { l: 0, r: 0, t: 0, b: 0 } });
  }

  function listed(row, ...remarks) {
    const content = example(row, intentName(examples.label[row]), ...remarks);
    const onkeydown = (event) => event.key === "Enter" && choose(row);
    return element("div", { className: "item choice", tabIndex: 0, onclick: () => choose(row), onkeydown }, content);
  }

  function choose(row) {
    const neighbours = best(allRows.filter((other) => other !== row), (other) => cosine(row, other), N_NEIGHBOURS);
    fillPanel(
      "map-panel",
      heading(link(showMatches, "← Back")),
      item(example(row, link(() => openIntent(examples.label[row]), intentName(examples.label[row])))),
      heading("Nearest examples"),
      neighbours.map((other) => listed(other, `similarity ${cosine(row, other).toFixed(2)}`)),
    );
    chosen = [row];
    redraw();
  }

  function showMatches() {
    fillPanel("map-panel", listMatches());
    chosen = [];
    redraw();
  }

  function showIntent(intent) {
    intentChoice.value = intent;
    search();
  }

  function listMatches() {
    if (matches.length === allRows.length && intentChoice.value === "" && !byId("map-search").value.trim()) {
      const cellsOf = (intent) => [intentName(intent), amount(rowsOf[intent].length)];
      return table(["Intent", "Examples"], range(names.length), cellsOf, { choose: showIntent });
    }
    const clear = () => {
      byId("map-search").value = "";
      showIntent("");
    };
    const total = `${amount(matches.length)} of ${count(allRows.length, "example")} · `;
    return [heading(total, link(clear, "Show all")), paged(matches, listed)];
  }

  intentChoice.append(...names.map((name, intent) => option(intent, name)));
  const search = onSearch("map-search", (isMatch) => {
    matches = (rowsOf[intentChoice.value] ?? allRows).filter((row) => isMatch(haystacks[row]));
    view = wholeView();
    showMatches();
  });
  intentChoice.onchange = search;
  addTooltip(chart, ({ customdata: row }) => example(row, intentName(examples.label[row])));
  chart.on("plotly_click", ({ points: [point] }) => choose(point.customdata));
  chart.on("plotly_relayout", (change) => {
    if (!Object.keys(change).some((key) => key.includes("range"))) return;
    const { xaxis, yaxis } = chart.layout;
    view = xaxis.autorange ? wholeView() : [xaxis.range, yaxis.range];
    redraw();
  });
}
