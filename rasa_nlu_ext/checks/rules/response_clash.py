"""A response that a later file replaces with another of the same name."""

from collections.abc import Iterator

from rasa_nlu_ext.checks.context import Context
from rasa_nlu_ext.checks.finding import Evidence, Finding
from rasa_nlu_ext.data.wording import quote


def check(context: Context) -> Iterator[Finding]:
    kept = {response.name: response for response in context.data.responses}
    for response in context.data.responses:
        last = kept[response.name]
        if last.text != response.text:
            message = f"Rasa drops this {quote(response.name)} for the one at {last.place}. Merge or rename them."
            yield Finding(
                "error", response.place, message, response.name, (Evidence(last.place, "the one that is kept"),)
            )
