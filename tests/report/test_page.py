"""The page in a real Chromium."""

import os
import shutil
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from rasa_nlu_ext.cli.report_page import layout
from rasa_nlu_ext.cli.report_page.contents import examples_part
from rasa_nlu_ext.cli.report_page.document import html_document
from rasa_nlu_ext.encoders.defaults import ENGLISH

FLAGS = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
PATIENCE_MS = 120_000
MARKUP = "</script><img src=x onerror=document.title=1> &amp; <!--"
MARKUP_INTENT = "<b>%{x}&lt;<a href=x>"
ARABIC, CHINESE = "أَيْنَ طلبي؟", "我的订单在哪里"
PLANTED = {
    "weather": [
        "will it rain today",
        "will it rain tomorrow",
        "is it going to rain",
        "is it sunny today",
        "what is the weather like",
        "what is the weather tomorrow",
        "how cold is it outside",
        "my grandmother collects antique porcelain dolls",
    ],
    "cancel": ["cancel my order", "please cancel the order", "i want to cancel my purchase", "cancel that order now"],
    "stop_order": ["stop my order", "cancel my order", "call off my purchase", "stop the order please"],
    "music": ["play some jazz", "play a song", "put on some music", "play my Café playlist", "play rock music"],
    MARKUP_INTENT: [MARKUP, "$x^2$ \u202eevil"],
    "تتبع": [ARABIC, "متى يصل الطلب"],
    "查询订单": [CHINESE, "订单什么时候到"],
}
WHERE_IS = """([chart, x, y]) => {
  const { xaxis, yaxis } = chart._fullLayout, { left, top } = chart.getBoundingClientRect();
  return [left + xaxis._offset + xaxis.d2p(x), top + yaxis._offset + yaxis.d2p(y)];
}"""

expect.set_options(timeout=PATIENCE_MS / 4)


