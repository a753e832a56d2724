"""An intent so much larger than the rest that it draws their messages."""

from collections.abc import Iterator
from statistics import median_low

from rasa_nlu_ext.checks.context import Context
from rasa_nlu_ext.checks.finding import Finding
from rasa_nlu_ext.data.wording import quote

# Real bots often have an intent ten times their median and come to no harm.
_MIN_RATIO = 20
_MIN_EXAMPLES = 100
_MAX_NAMED = 5


def check(context: Context) -> Iterator[Finding]:
    sizes = context.intent_sizes
    if len(sizes) < 2:
        return
    usual = median_low(sizes.values())
    large = [(name, size) for name, size in sizes.most_common() if size >= max(_MIN_EXAMPLES, _MIN_RATIO * usual)]
    if large:
        (intent, size), others = large[0], ", ".join(f"{quote(name)} ({size:,})" for name, size in large[1:_MAX_NAMED])
        message = (
            f"{quote(intent)} has {size:,} examples, {size // usual} times the median intent's {usual}. "
            "Add examples to the small intents, or thin this one out."
        )
        message += f" Next largest: {others}." if others else ""
        yield Finding("warning", context.intent_places[intent], message, intent, details={"intent": intent})
