"""The export, against a real OpenSearch server. That build has no k-NN plugin, so `as_if_with_plugin` stands in."""

import ssl
import subprocess
import threading
from base64 import b64encode
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from opensearchpy import ConnectionTimeout, OpenSearch, Transport

from rasa_nlu_ext.cli.intent_data import Encoded, load_lines
from rasa_nlu_ext.encoders.loading import open_encoder
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.export import PrototypeIndex
from rasa_nlu_ext.export.prototypes import Prototypes
from rasa_nlu_ext.export.vector_fields import KnnVectors
from rasa_nlu_ext.models.lvq import LVQSettings, train_lvq
from tests import servers
from tests.retrieval.samples import TOPICS, lines, topics, write_nlu

# The plugin's `knn_score` for the space `innerproduct`, by the formula in its manual.
_KNN_SCORE = """
double distance = 0; def vector = params._source[params.field];
for (int i = 0; i < vector.length; i++) { distance -= vector[i] * params.query_value[i] }
return distance >= 0 ? 1 / (1 + distance) : 1 - distance
"""


@pytest.fixture(scope="module")
def url():
    with servers.opensearch() as url:
        yield url


@pytest.fixture
def client(url):
    client = OpenSearch(url, timeout=120)
    yield client
    client.indices.delete(index="*")


def as_if_with_plugin(monkeypatch):
    """Rewrites requests on their way out: `knn_vector` to plain numbers, and `knn_score` to a script over those."""
    send = Transport.perform_request

    def rewritten(self, method, url, *, body=None, **options):
        if isinstance(body, dict) and "settings" in body:
            assert body["settings"].pop("index.knn")
            body["mappings"]["properties"]["vector"] = {"type": "float", "index": False, "doc_values": False}
        if url.endswith("/_search"):
            script = body["query"]["script_score"]["script"]
            assert (script["source"], script["params"]["space_type"]) == ("knn_score", "innerproduct")
            script.update(lang="painless", source=_KNN_SCORE)
        return send(self, method, url, body=body, **options)

    monkeypatch.setattr(Transport, "perform_request", rewritten)


@pytest.fixture(autouse=True)
def _no_credentials(monkeypatch):
    for name in "USERNAME", "PASSWORD", "CA_CERTS":
        monkeypatch.delenv(f"OPENSEARCH_{name}", raising=False)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_nlu(tmp_path_factory.mktemp("export") / "nlu.yml", topics(4))


@pytest.fixture(scope="module")
def prototypes(data, tiny_model):
    examples, _ = load_lines([data], answers=False)
    return Prototypes.train(
        Encoded(open_encoder(tiny_model), examples).training_set(examples), LVQSettings(), tiny_model
    )


def renamed(prototypes):
    return replace(prototypes, intents=[f"new_{intent}" for intent in prototypes.intents])


def indexes(client):
    return sorted(client.indices.get(index="*"))


@pytest.mark.parametrize(("has_plugin", "n_messages"), [(False, 34), (True, 5)])
def test_the_top_hit_is_our_nearest_prototype(
    url, client, command, data, tiny_model, monkeypatch, has_plugin, n_messages
):
    if has_plugin:
        as_if_with_plugin(monkeypatch)
    printed = command("prototypes", data, "--model", tiny_model, "--opensearch", url)
    assert "the index rasa-prototypes" in printed and ("no k-NN plugin" in printed) != has_plugin
    assert client.cluster.health()["status"] == "green"
    examples, _ = load_lines([data], answers=False)
    texts = [text for topic in TOPICS for text in lines(topic, n_messages, seed=1)]
    encoded = Encoded(open_encoder(tiny_model), examples + [examples[0]._replace(text=text) for text in texts])
    training = encoded.training_set(examples)
    model = train_lvq(training.inputs, training.labels, LVQSettings(), is_name=training.is_name)
    ours, index = model.similarities(encoded.inputs(texts)), PrototypeIndex(url)
    assert len(set(ours.argmax(axis=1))) > len(TOPICS)
    assert (ours.argmax(axis=1) == [index.search(text)[0]["id"] for text in texts]).mean() >= 0.99
    similarity_of = {hit["id"]: hit["similarity"] for hit in index.search(texts[0], size=100)}
    assert similarity_of == pytest.approx(dict(enumerate(ours[0])), abs=1e-3)
    assert min(similarity_of.values()) < 0


def test_readers_get_the_old_export_and_then_the_new(url, client, prototypes):
    writer, reader = PrototypeIndex(url), PrototypeIndex(url)
    writer.replace(prototypes)
    seen = []

    class Watched(Prototypes):
        def records(self):
            for record in super().records():
                seen.append(reader.search("rain storm")[0]["intent"])
                yield record

    writer.replace(Watched(**vars(renamed(prototypes))))
    assert set(seen) == {"weather"}
    assert reader.search("rain storm")[0]["intent"] == "new_weather"
    assert reader.query_encoder().space == prototypes.query_encoder.space
    assert len(indexes(client)) == 1


