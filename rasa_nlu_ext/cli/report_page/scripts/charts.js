// What the Plotly charts share.

const MAX_LABEL_WIDTH = 26;
const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu;
const ZOOM_BUTTONS = [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "autoScale2d"]];

function draw(chart, traces, layout, { zoomable = true } = {}) {
  const { fontFamily, color } = getComputedStyle(document.body);
  return Plotly.react(
    chart,
    traces,
    { font: { family: fontFamily, size: 12, color }, showlegend: false, hovermode: "closest", ...layout },
    {
      responsive: true,
      displaylogo: false,
      showTips: false,
      doubleClick: "autosize",
      displayModeBar: zoomable,
      modeBarButtons: ZOOM_BUTTONS,
    },
  );
}

/** In Latin letters. */
const widthOf = (text) => text.replace(WIDE, "ww").length;

/** A name cut in the middle, since long names tend to share their start. */
function shortened(name) {
  const characters = [...visible(name)];
  if (widthOf(visible(name)) <= MAX_LABEL_WIDTH) return visible(name);
  const fitting = (some, room) => some.filter((character) => (room -= widthOf(character)) >= 0);
  const head = fitting(characters, MAX_LABEL_WIDTH / 3).join("");
  return `${head}…${fitting(characters.reverse(), MAX_LABEL_WIDTH - widthOf(head) - 1).reverse().join("")}`;
}

/** Plotly reads tags and entities in a label, so they are escaped. The isolates give the name its own direction. */
function chartLabel(name) {
  return `\u2068${shortened(name).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")}\u2069`;
}

/** Plotly's own tooltips neither wrap nor follow the direction of their text. */
function addTooltip(chart, describe) {
  const tooltip = byId("tooltip");
  const hide = () => (tooltip.hidden = true);
  chart.on("plotly_hover", ({ points: [point], event: { clientX, clientY } }) => {
    fill(tooltip, describe(point)).hidden = false;
    const beside = (at, size, room) => `${at + size + 20 < room ? at + 14 : Math.max(at - size - 14, 0)}px`;
    tooltip.style.left = tooltip.style.top = 0;
    const { offsetWidth, offsetHeight } = tooltip;
    tooltip.style.left = beside(clientX, offsetWidth, document.documentElement.clientWidth);
    tooltip.style.top = beside(clientY, offsetHeight, innerHeight);
  });
  chart.on("plotly_unhover", hide);
  addEventListener("scroll", hide);
}
