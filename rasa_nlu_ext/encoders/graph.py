"""Turns a checkpoint into one self-contained ONNX file: fused operators, weights and tokenizer.

The graph takes `ids`, the (1, length) pieces of one text with its two special tokens, and gives `pieces`,
(1, length, width), and `sentence`, (1, sentence width). One text a run means no padding, no mask, and no vector that
depends on another text.
"""

from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from rasa_nlu_ext.encoders.checkpoint import Affine, Checkpoint

_FUSED = "com.microsoft"
# Without VNNI, x86 adds two byte products in 16 bits. 2 * 255 * 64 just fits; full 8-bit weights would saturate.
WEIGHT_LIMIT = 64


def build_graph(checkpoint: Checkpoint, *, precision: str) -> bytes:
    builder = _Builder(checkpoint, int8=precision == "int8")
    hidden = builder.embed("ids")
    bias = builder.attention_bias("ids")
    for layer in checkpoint.layers:
        hidden = builder.layer(hidden, layer, bias)
    builder.nodes += [
        helper.make_node("Identity", [builder.pool(hidden)], ["sentence"]),
        helper.make_node("Identity", [hidden], ["pieces"]),
    ]
    graph = helper.make_graph(
        builder.nodes,
        "encoder",
        [helper.make_tensor_value_info("ids", TensorProto.INT64, [1, "length"])],
        [
            helper.make_tensor_value_info("sentence", TensorProto.FLOAT, [1, "sentence_width"]),
            helper.make_tensor_value_info("pieces", TensorProto.FLOAT, [1, "length", "width"]),
        ],
        builder.constants,
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
    helper.set_model_props(model, {"tokenizer": checkpoint.tokenizer.to_str(), "longest": str(len(checkpoint.positions))})
    return model.SerializeToString()


def _quantize(matrix: np.ndarray, *, axis: int, limit: int) -> tuple[np.ndarray, np.ndarray]:
    scale = np.maximum(np.abs(matrix).max(axis=axis, keepdims=True), 1e-12) / np.float32(limit)
    return np.rint(matrix / scale).astype(np.int8), scale


class _Builder:
    def __init__(self, checkpoint: Checkpoint, *, int8: bool) -> None:
        self.checkpoint = checkpoint
        self.int8 = int8
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def op(self, kind: str, *inputs: Any, n_outputs: int = 1, **attributes: Any) -> Any:
        """Add a node. An input is the name of a value, or an array to store in the graph."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        outputs = [f"v{len(self.nodes)}_{index}" for index in range(n_outputs)]
        self.nodes.append(helper.make_node(kind, names, outputs, **attributes))
        return outputs[0] if n_outputs == 1 else outputs

    def _constant(self, value: Any) -> str:
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name

    def embed(self, ids: str) -> str:
        if self.int8:
            table, scales = _quantize(self.checkpoint.words, axis=1, limit=127)
            rows = self.op("Cast", self.op("Gather", table, ids), to=TensorProto.FLOAT)
            words = self.op("Mul", rows, self.op("Gather", scales, ids))
        else:
            words = self.op("Gather", self.checkpoint.words, ids)
        start, axis = np.int64([0]), np.int64([1])
        positions = self.op("Slice", self.checkpoint.positions[None], start, self.op("Shape", ids, start=1), axis)
        return self.add_and_norm(words, positions, self.checkpoint.embedding_norm)

    def attention_bias(self, ids: str) -> str:
        table = self.checkpoint.distance_bias
        if table is None:
            return ""
        longest = len(self.checkpoint.positions)
        places = self.op("Slice", np.arange(longest, dtype=np.int64), np.int64([0]), self.op("Shape", ids, start=1))
        distances = self.op("Sub", places, self.op("Unsqueeze", places, np.int64([1])))
        return self.op("Gather", table[None], self.op("Add", distances, np.int64([longest - 1])), axis=2)

    def layer(self, hidden: str, parts: dict[str, Affine], attention_bias: str) -> str:
        three = [parts[name] for name in ("query", "key", "value")]
        joined = Affine(np.hstack([part.weight for part in three]), np.hstack([part.bias for part in three]))
        query_key_value = self.op("Split", self.linear(hidden, joined), n_outputs=3, axis=2)
        attended = self.op(
            "MultiHeadAttention",
            *query_key_value,
            *(["", "", attention_bias] if attention_bias else []),
            num_heads=self.checkpoint.n_heads,
            domain=_FUSED,
        )
        hidden = self.add_and_norm(self.linear(attended, parts["mix"]), hidden, parts["mix_norm"])
        kind, domain = {"gelu": ("Gelu", _FUSED), "gelu_new": ("FastGelu", _FUSED), "relu": ("Relu", "")}[
            self.checkpoint.activation
        ]
        inner = self.op(kind, self.linear(hidden, parts["up"]), domain=domain)
        return self.add_and_norm(self.linear(inner, parts["down"]), hidden, parts["down_norm"])

    def linear(self, value: str, layer: Affine) -> str:
        if not self.int8:
            return self.op("Add", self.op("MatMul", value, layer.weight), layer.bias)
        weight, scales = _quantize(layer.weight, axis=0, limit=WEIGHT_LIMIT)
        return self.op("DynamicQuantizeMatMul", value, weight, scales.ravel(), "", layer.bias, domain=_FUSED)

    def add_and_norm(self, value: str, skip: str, norm: Affine) -> str:
        epsilon = self.checkpoint.norm_epsilon
        return self.op("SkipLayerNormalization", value, skip, norm.weight, norm.bias, epsilon=epsilon, domain=_FUSED)

    def pool(self, hidden: str) -> str:
        if self.checkpoint.pooling == "cls":
            hidden = self.op("Gather", hidden, np.int64([0]), axis=1)
        kind = "ReduceMax" if self.checkpoint.pooling == "max" else "ReduceMean"
        sentence = self.op(kind, hidden, axes=[1], keepdims=0)
        for layer, tanh in self.checkpoint.dense:
            sentence = self.op("Gemm", sentence, layer.weight, layer.bias)
            if tanh:
                sentence = self.op("Tanh", sentence)
        return self.op("LpNormalization", sentence, axis=1) if self.checkpoint.normalize else sentence
