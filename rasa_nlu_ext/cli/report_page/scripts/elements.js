// Building the page. Users' text only ever enters it as text nodes.

const PAGE_SIZE = 40;
const TYPING_PAUSE_MS = 200;
// Control characters, direction overrides and lone surrogates, which would hide or reorder their surroundings.
const UNSHOWABLE = /[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]/gu;

const byId = (id) => document.getElementById(id);
const amount = (number) => number.toLocaleString("en");
const count = (number, noun) => `${amount(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (part, whole) => (whole ? `${((100 * part) / whole).toFixed(1)}%` : "–");
const range = (length) => Array.from({ length }, (_, index) => index);

/** Children may be strings, nodes, arrays of them, or nothing. */
function element(tag, properties, ...children) {
  return fill(Object.assign(document.createElement(tag), properties), ...children);
}

function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

function fillPanel(id, ...children) {
  fill(byId(id), children).scrollTop = 0;
}

function visible(text) {
  return text.replace(UNSHOWABLE, (character) =>
    /\s/.test(character) ? " " : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Users' text in its own direction. */
const isolated = (text, className = "") => element("bdi", { className }, visible(text));
const hint = (...children) => element("p", { className: "hint" }, children);
const heading = (...children) => element("h3", {}, children);
const item = (...children) => element("div", { className: "item" }, children);
const about = (...parts) =>
  element("div", { className: "about" }, parts.filter(Boolean).map((part) => element("span", {}, part)));
const place = (text) => element("bdi", { className: "place", dir: "ltr" }, visible(text));
const link = (onclick, ...children) => element("button", { className: "link", onclick }, children);
const option = (value, text) => element("option", { value }, visible(text));

/** Shows the items a few at a time, so that a long list costs nothing until it is read. */
function paged(items, render, { into = element("div"), around = into, step = PAGE_SIZE } = {}) {
  let nShown = 0;
  const more = element("button", { className: "more", onclick: showMore });
  function showMore() {
    into.append(...items.slice(nShown, nShown + step).map((value) => render(value)));
    nShown += step;
    step *= 2;
    more.hidden = nShown >= items.length;
    more.textContent = more.hidden ? "" : `Show more (${amount(items.length - nShown)} left)`;
  }
  showMore();
  return element("div", {}, around, more);
}

/** A list that is built when it is first opened. */
function folded(summary, items, render) {
  const details = element("details", {}, element("summary", {}, summary));
  details.addEventListener("toggle", () => details.append(paged(items, render)), { once: true });
  return details;
}

/** The last `nNumbers` columns hold numbers. With `choose`, a row can be chosen by pointer or keyboard. */
function table(titles, items, cellsOf, { nNumbers = 1, choose, step } = {}) {
  const cell = (tag) => (content, column) =>
    element(tag, { className: column >= titles.length - nNumbers ? "number" : "" }, content);
  const body = element("tbody");
  function rowOf(value) {
    const row = element("tr", {}, cellsOf(value).map(cell("td")));
    if (!choose) return row;
    const onclick = () => {
      body.querySelector("[aria-current]")?.removeAttribute("aria-current");
      row.ariaCurrent = "true";
      choose(value);
    };
    const onkeydown = (event) => event.key === "Enter" && onclick();
    return Object.assign(row, { className: "choice", tabIndex: 0, onclick, onkeydown });
  }
  const around = element("table", {}, element("thead", {}, element("tr", {}, titles.map(cell("th")))), body);
  return items.length ? paged(items, rowOf, { into: body, around, step }) : hint("Nothing matches.");
}

/** Without case, accents, full-width forms, or the vowel points of Hebrew and Arabic. */
function searchable(text) {
  return text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f]/g, "");
}

/** Calls `show` now and after typing, with a test of whether a `searchable` text has all the words typed. */
function onSearch(id, show) {
  const input = byId(id);
  function search() {
    const words = searchable(input.value).split(/\s+/).filter(Boolean);
    show((text) => words.every((word) => text.includes(word)));
  }
  let timer;
  input.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(search, TYPING_PAUSE_MS);
  };
  search();
  return search;
}
