// The embedded contents, and what several sections work out from them. An example is known by its row.

const contents = JSON.parse(byId("contents").textContent);
const { examples, heldOut, findings } = contents;
const names = examples?.names ?? [];
const allRows = range(examples?.text.length ?? 0);

const rowsOf = names.map(() => []);
for (const row of allRows) rowsOf[examples.label[row]].push(row);

const COLOURS = [
  "#1f77b4", "#ff7f0e", "#2ca02c", "#d62728", "#9467bd", "#8c564b", "#e377c2", "#17becf", "#bcbd22", "#393b79",
  "#e7ba52", "#00796b", "#ad1457", "#6baed6", "#7bc96f", "#5f6b7a", "#fb8072", "#6a1b9a", "#b35806", "#556b2f",
  "#212121", "#c49c94", "#9e9ac8", "#2ee6a6",
];
// Similar intents follow each other in `order`, so neighbours on the map seldom share a colour.
const rankOf = [];
examples?.order.forEach((intent, rank) => (rankOf[intent] = rank));
const colourOf = (intent) => COLOURS[rankOf[intent] % COLOURS.length];

function unpacked(base64, Kind) {
  const characters = atob(base64);
  const values = new Kind(characters.length);
  for (let index = 0; index < values.length; index++) values[index] = characters.charCodeAt(index);
  return values;
}

const distanceHundredths = unpacked(examples?.distanceHundredths ?? "", Uint8Array);
const distance = (first, second) => distanceHundredths[first * names.length + second] / 100;

const vectors = unpacked(examples?.vectors ?? "", Int8Array);
const width = vectors.length / allRows.length;
const vectorOf = (row) => vectors.subarray(row * width, (row + 1) * width);

function dot(one, other) {
  let sum = 0;
  for (let index = 0; index < width; index++) sum += one[index] * other[index];
  return sum;
}

const lengths = allRows.map((row) => Math.sqrt(dot(vectorOf(row), vectorOf(row))) || 1);
const cosine = (one, other) => dot(vectorOf(one), vectorOf(other)) / (lengths[one] * lengths[other]);

/** The `size` items with the highest scores, highest first. */
function best(items, scoreOf, size = items.length) {
  const scores = items.map((value) => scoreOf(value));
  return range(items.length).sort((a, b) => scores[b] - scores[a]).slice(0, size).map((index) => items[index]);
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const value of items) {
    const key = keyOf(value);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(value);
  }
  return groups;
}

const placeOf = (row) => `${examples.paths[examples.path[row]]}:${examples.line[row]}`;

// Under every example, a long path would drown the text. Of the folders that all files share, only the last is shown.
const pathParts = (examples?.paths ?? []).map((path) => path.split(/(?<=[\\/])/));
const isShared = (part, depth) => pathParts.every((parts) => depth < parts.length - 1 && parts[depth] === part);
const nSharedFolders = pathParts[0]?.findIndex((part, depth) => !isShared(part, depth));
const shortPaths = pathParts.map((parts) => parts.slice(Math.max(nSharedFolders - 1, 0)).join(""));

const isRight = (prediction) => prediction.guess === prediction.label;

function intentName(intent) {
  const swatch = element("span", { className: "swatch", style: `background: ${colourOf(intent)}` });
  return element("span", { className: "intent" }, swatch, isolated(names[intent]));
}

/** An example's text above its place and any `remarks`. */
function example(row, ...remarks) {
  const shortPlace = place(`${shortPaths[examples.path[row]]}:${examples.line[row]}`);
  shortPlace.title = visible(placeOf(row));
  return [isolated(examples.text[row], "text"), about(...remarks, shortPlace)];
}
