"""An example that does not belong with its intent, nor with any other."""

from collections.abc import Iterator

from rasa_nlu_ext.checks.context import Context
from rasa_nlu_ext.checks.finding import Finding, subject_of
from rasa_nlu_ext.data.wording import quote


def check(context: Context) -> Iterator[Finding]:
    for example, chance, nearest, at_home in context.semantics.suspects if context.semantics else []:
        if nearest is None and example not in context.markup_faults:
            message = (
                f"This is unlike the rest of {quote(example.label)}, where the nearest is {quote(at_home.text)}. "
                "Move or delete it, or add more like it."
            )
            details: dict[str, object] = {"intent": example.label}
            yield Finding(
                "warning", example.place, message, subject_of(example), score=round(chance, 4), details=details
            )
