"""A client for an OpenSearch server, and its failures as messages."""

import os
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.extras import import_extra

USERNAME, PASSWORD, CA_CERTS = "OPENSEARCH_USERNAME", "OPENSEARCH_PASSWORD", "OPENSEARCH_CA_CERTS"
_TIMEOUT_SECONDS = 60
_MAX_CAUSE = 300


def connect(url: str) -> Any:
    """No message repeats the URL, which may hold a password."""
    if "@" in url:
        raise UserError(f"Credentials do not go in the URL. Set {USERNAME} and {PASSWORD} in the environment.")
    try:
        parts = urlsplit(url)
        port = parts.port or {"http": 80, "https": 443}.get(parts.scheme)
    except ValueError:
        port = None
    if not port or parts.scheme not in ("http", "https") or not parts.hostname:
        raise UserError("The server's URL must be like https://search.example.org:9200.")
    username, password, ca_certs = (os.environ.get(name) or None for name in (USERNAME, PASSWORD, CA_CERTS))
    if bool(username) != bool(password):
        raise UserError(f"Set both {USERNAME} and {PASSWORD}, or neither.")
    if password and parts.scheme == "http" and not _is_loopback(parts.hostname):
        raise UserError("The password would cross the network unencrypted. Use an https:// URL.")
    if ca_certs and not Path(ca_certs).is_file():
        raise UserError(f"{CA_CERTS} is '{ca_certs}', which is no file. Give the certificate authority's PEM file.")
    # The client's own `http_auth` knows only Latin-1, and its error for any other password shows that password.
    credentials = b64encode(os.fsencode(f"{username}:{password}")).decode()
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    return import_extra("opensearchpy", "opensearch").OpenSearch(
        [{"host": host, "port": port, "url_prefix": parts.path, "use_ssl": parts.scheme == "https"}],
        headers={"authorization": f"Basic {credentials}"} if password else None,
        verify_certs=True,
        ca_certs=ca_certs,
        timeout=_TIMEOUT_SECONDS,
        max_retries=0,  # a request that seemed to fail may have been carried out
    )


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@contextmanager
def explained_failures() -> Iterator[None]:
    errors = import_extra("opensearchpy.exceptions", "opensearch")
    try:
        yield
    except errors.OpenSearchException as error:
        cause = str(error.error if isinstance(error, errors.ConnectionError) else error)[:_MAX_CAUSE]
        if isinstance(error, errors.SSLError):
            advice = f"Check the URL, or set {CA_CERTS} to the PEM file of the server's certificate authority."
        elif isinstance(error, errors.ConnectionError):
            advice = "Check the URL, and that the server is running."
        elif isinstance(error, errors.AuthenticationException | errors.AuthorizationException):
            advice = f"Check {USERNAME} and {PASSWORD}, and that user's rights."
        elif "Dimension value" in cause:
            advice = "Vectors this wide need OpenSearch 2.12 or later, and 16,000 dimensions are the most."
        else:
            advice = "The server's log may say more."
        raise UserError(f"OpenSearch failed: {cause}. {advice}") from error
