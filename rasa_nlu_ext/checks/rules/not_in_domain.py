"""An intent or an entity that the domain does not list."""

from collections.abc import Iterator

from rasa_nlu_ext.checks.context import Context
from rasa_nlu_ext.checks.finding import Finding
from rasa_nlu_ext.data.source import Place
from rasa_nlu_ext.data.wording import did_you_mean, quote

_BUILT_IN_INTENTS = {"restart", "back", "out_of_scope", "session_start", "nlu_fallback"}
# Each suggestion is a pass over the domain, and a long list of strangers means that it is the wrong domain.
_MAX_SUGGESTIONS = 50


def check(context: Context) -> Iterator[Finding]:
    domain = context.domain
    if domain is None:
        return
    # Rasa adds retrieval intents to the domain by itself.
    implied = _BUILT_IN_INTENTS | {example.intent for example in context.keys if example.retrieval_key}
    intents = {name: place for name, place in context.intent_places.items() if name not in implied}
    entities: dict[str, Place] = {
        entity.entity: example.place for example in reversed(context.sound_examples) for entity in example.entities
    }
    for kind, section, used, declared in (
        ("intent", "intents", intents, domain.intents),
        ("entity", "entities", entities, domain.entities),
    ):
        missing = used.keys() - declared
        for name in missing:
            guess = did_you_mean(name, sorted(declared)) if len(missing) <= _MAX_SUGGESTIONS else ""
            message = f"The {kind} {quote(name)} is not in {domain.path}. Add it under '{section}:'.{guess}"
            details: dict[str, object] = {kind: name, "domain": str(domain.path)}
            yield Finding("warning", used[name], message, f"{kind} {name}", details=details)
