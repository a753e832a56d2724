"""Two intents that are hard to tell apart."""

from collections.abc import Iterator

from rasa_nlu_ext.checks.context import Context
from rasa_nlu_ext.checks.finding import Evidence, Finding
from rasa_nlu_ext.data.wording import quote_all


def check(context: Context) -> Iterator[Finding]:
    semantics = context.semantics
    if semantics is None:
        return
    for overlap in semantics.overlaps:
        labels = [semantics.names[overlap.first], semantics.names[overlap.second]]
        pairs = [[semantics.examples[row] for row in pair] for pair in overlap.closest]
        yield Finding(
            "warning",
            min(context.label_places[label] for label in labels),
            f"{quote_all(labels)} are hard to tell apart: {overlap.share_crossing:.0%} of their examples' nearest "
            f"neighbours are in the other, and the closest pair is {quote_all(example.text for example in pairs[0])}. "
            "Merge them, or sharpen the difference.",
            " | ".join(labels),
            related=tuple(Evidence.of(example) for pair in pairs for example in pair),
            score=round(overlap.score, 4),
            details={"intents": labels, "leader_distance": round(overlap.leader_distance, 4)},
            # An intent can overlap with several, and all are reported at its first line.
            group=f"overlaps of {labels}",
        )