@pytest.mark.parametrize("failure", ["refused document", "interrupt"])
def test_a_failed_export_leaves_the_old_index(url, client, prototypes, failure):
    index = PrototypeIndex(url)
    index.replace(prototypes)
    before = indexes(client)

    class Failing(Prototypes):
        def records(self):
            *good, last = super().records()
            yield from good
            if failure == "interrupt":
                raise KeyboardInterrupt
            yield last | {"id": "no number"}

    with (
        pytest.raises(KeyboardInterrupt) if failure == "interrupt" else pytest.raises(UserError, match="not take 1 of")
    ):
        index.replace(Failing(**vars(renamed(prototypes))))
    assert indexes(client) == before
    assert PrototypeIndex(url).search("rain storm")[0]["intent"] == "weather"


def test_an_index_that_went_live_unconfirmed_is_kept(url, client, prototypes, monkeypatch):
    index = PrototypeIndex(url)
    index.replace(prototypes)
    swap = index._client.indices.update_aliases

    def lose_the_answer(body):
        swap(body=body)
        raise ConnectionTimeout("TIMEOUT", "timed out", TimeoutError())

    monkeypatch.setattr(index._client.indices, "update_aliases", lose_the_answer)
    with pytest.raises(UserError, match="timed out"):
        index.replace(renamed(prototypes))
    assert PrototypeIndex(url).search("rain storm")[0]["intent"] == "new_weather"


@pytest.mark.parametrize("name", ["orders", "shop"])
def test_other_peoples_indexes_and_aliases_are_left_alone(url, client, prototypes, name):
    client.indices.create(index="orders", body={"aliases": {"shop": {}}})
    with pytest.raises(UserError, match="no export made"):
        PrototypeIndex(url, name).replace(prototypes)
    assert client.indices.get_alias(index="*") == {"orders": {"aliases": {"shop": {}}}}


def test_searching_before_any_export(url, client):
    with pytest.raises(UserError, match="Export them first"):
        PrototypeIndex(url).search("hi")


@contextmanager
def refusing_tls_server(folder):
    """Gives its URL, its self-signed certificate, and the Authorization headers that reach it."""
    key, certificate, headers = folder / "key.pem", folder / "certificate.pem", []
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            headers.append(self.headers["Authorization"])
            self.send_error(401)

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"https://127.0.0.1:{server.server_port}", certificate, headers
        finally:
            server.shutdown()


def test_credentials_go_only_to_a_verified_server(tmp_path, monkeypatch, prototypes):
    monkeypatch.setenv("OPENSEARCH_USERNAME", "bot")
    monkeypatch.setenv("OPENSEARCH_PASSWORD", "s3cret€")
    with refusing_tls_server(tmp_path) as (url, certificate, headers):
        with pytest.raises(UserError, match=r"CERTIFICATE_VERIFY_FAILED.*OPENSEARCH_CA_CERTS"):
            PrototypeIndex(url).replace(prototypes)
        assert headers == []
        monkeypatch.setenv("OPENSEARCH_CA_CERTS", str(certificate))
        with pytest.raises(UserError, match="Check OPENSEARCH_USERNAME") as refusal:
            PrototypeIndex(url).replace(prototypes)
    assert headers == [f"Basic {b64encode('bot:s3cret€'.encode()).decode()}"]
    assert "s3cret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("address", "name", "message"),
    [
        ("https://bot:s3cret@search.invalid", "bot", "do not go in the URL"),
        ("http://search.invalid:9200", "bot", "unencrypted"),
        ("search.invalid:9200", "bot", "must be like"),
        ("https://search.invalid:port", "bot", "must be like"),
        ("https://search.invalid", "*", "cannot be called"),
        ("https://search.invalid", "a,b", "cannot be called"),
    ],
)
def test_unsafe_settings_are_refused_before_there_is_a_client(monkeypatch, address, name, message):
    monkeypatch.setenv("OPENSEARCH_USERNAME", "bot")
    monkeypatch.setenv("OPENSEARCH_PASSWORD", "s3cret")
    monkeypatch.setattr("opensearchpy.OpenSearch", None)
    with pytest.raises(UserError, match=message) as refusal:
        PrototypeIndex(address, name)
    assert "s3cret" not in str(refusal.value)


def test_the_knn_mapping_fits_the_vectors(prototypes):
    width = KnnVectors().mapping(prototypes.vectors.shape[1])["dimension"]
    assert width == len(next(prototypes.records())["vector"]) == len(prototypes.query_encoder.vector("hi"))
