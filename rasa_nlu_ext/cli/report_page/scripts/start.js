// The totals, and each section or the reason why it is empty.

function showTotals() {
  const total = (section, figure, caption) =>
    element("a", { href: `#${section}` }, element("strong", {}, figure), caption);
  const counted = (section, number, noun) => total(section, amount(number), number === 1 ? noun : `${noun}s`);
  const nFindings = (severity) => findings.items.filter((finding) => finding.severity === severity).length;
  const accuracy = heldOut && percent(heldOut.predictions.filter(isRight).length, heldOut.predictions.length);
  fill(
    byId("totals"),
    counted("map", allRows.length, "example"),
    counted("intents", names.length, "intent"),
    accuracy && total("confusions", accuracy, "right when held out"),
    counted("findings", nFindings("error"), "error"),
    counted("findings", nFindings("warning"), "warning"),
  );
}

showTotals();
fill(byId("finding-summary"), [findings.summary, ...findings.notes].map((note) => hint(sentence(note))));
fill(
  document.querySelector("footer"),
  `Made by rasa-nlu-ext ${contents.version}`,
  contents.encoder && [" with the encoder ", isolated(contents.encoder)],
  ".",
);

const NO_EXAMPLES = "No examples could be read. The findings say why.";
const NOTHING_HELD_OUT = "Cross-validation needs two intents, one of them with two different examples.";
const SECTIONS = [
  ["map", startMap, examples, NO_EXAMPLES],
  ["intents", startIntents, examples, NO_EXAMPLES],
  ["confusions", startConfusions, heldOut, NOTHING_HELD_OUT],
  ["findings", startFindings, findings.items.length, ""],
  ["overlap", startOverlap, names.length > 1, "Overlap needs two intents."],
  ["fallback", startFallback, heldOut, NOTHING_HELD_OUT],
];
for (const [id, start, hasContent, reason] of SECTIONS) {
  if (hasContent) start();
  else fill(byId(id).querySelector(".body"), hint(reason));
  // Lets the browser paint and take input between sections.
  await new Promise((resolve) => setTimeout(resolve));
}
document.body.ariaBusy = "false";
