"""An intent with too few examples to learn from."""

from collections.abc import Iterator

from rasa_nlu_ext.checks.context import Context
from rasa_nlu_ext.checks.finding import Finding
from rasa_nlu_ext.data.wording import count, quote

# With fewer, no split of the data leaves two examples to train on and one to test on.
_MIN_EXAMPLES = 3


def check(context: Context) -> Iterator[Finding]:
    for intent, size in context.intent_sizes.items():
        if size < _MIN_EXAMPLES:
            message = (
                f"{quote(intent)} has only {count(size, 'example')}. Give it at least {_MIN_EXAMPLES}, and better 10."
            )
            yield Finding("warning", context.intent_places[intent], message, intent, details={"intent": intent})
