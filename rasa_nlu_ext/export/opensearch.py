"""Prototypes in an OpenSearch k-NN index.

The name that users give is an alias. Each export fills an index of its own, which holds its query encoder too, and
then moves the alias in one request. So a reader gets all of the old export or all of the new, and never a mix.
"""

import re
import uuid
from base64 import b64decode, b64encode
from contextlib import suppress
from typing import Any

from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.export.connection import connect, explained_failures
from rasa_nlu_ext.export.prototypes import Prototypes
from rasa_nlu_ext.export.query import QueryEncoder
from rasa_nlu_ext.extras import import_extra

DEFAULT_NAME = "rasa-prototypes"
_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]{0,199}")
_ENCODER_ID = "query-encoder"
_DOCUMENTS_AT_ONCE = 50  # about 2 MB


def index_definition(width: int) -> dict[str, Any]:
    method = {"name": "hnsw", "engine": "lucene", "space_type": "cosinesimil"}
    fields = {
        "id": {"type": "integer"},
        "intent": {"type": "keyword"},
        "example": {"type": "text"},
        "space": {"type": "keyword"},
        "vector": {"type": "knn_vector", "dimension": width, "method": method},
        "query_encoder": {"type": "binary"},
    }
    return {"settings": {"index.knn": True, "index.number_of_shards": 1}, "mappings": {"properties": fields}}


def scoring_script(vector: list[float]) -> dict[str, Any]:
    """Exact search: prototypes are few."""
    parameters = {"field": "vector", "query_value": vector, "space_type": "cosinesimil"}
    return {"lang": "knn", "source": "knn_score", "params": parameters}


class PrototypeIndex:
    """`model` says where the export's encoder is now, if it has moved."""

    def __init__(self, url: str, name: str = DEFAULT_NAME, *, model: str | None = None) -> None:
        if not _NAME.fullmatch(name):
            raise UserError(f"The index cannot be called '{name}'. Use lower-case letters, digits, '-', '_' and '.'.")
        self.name = name
        self._client = connect(url)
        self._errors = import_extra("opensearchpy.exceptions", "opensearch")
        self._model = model
        self._current: tuple[str, QueryEncoder] | None = None

    def replace(self, prototypes: Prototypes) -> None:
        """If this fails, the old export goes on serving."""
        fresh = f"{self.name}-export-{uuid.uuid4().hex}"
        with explained_failures():
            old = self._indexes()
            if not old and self._client.indices.exists(index=self.name):
                raise UserError(f"'{self.name}' is an index that no export made, and stays. Choose another name.")
            if foreign := [i for i in old if not re.fullmatch(rf"{re.escape(self.name)}-export-[0-9a-f]{{32}}", i)]:
                raise UserError(f"'{self.name}' stands for '{foreign[0]}', which no export made. Choose another name.")
            try:
                self._fill(fresh, prototypes)
                # An alias has one write index at most, so of two exports at once the later fails whole.
                add = {"add": {"index": fresh, "alias": self.name, "is_write_index": True}}
                self._client.indices.update_aliases(
                    body={"actions": [add, *({"remove_index": {"index": i}} for i in old)]}
                )
            except BaseException:
                with suppress(self._errors.OpenSearchException):
                    if fresh not in self._indexes():  # the alias may have moved though the answer was lost
                        self._client.indices.delete(index=fresh)
                raise

    def query_encoder(self) -> QueryEncoder:
        """That of the export which is serving now."""
        with explained_failures():
            return self._open()[1]

    def search(self, text: str, size: int = 1) -> list[dict[str, Any]]:
        """The nearest prototypes, each with `id`, `intent`, `example` and the server's `score`."""
        with explained_failures():
            try:
                return self._search(*(self._current or self._open()), text, size)
            except self._errors.NotFoundError:  # a new export has taken its place
                return self._search(*self._open(), text, size)

    def _search(self, index: str, encoder: QueryEncoder, text: str, size: int) -> list[dict[str, Any]]:
        query = {"query": {"exists": {"field": "intent"}}, "script": scoring_script(encoder.vector(text))}
        body = {"size": size, "_source": ["id", "intent", "example"], "query": {"script_score": query}}
        hits = self._client.search(index=index, body=body)["hits"]["hits"]
        return [hit["_source"] | {"score": hit["_score"]} for hit in hits]

    def _open(self) -> tuple[str, QueryEncoder]:
        try:
            document = self._client.get(index=self.name, id=_ENCODER_ID)
        except self._errors.NotFoundError:
            raise UserError(f"There are no prototypes under '{self.name}'. Export them first.") from None
        content = b64decode(document["_source"]["query_encoder"])
        self._current = document["_index"], QueryEncoder.from_bytes(content, model=self._model)
        return self._current

    def _indexes(self) -> list[str]:
        try:
            return list(self._client.indices.get_alias(name=self.name))
        except self._errors.NotFoundError:
            return []

    def _fill(self, index: str, prototypes: Prototypes) -> None:
        helpers = import_extra("opensearchpy.helpers", "opensearch")
        self._client.indices.create(index=index, body=index_definition(prototypes.vectors.shape[1]))
        encoder = {"query_encoder": b64encode(prototypes.query_encoder.to_bytes()).decode()}
        self._client.index(index=index, id=_ENCODER_ID, body=encoder)
        actions = ({"_index": index, "_id": record["id"], "_source": record} for record in prototypes.records())
        _, refusals = helpers.bulk(self._client, actions, chunk_size=_DOCUMENTS_AT_ONCE, raise_on_error=False)
        self._client.indices.refresh(index=index)
        n_missing = len(prototypes.intents) + 1 - self._client.count(index=index)["count"]
        if refusals or n_missing:
            cause = str(refusals[0]["index"].get("error"))[:300] if refusals else "it gave no reason"
            raise UserError(f"OpenSearch did not take {n_missing} of the prototypes ({cause}). Nothing was replaced.")
