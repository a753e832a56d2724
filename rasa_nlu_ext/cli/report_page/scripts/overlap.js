// The heat map of the distances between intents, and a pair's closest examples.

const MAX_NAMED_ON_AXIS = 30;
const N_CLOSEST_EXAMPLES = 10;
const MAX_LISTED_PAIRS = 1000;
const MAX_COMPARED = 500;

/** Of a huge intent, the rows nearest to the other's mean: comparing all with all would freeze the page. */
function shortlist(rows, others) {
  if (rows.length * others.length <= MAX_COMPARED ** 2 || rows.length <= MAX_COMPARED) return rows;
  const mean = new Float32Array(width);
  for (const row of others) vectorOf(row).forEach((value, index) => (mean[index] += value / lengths[row]));
  const theirTexts = new Set(others.map((row) => searchable(examples.text[row])));
  const nearness = (row) =>
    theirTexts.has(searchable(examples.text[row])) ? others.length : dot(mean, vectorOf(row)) / lengths[row];
  return best(rows, nearness, MAX_COMPARED);
}

/** Pairs of rows, closest first, in which no row comes twice. */
function closestExamples(ones, others) {
  const cosines = new Float32Array(ones.length * others.length);
  ones.forEach((one, index) => cosines.set(others.map((other) => cosine(one, other)), index * others.length));
  return range(Math.min(N_CLOSEST_EXAMPLES, ones.length, others.length)).map(() => {
    const cell = cosines.indexOf(cosines.reduce((a, b) => Math.max(a, b)));
    const [one, other] = [Math.floor(cell / others.length), cell % others.length];
    cosines.fill(-Infinity, one * others.length, (one + 1) * others.length);
    ones.forEach((_, index) => (cosines[index * others.length + other] = -Infinity));
    return [ones[one], others[other]];
  });
}

function showPair([first, second]) {
  const [ones, others] = [shortlist(rowsOf[first], rowsOf[second]), shortlist(rowsOf[second], rowsOf[first])];
  const isPartial = ones.length + others.length < rowsOf[first].length + rowsOf[second].length;
  const cellsOf = ([one, other]) => [example(one), example(other), cosine(one, other).toFixed(2)];
  fillPanel(
    "overlap-panel",
    heading(`Closest examples of two intents at distance ${distance(first, second).toFixed(2)}`),
    isPartial && hint(`Of a large intent, the ${MAX_COMPARED} examples most like the other intent are compared.`),
    table([intentName(first), intentName(second), "Similarity"], closestExamples(ones, others), cellsOf),
  );
}

/** Pairs of intents, closest first. Distances are whole hundredths, so they can be dealt out instead of sorted. */
function closestIntents() {
  const byDistance = range(256).map(() => []);
  for (let first = 0; first < names.length; first++) {
    for (let second = first + 1; second < names.length; second++) {
      const pairs = byDistance[distanceHundredths[first * names.length + second]];
      if (pairs.length < MAX_LISTED_PAIRS) pairs.push([first, second]);
    }
  }
  return byDistance.flat().slice(0, MAX_LISTED_PAIRS);
}

function drawHeatMap(chart, intents) {
  const shown = best(intents, (intent) => -rankOf[intent]);
  // Keys stand in for the names, which need not differ once they are shortened.
  const keys = shown.map((intent) => `i${intent}`);
  const labelalias = Object.fromEntries(shown.map((intent) => [`i${intent}`, chartLabel(names[intent])]));
  const axis = { type: "category", labelalias, automargin: true, showgrid: false, ticks: "", tickfont: { size: 11 } };
  const gap = shown.length <= MAX_NAMED_ON_AXIS ? 1 : 0;
  const cells = {
    type: "heatmap",
    x: keys,
    y: keys,
    z: shown.map((first) => shown.map((second) => (first === second ? null : distance(first, second)))),
    zmin: 0,
    zmax: 1,
    colorscale: [[0, "#4a0d1f"], [0.25, "#b5261e"], [0.45, "#f08a3c"], [0.65, "#fbdfa8"], [1, "#fffdf7"]],
    colorbar: { title: { text: "Distance", side: "right" }, thickness: 12, len: 0.6, outlinewidth: 0 },
    xgap: gap,
    ygap: gap,
    hoverongaps: false,
    hoverinfo: "none",
  };
  const [xaxis, yaxis] = [{ ...axis, tickangle: -55 }, { ...axis, autorange: "reversed" }];
  draw(chart, [cells], { xaxis, yaxis, plot_bgcolor: "#eef1f5", margin: { l: 10, r: 10, t: 34, b: 10 } });
}

function startOverlap() {
  const chart = byId("overlap-chart");
  const scope = byId("overlap-scope");
  const everyone = range(names.length);
  const closest = closestIntents();

  function show() {
    let [intents, pairs] = [everyone, closest];
    if (scope.value === "closest") {
      const withPair = (own, pair) => (own.length <= MAX_NAMED_ON_AXIS - 2 ? [...new Set([...own, ...pair])] : own);
      intents = closest.reduce(withPair, []);
    } else if (scope.value !== "all") {
      const centre = Number(scope.value);
      const others = best(everyone.filter((other) => other !== centre), (other) => -distance(centre, other));
      intents = [centre, ...others].slice(0, MAX_NAMED_ON_AXIS);
      pairs = others.map((other) => [centre, other]);
    }
    drawHeatMap(chart, intents);
    const cellsOf = (pair) => [...pair.map(intentName), distance(...pair).toFixed(2)];
    fillPanel("overlap-pairs", table(["Closest pairs", "", "Distance"], pairs, cellsOf, { choose: showPair }));
    showPair(pairs[0]);
  }

  fill(
    scope,
    names.length > MAX_NAMED_ON_AXIS && option("closest", "The intents that overlap most"),
    option("all", `All ${amount(names.length)} intents`),
    element("optgroup", { label: "The intents nearest to" }, names.map((name, intent) => option(intent, name))),
  );
  scope.onchange = show;
  show();
  const pairAt = (point) => [point.y, point.x].map((key) => Number(key.slice(1)));
  addTooltip(chart, (point) => [
    pairAt(point).map((intent) => element("div", {}, intentName(intent))),
    about(`distance ${distance(...pairAt(point)).toFixed(2)}`),
  ]);
  chart.on("plotly_click", ({ points: [point] }) => point.x !== point.y && showPair(pairAt(point)));
}
