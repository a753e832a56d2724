"""An example that belongs to another intent."""

from collections.abc import Iterator

from rasa_nlu_ext.checks.context import Context
from rasa_nlu_ext.checks.finding import Evidence, Finding, subject_of
from rasa_nlu_ext.data.wording import quote


def check(context: Context) -> Iterator[Finding]:
    for example, chance, nearest, _ in context.semantics.suspects if context.semantics else []:
        if nearest and example not in context.markup_faults:
            yield Finding(
                "warning",
                example.place,
                f"This reads like {quote(nearest.label)}, which has {quote(nearest.text)}, and not like "
                f"{quote(example.label)}. Move it, or add more like it.",
                subject_of(example),
                related=(Evidence.of(nearest),),
                score=round(chance, 4),
                details={"intent": example.label, "suggestion": nearest.label},
            )
