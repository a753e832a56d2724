// Each intent's leaders and outliers.

// An example as densely surrounded as its neighbours has the factor 1.
const MIN_OUTLIER_FACTOR = 1.5;

const suspicionAt = new Map(
  findings.items.filter(({ rule }) => ["outlier", "mislabel"].includes(rule)).map((found) => [found.place, found]),
);
// In a minified file, all examples share a line and none can be told from the finding's place.
const rowsAt = grouped(allRows.filter((row) => suspicionAt.has(placeOf(row))), placeOf);
const isSuspect = (row) => rowsAt.get(placeOf(row))?.length === 1;

function leaderItem([leader, group]) {
  const followers = group.filter((row) => row !== leader);
  return item(
    example(leader),
    followers.length && folded(count(followers.length, "follower"), followers, (row) => item(example(row))),
  );
}

function outlierItem(row) {
  const suspicion = isSuspect(row) && suspicionAt.get(placeOf(row));
  return item(
    example(row, suspicion && badge(suspicion), `outlier factor ${examples.outlierFactor[row].toFixed(2)}`),
    suspicion && hint(sentence(suspicion.message)),
  );
}

function showIntentDetails(intent) {
  const oddestFirst = best(rowsOf[intent], (row) => examples.outlierFactor[row]);
  const groups = grouped([...oddestFirst].reverse(), (row) => examples.leader[row]);
  const leaders = best([...groups], ([, group]) => group.length);
  const isOdd = (row) => examples.outlierFactor[row] >= MIN_OUTLIER_FACTOR;
  const outliers = [...new Set([...oddestFirst.filter(isSuspect), ...oddestFirst.filter(isOdd)])];
  fillPanel(
    "intent-panel",
    heading(intentName(intent), ` · ${count(rowsOf[intent].length, "example")}`),
    element(
      "div",
      { className: "halves" },
      element("div", { id: "leaders" }, heading("Leaders"), paged(leaders, leaderItem)),
      element(
        "div",
        { id: "outliers" },
        heading("Outliers"),
        outliers.length ? paged(outliers, outlierItem) : hint("No example stands out."),
        folded("All examples, least typical first", oddestFirst, outlierItem),
      ),
    ),
  );
}

function openIntent(intent) {
  showIntentDetails(intent);
  byId("intent-list").querySelector("[aria-current]")?.removeAttribute("aria-current");
  byId("intents").scrollIntoView();
}

function startIntents() {
  const nSuspects = rowsOf.map((rows) => rows.filter(isSuspect).length);
  const nLeaders = rowsOf.map((rows) => rows.filter((row) => examples.leader[row] === row).length);
  const flaggedFirst = best(range(names.length), (intent) => nSuspects[intent]);
  const cellsOf = (intent) => [
    intentName(intent),
    ...[rowsOf[intent].length, nLeaders[intent], nSuspects[intent]].map(amount),
  ];
  onSearch("intent-search", (isMatch) => {
    const intents = flaggedFirst.filter((intent) => isMatch(searchable(names[intent])));
    const titles = ["Intent", "Examples", "Leaders", "Flagged"];
    fillPanel("intent-list", table(titles, intents, cellsOf, { nNumbers: 3, choose: showIntentDetails }));
    fillPanel("intent-panel");
    byId("intent-list").querySelector(".choice")?.click();
  });
}
