"""Puts the template, the style, the scripts and the contents into one file."""

import hashlib
import html
import json
from base64 import b64encode
from collections.abc import Mapping
from importlib.resources import files
from string import Template

from plotly.offline import get_plotlyjs

from rasa_nlu_ext.checks.printable import printable

# They run as one module, in this order.
_SCRIPTS = "elements", "data", "charts", "map", "overlap", "intents", "confusions", "fallback", "findings", "start"
# With these escaped, no text can end the element that holds the JSON.
_JSON_ESCAPES = {ord(character): f"\\u{ord(character):04x}" for character in "<>&"}


def html_document(title: str, contents: Mapping[str, object]) -> bytes:
    library, script = get_plotlyjs(), "\n".join(_read(f"scripts/{name}.js") for name in _SCRIPTS)
    as_json = json.dumps(contents, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    page = Template(_read("page.html")).substitute(
        policy=_policy(library, script),
        title=html.escape(printable(title)),
        style=_read("page.css"),
        contents=as_json.translate(_JSON_ESCAPES),
        library=library,
        script=script,
    )
    # A lone surrogate becomes the escape that JSON has for it.
    return page.encode(errors="backslashreplace")


def _policy(*scripts: str) -> str:
    """No network, and no script but these. Plotly writes styles of its own, and paints a heat map as an image."""
    digests = " ".join(f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'" for text in scripts)
    return (
        f"default-src 'none'; script-src {digests}; style-src 'unsafe-inline'; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )


def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
