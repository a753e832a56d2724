// What each threshold of FallbackClassifier would do to the held-out examples.

const THRESHOLDS = range(101).map((step) => step / 100);
const TOLERATED_LOSS = 0.05;

/** Rasa's rule: too low a confidence, or too small a lead over the next intent. */
function nFallingBack(predictions, threshold, ambiguity) {
  return predictions.reduce((sum, { confidence, lead }) => sum + (confidence < threshold || lead < ambiguity), 0);
}

function configFor(threshold, ambiguity) {
  if (contents.areAnswers) return hint("FallbackClassifier sees only intents, so it cannot stop these answers.");
  const lines = ["- name: FallbackClassifier", `  threshold: ${threshold}`, `  ambiguity_threshold: ${ambiguity}`];
  return [heading("For config.yml"), element("pre", {}, lines.join("\n"))];
}

function startFallback() {
  const chart = byId("fallback-chart");
  const sliders = [byId("threshold"), byId("ambiguity")];
  const right = heldOut.predictions.filter(isRight);
  const wrong = heldOut.predictions.filter((prediction) => !isRight(prediction));
  const kinds = [
    { name: "Right answers lost", predictions: right, line: { color: "#c8402f" } },
    { name: "Wrong answers stopped", predictions: wrong, line: { color: "#1f5fbf", dash: "dash" } },
    { name: "Unknown topics stopped", predictions: heldOut.unknown, line: { color: "#00796b", dash: "dot" } },
  ].filter(({ predictions }) => predictions.length);
  const suggested = THRESHOLDS.findLast((value) => nFallingBack(right, value, 0) <= TOLERATED_LOSS * right.length);

  function show() {
    const [threshold, ambiguity] = sliders.map((slider) => slider.valueAsNumber);
    for (const slider of sliders) slider.nextElementSibling.value = slider.valueAsNumber.toFixed(2);
    const traces = kinds.map(({ name, predictions, line }) => ({
      type: "scatter",
      mode: "lines",
      name,
      line: { width: 2.5, ...line },
      x: THRESHOLDS,
      y: THRESHOLDS.map((value) => nFallingBack(predictions, value, ambiguity) / predictions.length),
      hovertemplate: "%{y:.1%}",
    }));
    const layout = {
      xaxis: { title: { text: "Threshold" }, range: [0, 1], dtick: 0.1, fixedrange: true },
      yaxis: { title: { text: "Share that falls back" }, range: [-0.02, 1.02], tickformat: ".0%", fixedrange: true },
      shapes: [{ type: "line", x0: threshold, x1: threshold, yref: "paper", y0: 0, y1: 1, line: { width: 1.5 } }],
      showlegend: true,
      legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom" },
      hovermode: "x unified",
      margin: { l: 64, r: 20, t: 44, b: 60 },
    };
    draw(chart, traces, layout, { zoomable: false });

    const cellsOf = ({ name, predictions }) => {
      const number = nFallingBack(predictions, threshold, ambiguity);
      return [name, `${amount(number)} of ${amount(predictions.length)}`, percent(number, predictions.length)];
    };
    const [nRight, nWrong] = [right, wrong].map((own) => own.length - nFallingBack(own, threshold, ambiguity));
    fill(
      byId("fallback-panel"),
      table([`At ${threshold.toFixed(2)}`, "Examples", "Share"], kinds, cellsOf, { nNumbers: 2 }),
      nRight + nWrong &&
        element("p", {}, `Of the examples still answered, ${percent(nRight, nRight + nWrong)} are right.`),
      configFor(threshold, ambiguity),
      hint(
        `The slider starts at ${suggested.toFixed(2)}, the highest threshold that by itself loses at most `,
        `${100 * TOLERATED_LOSS}% of the right answers. `,
        heldOut.unknownIntents &&
          `Unknown topics are examples of ${count(heldOut.unknownIntents, "intent")} left out of a training.`,
      ),
    );
  }

  sliders[0].value = suggested;
  for (const slider of sliders) slider.oninput = show;
  show();
  chart.on("plotly_click", ({ points: [point] }) => {
    sliders[0].value = point.x;
    show();
  });
}