@pytest.fixture(scope="module")
def open_page():
    """Whatever a test does, the page must log no error, break no policy and ask for nothing."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Install Chromium: it is not on PATH.")

    @contextmanager
    def opened(path):
        page, faults = browser.new_page(viewport={"width": 1280, "height": 860}, offline=True), []
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        page.goto(path.as_uri())
        page.wait_for_selector("body[aria-busy=false]")
        yield page
        page.close()
        assert not faults

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS.split())
        yield opened
        browser.close()


@pytest.fixture(scope="module")
def planted(write_report):
    return write_report({"shop/data/<i>.yml": PLANTED}, "shop/data", "--model", ENGLISH)


@pytest.fixture(scope="module")
def page(open_page, planted):
    with open_page(planted.path) as page:
        yield page


def point_at(page, chart_id, x, y):
    """Moves the mouse to these coordinates of a chart, and returns the pixel."""
    chart = page.query_selector(chart_id)
    chart.evaluate("chart => chart.scrollIntoView({block: 'center'})")
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    pixel = page.evaluate(WHERE_IS, [chart, x, y])
    page.mouse.move(*pixel)
    return pixel


def test_a_dot_shows_its_example_and_opens_its_neighbours(page, planted):
    examples = planted.contents["examples"]
    expect(page.locator("#map-chart .point")).to_have_count(27)
    row = examples["text"].index("will it rain today")
    pixel = point_at(page, "#map-chart", examples["x"][row], examples["y"][row])
    expect(page.locator("#tooltip")).to_have_text("will it rain todayweatherdata/<i>.yml:5")
    page.mouse.click(*pixel)
    expect(page.locator("#map-panel .choice .text").first).to_contain_text("rain")


@pytest.mark.parametrize(
    ("typed", "found"),
    [("PLAYLIST cafe", "play my Café playlist"), ("اين", ARABIC), ("哪里", CHINESE), ("<img", MARKUP)],
)
def test_search_finds_examples_in_any_script(page, typed, found):
    page.fill("#map-search", typed)
    expect(page.locator("#map-panel .text")).to_have_text([found])
    assert page.evaluate("document.getElementById('map-chart').data[1].x.length") == 1
    direction = page.locator("#map-panel .text").evaluate("node => getComputedStyle(node).direction")
    assert direction == ("rtl" if found == ARABIC else "ltr")
    page.get_by_role("button", name="Show all").click()


def test_the_map_shows_one_intent(page):
    page.select_option("#map-intent", label="music")
    expect(page.locator("#map-panel .text")).to_have_text(sorted(PLANTED["music"]))
    page.select_option("#map-intent", label="All")


def test_a_cell_of_the_heat_map_opens_the_closest_examples(page, planted):
    expect(page.locator("#overlap-pairs .choice").first).to_contain_text("cancelstop_order")
    expect(page.locator("#overlap-panel tbody tr").first.locator(".text")).to_have_text(["cancel my order"] * 2)
    expect(page.locator("#overlap-panel tbody .number").first).to_have_text("1.00")
    keys = [f"i{planted.contents['examples']['names'].index(name)}" for name in ("music", "weather")]
    pixel = point_at(page, "#overlap-chart", *keys)
    expect(page.locator("#tooltip")).to_contain_text("weathermusicdistance")
    page.mouse.click(*pixel)
    expect(page.locator("#overlap-panel th")).to_have_text(["weather", "music", "Similarity"])


def test_an_intent_has_leaders_and_outliers(page):
    page.fill("#intent-search", "weath")
    expect(page.locator("#intent-list .choice")).to_have_count(1)
    expect(page.locator("#leaders .text").first).to_contain_text("rain")
    expect(page.locator("#outliers .text").first).to_contain_text("porcelain")
    expect(page.locator("#outliers .badge")).to_have_text(["warning: outlier"])
    page.locator("#leaders summary").first.click()
    expect(page.locator("#leaders details .text").first).to_be_visible()


def test_a_confusion_opens_its_mistakes(page):
    page.locator("#confusion-pairs .choice", has_text="stop_ordercancel").press("Enter")
    expect(page.locator("#confusion-panel h3")).to_contain_text("stop_order taken for cancel")
    expect(page.locator("#confusion-panel")).to_contain_text("cancel my order")


@pytest.mark.parametrize(("threshold", "ambiguity"), [(0, 0), (0.6, 0.1), (0.1, 0.7)])
def test_the_fallback_figures_follow_rasas_rule(page, planted, threshold, ambiguity):
    page.fill("#threshold", str(threshold))
    page.fill("#ambiguity", str(ambiguity))
    held_out = planted.contents["heldOut"]
    right, wrong = (
        [p for p in held_out["predictions"] if (p["guess"] == p["label"]) is kind] for kind in (True, False)
    )
    expected = [
        f"{sum(p['confidence'] < threshold or p['lead'] < ambiguity for p in group)} of {len(group)}"
        for group in (right, wrong, held_out["unknown"])
    ]
    expect(page.locator("#fallback-panel td:nth-child(2)")).to_have_text(expected)
    expect(page.locator("#fallback-panel pre")).to_contain_text(
        f"threshold: {threshold} ambiguity_threshold: {ambiguity}"
    )


def test_a_click_on_the_chart_sets_the_threshold(page):
    pixel = point_at(page, "#fallback-chart", 0.35, 0.5)
    expect(page.locator("#fallback-chart .hoverlayer")).to_contain_text("0.35")
    page.mouse.click(*pixel)
    expect(page.locator("#threshold")).to_have_value("0.35")


def test_findings_have_file_and_line_and_can_be_filtered(page):
    page.select_option("#finding-rule", "outlier")
    expect(page.locator("#finding-list .place")).to_have_text(["shop/data/<i>.yml:12"])
    page.fill("#finding-search", "no such words")
    expect(page.locator("#finding-list")).to_have_text("Nothing matches.")


def test_markup_stays_text(page):
    for chart in "#map-chart .annotation-text", "#overlap-chart .ytick":
        labels = {label.strip("\u2068\u2069") for label in page.locator(chart).all_text_contents()}
        assert labels & {MARKUP_INTENT, "تتبع", "查询订单"}
    assert labels == set(PLANTED)
    page.select_option("#map-intent", label=MARKUP_INTENT)
    expect(page.locator("#map-panel .text")).to_have_text([r"$x^2$ \u202eevil", MARKUP])
    assert page.locator("img, b, i, svg a").count() == 0
    assert page.title().startswith("NLU report")
    page.select_option("#map-intent", label="All")


def test_unreadable_data_gives_a_page_of_findings_under_a_policy(open_page, write_report):
    written = write_report({"data/nlu.yml": "nlu:\n- intent: [broken\n"})
    with open_page(written.path) as page:
        expect(page.locator("#map")).to_contain_text("No examples could be read")
        expect(page.locator("#finding-list .badge")).to_have_text("error: rejected-file")
        policy = page.get_attribute("meta[http-equiv=Content-Security-Policy]", "content")
    sources = dict(directive.split(" ", 1) for directive in policy.split("; "))
    assert all(source.startswith("'sha256-") for source in sources.pop("script-src").split())
    assert sources["default-src"] == "'none'"
    assert set(sources.values()) == {"'none'", "'unsafe-inline'", "data:"}


def test_a_large_bot_draws_little_and_hides_nothing(open_page, tmp_path, monkeypatch):
    monkeypatch.setattr(layout, "MAX_GROUPS", 100)
    random = np.random.default_rng(0)
    labels = np.arange(15_000) // 25
    vectors = random.normal(size=(600, 16))[labels] + 0.2 * random.normal(size=(15_000, 16))
    examples = [
        SimpleNamespace(label=f"topic_{label:03}", text=f"line {row:05}", path="nlu.yml", line=row)
        for row, label in enumerate(labels)
    ]
    encodings = {line.text: SimpleNamespace(sentence=vector) for line, vector in zip(examples, vectors, strict=True)}
    part = examples_part(examples, SimpleNamespace(encoding_of=encodings))
    findings = {"summary": "", "notes": [], "items": []}
    (tmp_path / "large.html").write_bytes(html_document("large", {"examples": part, "findings": findings}))
    with open_page(tmp_path / "large.html") as page:
        assert page.locator("*").count() < 10_000
        assert page.locator("#overlap-chart .ytick").count() in (29, 30)
        page.select_option("#overlap-scope", "all")
        assert page.evaluate("document.getElementById('overlap-chart').data[0].z.length") == 600

        hint = page.locator("#map-chart .annotation-text", has_text="zoom in")
        expect(hint).to_contain_text("of 15,000 dots")
        corner = point_at(page, "#map-chart", 0.6, 0.6)
        point_at(page, "#map-chart", 0.4, 0.4)
        page.mouse.down()
        page.mouse.move(*corner, steps=2)
        page.mouse.up()
        expect(hint).to_have_count(0)
        page.locator("#map-chart [data-title=Autoscale]").click()
        expect(hint).to_contain_text("of 15,000 dots")

        page.fill("#map-search", "line 14999")
        expect(page.locator("#map-panel .item")).to_have_text("line 14999topic_599nlu.yml:14999")
