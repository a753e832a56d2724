"""How an OpenSearch index holds vectors and scores them, with the k-NN plugin and without it.

Both kinds search exactly, since prototypes are few, and by the dot product: the plugin's score for the cosine changed
in OpenSearch 2.19, and it refuses a query of zeros.
"""

from base64 import b64encode
from typing import Any

import numpy as np

FIELD = "vector"

# Scores may not be negative. The last line is the plugin's way round that.
_DOT_PRODUCT = """
BytesRef packed = doc[params.field].value;
byte[] bytes = packed.bytes;
List columns = params.columns, values = params.values;
double sum = 0;
for (int i = 0; i < columns.size(); i++) {
    int at = packed.offset + 4 * (int) columns[i];
    int bits = bytes[at] << 24 | (bytes[at + 1] & 255) << 16 | (bytes[at + 2] & 255) << 8 | bytes[at + 3] & 255;
    sum += Float.intBitsToFloat(bits) * (double) values[i];
}
return sum >= 0 ? 1 + sum : 1 / (1 - sum);
"""


class KnnVectors:
    """The graph is for users' own `knn` queries."""

    def settings(self) -> dict[str, Any]:
        return {"index.knn": True}

    def mapping(self, width: int) -> dict[str, Any]:
        method = {"name": "hnsw", "engine": "lucene", "space_type": "cosinesimil"}
        return {"type": "knn_vector", "dimension": width, "method": method}

    def stored(self, vector: list[float]) -> Any:
        return vector

    def script(self, vector: list[float]) -> dict[str, Any]:
        parameters = {"field": FIELD, "query_value": vector, "space_type": "innerproduct"}
        return {"lang": "knn", "source": "knn_score", "params": parameters}


class PackedVectors:
    """Big-endian float32 in a binary field. A plain field of numbers would be sorted, and `_source` is slow to read."""

    def settings(self) -> dict[str, Any]:
        return {}

    def mapping(self, width: int) -> dict[str, Any]:
        return {"type": "binary", "doc_values": True}

    def stored(self, vector: list[float]) -> Any:
        return b64encode(np.array(vector, ">f4").tobytes()).decode()

    def script(self, vector: list[float]) -> dict[str, Any]:
        columns = np.flatnonzero(vector).tolist()  # a message has few of the n-grams
        parameters = {"field": FIELD, "columns": columns, "values": [vector[column] for column in columns]}
        return {"lang": "painless", "source": _DOT_PRODUCT, "params": parameters}


def vector_field(*, knn: bool) -> KnnVectors | PackedVectors:
    return KnnVectors() if knn else PackedVectors()


def dot_product(score: float) -> float:
    return score - 1 if score >= 1 else 1 - 1 / score
