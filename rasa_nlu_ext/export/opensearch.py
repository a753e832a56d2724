"""Prototypes in an OpenSearch index.

The name that users give is an alias. Each export fills an index of its own, which holds its query encoder too, and
then moves the alias in one request. So a reader gets all of the old export or all of the new, and never a mix.
"""

import re
import uuid
from base64 import b64decode, b64encode
from contextlib import suppress
from typing import Any, NamedTuple

from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.export.connection import connect, explained_failures
from rasa_nlu_ext.export.prototypes import Prototypes
from rasa_nlu_ext.export.query import QueryEncoder
from rasa_nlu_ext.export.vector_fields import FIELD, dot_product, vector_field
from rasa_nlu_ext.extras import import_extra

DEFAULT_NAME = "rasa-prototypes"
_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]{0,199}")
_ENCODER_ID = "query-encoder"
_DOCUMENTS_AT_ONCE = 50  # about 2 MB
_SETTINGS = {"index.number_of_shards": 1, "index.auto_expand_replicas": "0-1"}  # a single node stays green
_TYPES = {"id": "integer", "intent": "keyword", "example": "text", "space": "keyword"}
_ENCODER_TYPES = {"query_encoder": "binary", "knn": "boolean"}


class _Export(NamedTuple):
    name: str  # of its own index
    encoder: QueryEncoder
    knn: bool


class PrototypeIndex:
    """`model` says where the export's encoder is now, if it has moved."""

    def __init__(self, url: str, name: str = DEFAULT_NAME, *, model: str | None = None) -> None:
        if not _NAME.fullmatch(name):
            raise UserError(f"The index cannot be called '{name}'. Use lower-case letters, digits, '-', '_' and '.'.")
        self.name = name
        self._client = connect(url)
        self._errors = import_extra("opensearchpy.exceptions", "opensearch")
        self._model = model
        self._current: _Export | None = None

    def replace(self, prototypes: Prototypes) -> bool:
        """Returns whether the server could make a k-NN index. If this fails, the old export goes on serving."""
        fresh = f"{self.name}-export-{uuid.uuid4().hex}"
        with explained_failures():
            old = self._indexes()
            if foreign := [i for i in old if not re.fullmatch(rf"{re.escape(self.name)}-export-[0-9a-f]{{32}}", i)]:
                raise UserError(
                    f"'{self.name}' leads to the index '{foreign[0]}', which no export made. Choose another name."
                )
            try:
                knn = self._create(fresh, prototypes.vectors.shape[1])
                self._fill(fresh, prototypes, knn=knn)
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
        return knn

    def query_encoder(self) -> QueryEncoder:
        """That of the export which is serving now."""
        with explained_failures():
            return self._open().encoder

    def search(self, text: str, size: int = 1) -> list[dict[str, Any]]:
        """The nearest prototypes, each with `id`, `intent`, `example` and `similarity`."""
        with explained_failures():
            try:
                return self._search(self._current or self._open(), text, size)
            except self._errors.NotFoundError:  # a new export has taken its place
                return self._search(self._open(), text, size)

    def _search(self, export: _Export, text: str, size: int) -> list[dict[str, Any]]:
        script = vector_field(knn=export.knn).script(export.encoder.vector(text))
        query = {"script_score": {"query": {"exists": {"field": "intent"}}, "script": script}}
        body = {"size": size, "_source": ["id", "intent", "example"], "query": query}
        hits = self._client.search(index=export.name, body=body)["hits"]["hits"]
        return [hit["_source"] | {"similarity": dot_product(hit["_score"])} for hit in hits]

    def _open(self) -> _Export:
        try:
            document = self._client.get(index=self.name, id=_ENCODER_ID)
        except self._errors.NotFoundError:
            raise UserError(f"There are no prototypes under '{self.name}'. Export them first.") from None
        encoder = QueryEncoder.from_bytes(b64decode(document["_source"]["query_encoder"]), model=self._model)
        self._current = _Export(document["_index"], encoder, document["_source"]["knn"])
        return self._current

    def _indexes(self) -> list[str]:
        """Those behind our name. Asking by alias would need rights on all of the server's indexes."""
        try:
            return list(self._client.indices.get_alias(index=self.name))
        except self._errors.NotFoundError:
            return []

    def _create(self, index: str, width: int) -> bool:
        """Returns whether the server has the k-NN plugin. Listing its plugins would need rights on the cluster."""
        try:
            self._client.indices.create(index=index, body=_definition(width, knn=True))
        except self._errors.RequestError as error:
            if "unknown setting [index.knn]" not in str(error):
                raise
            self._client.indices.create(index=index, body=_definition(width, knn=False))
            return False
        return True

    def _fill(self, index: str, prototypes: Prototypes, *, knn: bool) -> None:
        helpers, field = import_extra("opensearchpy.helpers", "opensearch"), vector_field(knn=knn)
        encoder = {"query_encoder": b64encode(prototypes.query_encoder.to_bytes()).decode(), "knn": knn}
        self._client.index(index=index, id=_ENCODER_ID, body=encoder)
        actions = (
            {"_index": index, "_id": record["id"], "_source": record | {FIELD: field.stored(record["vector"])}}
            for record in prototypes.records()
        )
        _, refusals = helpers.bulk(self._client, actions, chunk_size=_DOCUMENTS_AT_ONCE, raise_on_error=False)
        self._client.indices.refresh(index=index)
        n_missing = len(prototypes.intents) + 1 - self._client.count(index=index)["count"]
        if refusals or n_missing:
            cause = str(refusals[0]["index"].get("error"))[:300] if refusals else "it gave no reason"
            raise UserError(f"OpenSearch did not take {n_missing} of the prototypes ({cause}). Nothing was replaced.")


def _definition(width: int, *, knn: bool) -> dict[str, Any]:
    field = vector_field(knn=knn)
    properties = {name: {"type": kind} for name, kind in (_TYPES | _ENCODER_TYPES).items()}
    mappings = {"properties": properties | {FIELD: field.mapping(width)}}
    return {"settings": _SETTINGS | field.settings(), "mappings": mappings}
