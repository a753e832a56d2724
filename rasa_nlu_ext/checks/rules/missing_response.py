"""A retrieval intent that has no response to give."""

from collections.abc import Iterator

from rasa_nlu_ext.checks.context import Context
from rasa_nlu_ext.checks.finding import Finding
from rasa_nlu_ext.data.wording import quote


def check(context: Context) -> Iterator[Finding]:
    if not context.data.is_complete:
        return
    domain = context.domain
    responses = {response.name for response in context.data.responses} | (domain.responses if domain else set())
    advice = "Add it under 'responses:'." if domain else "Add it under 'responses:', or name the domain that has it."
    for label, place in context.label_places.items():
        if "/" in label and f"utter_{label}" not in responses:
            message = f"There is no response {quote(f'utter_{label}')}, so the bot has no answer to this. {advice}"
            details: dict[str, object] = {"intent": label, "domain": domain and str(domain.path)}
            yield Finding("warning", place, message, label, details=details)
