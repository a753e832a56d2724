"""`outlier`, `mislabel` and `overlap`, with the default encoders."""

import unicodedata

import pytest

from tests.checker.samples import SHOP, nlu


def shop(**changes):
    return nlu(**{name: [*SHOP.get(name, []), *changes.get(name, [])] for name in SHOP | changes})


def flagged(bot, content):
    lines = content.splitlines()
    return [(f["rule"], lines[f["line"] - 1].strip("- ")) for f in bot.write(content).findings(encoder=True)]


def test_clean_data_passes(bot):
    assert bot.write(shop()).run("--fail-on-warnings", encoder=True) == 0


@pytest.mark.parametrize("intent", SHOP)
@pytest.mark.parametrize("text", ["volcanoes erupt on the moons of Jupiter", "bananas are yellow"])
def test_outlier(bot, intent, text):
    assert flagged(bot, shop(**{intent: [text]})) == [("outlier", text)]
    assert bot.status == 0


def test_mislabel_names_the_intent_and_its_nearest_example(bot):
    (finding,) = bot.write(shop(refund=["I have forgotten my password"])).findings(encoder=True)
    assert (finding["rule"], finding["severity"], finding["suggestion"]) == ("mislabel", "warning", "reset_password")
    assert "'reset_password'" in finding["message"]
    assert "'I forgot my password'" in finding["message"]
    assert bot.read().splitlines()[finding["related"][0]["line"] - 1].endswith("I forgot my password")
    assert 0.9 < finding["score"] <= 1


def test_a_very_short_text_can_be_a_mislabel_but_no_outlier(bot):
    assert flagged(bot, shop(greet=["o/", "yo"])) == []
    assert flagged(bot, shop(refund=["hi"]).replace("    - hi\n", "", 1)) == [("mislabel", "hi")]


def test_of_two_conflicting_lines_only_the_wrong_one_is_a_mislabel(bot):
    findings = bot.write(shop(refund=["where is my order"])).findings(encoder=True)
    assert [(f["rule"], f.get("intent")) for f in findings] == [("conflict", None), ("mislabel", "refund")]


def test_overlap_is_one_finding_with_the_closest_pairs(bot):
    twin = [
        "where is my package",
        "track my order",
        "has my parcel shipped",
        "when will my order arrive",
        "delivery status",
    ]
    (finding,) = bot.write(shop(parcel=twin)).findings(encoder=True)
    assert (finding["rule"], finding["intents"], len(finding["related"])) == ("overlap", ["parcel", "track_order"], 6)


def test_an_intent_can_overlap_with_two_others(bot):
    forms = ["where is my {}", "track my {}", "has my {} shipped", "when will my {} arrive"]
    things = ["order", "parcel", "package"]
    twins = {name: [form.format(things[(i + j) % 3]) for j, form in enumerate(forms)] for i, name in enumerate("abc")}
    findings = bot.write(nlu(**twins)).findings("--select", "overlap", encoder=True)
    assert sorted(finding["intents"] for finding in findings) == [["a", "b"], ["a", "c"], ["b", "c"]]


ANYTHING = ["tell me a joke", "what is the square root of 5", "my fridge is loud", "who won the cup", "I like trains"]


def test_catch_all_and_value_intents_pass(bot):
    values = ["[Oslo](city)", "42", "ann@example.org", "[blue](colour)", "$100", "in [Lima](city)", "tomorrow"]
    assert flagged(bot, shop(out_of_scope=ANYTHING, answer=values)) == []


def test_a_catch_all_still_loses_a_line_that_plainly_belongs_elsewhere(bot):
    text = "I have forgotten my password"
    assert flagged(bot, shop(out_of_scope=[*ANYTHING, text])) == [("mislabel", text)]


def test_catch_all_intents_can_be_named(bot):
    bot.write('catch-all = ["refund"]', "rasa-nlu-ext.toml")
    assert flagged(bot, shop(refund=["volcanoes erupt on the moons of Jupiter"])) == []


def test_mixed_languages_pass_and_a_mislabel_is_found_across_them(bot):
    translations = {
        "greet": ["你好", "привет", "buenos días", "مرحبا"],
        "track_order": ["我的订单在哪里", "где мой заказ", "dónde está mi paquete", "أين طلبي"],
        "refund": ["我要退款", "верните деньги", "quiero un reembolso", "أريد استرداد أموالي"],
        "opening_hours": ["你们几点开门", "когда вы открываетесь", "a qué hora cierran", "متى تفتحون"],
        "reset_password": ["我忘记密码了", "я забыл пароль", "olvidé mi contraseña", "نسيت كلمة المرور"],
    }
    assert flagged(bot, shop(**translations)) == []
    translations["refund"].append("как сменить пароль")
    assert flagged(bot, shop(**translations)) == [("mislabel", "как сменить пароль")]


def test_small_intents_are_named_once(bot):
    bot.write(shop(bye=["bye"], billing=["send the invoice", "show my bill", "goodnight"]))
    assert [finding["rule"] for finding in bot.findings(encoder=True)] == ["tiny-intent"]
    (note,) = bot.result["notes"]
    assert "too small" in note
    assert "'billing', 'bye'" in note


def test_scores_depend_neither_on_order_nor_on_how_text_is_saved(bot):
    def scores(content):
        return [(finding["rule"], finding["score"]) for finding in bot.write(content).findings(encoder=True)]

    text = "I forgot my café password"
    backwards = {name: lines[::-1] for name, lines in reversed(SHOP.items())}
    backwards["refund"].append(unicodedata.normalize("NFD", text).replace(" ", "\xa0"))
    assert scores(nlu(**backwards)) == scores(shop(refund=[text])) != []


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "intents",
    [
        {"a": ["hi"]},
        {"a": SHOP["refund"]},
        {"a": ["same"] * 5, "b": ["same"] * 5},
        {"a": [":)", ":(", "?", "!"], "b": ["\u200b", "👍", "👎", "..."]},
        {"a": ["please help " * 400, *SHOP["refund"]], "b": ["hello"]},
    ],
)
def test_degenerate_data(bot, intents):
    findings = bot.write(nlu(**intents)).findings(encoder=True)
    assert bot.status in (0, 1)
    assert all(0 <= finding.get("score", 0) <= 1 for finding in findings)
