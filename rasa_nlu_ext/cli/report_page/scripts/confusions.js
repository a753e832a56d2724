// The mistakes of the cross-validation, by intent and by pair.

function showMistakes(title, mistakes) {
  const mistakeItem = ({ row, label, guess, confidence }) =>
    item(
      example(
        row,
        [isolated(heldOut.names[label]), " → ", isolated(heldOut.names[guess])],
        `confidence ${confidence.toFixed(2)}`,
      ),
    );
  const surestFirst = best(mistakes, ({ confidence }) => confidence);
  const total = ` · ${count(mistakes.length, "mistake")}`;
  fillPanel("confusion-panel", heading(title, total), paged(surestFirst, mistakeItem));
}

function describeMethod() {
  const { predictions, folds, untested } = heldOut;
  const nRight = predictions.filter(isRight).length;
  return [
    contents.areAnswers && "These are the answers of retrieval intents, each taken as an intent. ",
    `LVQClassifier was trained ${folds} times, each time without the examples that then tested it. `,
    `It got ${amount(nRight)} of ${amount(predictions.length)} right (${percent(nRight, predictions.length)}). `,
    untested && `Not tested, for being the only text of an intent: ${count(untested, "example")}. `,
    !contents.areAnswers &&
      names.some((name) => name.includes("/")) &&
      "A retrieval intent counts as one here; run with --answers for the confusions among its answers.",
  ];
}

function startConfusions() {
  const nameOf = (label) => isolated(heldOut.names[label]);
  const mistakes = heldOut.predictions.filter((prediction) => !isRight(prediction));
  const pairs = best([...grouped(mistakes, ({ label, guess }) => `${label} ${guess}`).values()], (own) => own.length);
  const byGuess = grouped(heldOut.predictions, ({ guess }) => guess);
  const scores = [...grouped(heldOut.predictions, ({ label }) => label)].map(([label, own]) => ({
    label,
    nRight: own.filter(isRight).length,
    nTested: own.length,
    nGuessed: byGuess.get(label)?.length ?? 0,
  }));
  const worstFirst = best(scores, ({ nRight, nTested }) => -nRight / nTested);

  const scoreCells = ({ label, nRight, nTested, nGuessed }) =>
    [nameOf(label), percent(nRight, nTested), percent(nRight, nGuessed)];
  const chooseIntent = ({ label }) =>
    showMistakes(nameOf(label), mistakes.filter((mistake) => [mistake.label, mistake.guess].includes(label)));
  const pairCells = (own) => [nameOf(own[0].label), nameOf(own[0].guess), amount(own.length)];
  const choosePair = (own) => showMistakes([nameOf(own[0].label), " taken for ", nameOf(own[0].guess)], own);

  fill(byId("confusion-method"), describeMethod());
  onSearch("confusion-search", (isMatch) => {
    const isSought = heldOut.names.map((name) => isMatch(searchable(name)));
    const soughtScores = worstFirst.filter(({ label }) => isSought[label]);
    const soughtPairs = pairs.filter(([{ label, guess }]) => isSought[label] || isSought[guess]);
    fillPanel(
      "confusion-scores",
      table(["Intent", "Recall", "Precision"], soughtScores, scoreCells, { nNumbers: 2, choose: chooseIntent }),
    );
    fillPanel(
      "confusion-pairs",
      soughtPairs.length
        ? table(["Labelled", "Taken for", "Times"], soughtPairs, pairCells, { choose: choosePair })
        : hint("No confusions."),
    );
    fillPanel("confusion-panel");
    byId("confusion-pairs").querySelector(".choice")?.click();
  });
}
