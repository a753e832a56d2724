"""Turns a checkpoint into one self-contained ONNX file: fused operators, weights and tokenizer.

The graph takes `ids`, the (1, length) pieces of one text with its two special tokens, and gives `sentence`,
(1, sentence width), `pieces`, (1, length, width), and `inner`, (1, width). One text a run means no padding, no mask,
and no vector that depends on another text. The layers' constants are named `<layer>.<part>.<role>`.
"""

import json
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from rasa_nlu_ext.encoders.checkpoint import Affine, Checkpoint

_FUSED = "com.microsoft"
_ACTIVATIONS = {"gelu": ("Gelu", _FUSED), "gelu_new": ("FastGelu", _FUSED), "relu": ("Relu", "")}
# Without VNNI, x86 adds two byte products in 16 bits. 2 * 255 * 64 just fits; full 8-bit weights would saturate.
WEIGHT_LIMIT = 64


def build_graph(checkpoint: Checkpoint, *, precision: str) -> bytes:
    builder = _Builder(checkpoint, int8=precision == "int8")
    hidden = builder.embed("ids")
    bias = builder.attention_bias("ids")
    states = [hidden]
    for index in range(len(checkpoint.layers)):
        hidden = builder.layer(index, hidden, bias)
        states.append(hidden)
    builder.nodes += [
        helper.make_node("ReduceMean", [states[len(checkpoint.layers) * 2 // 3]], ["inner"], axes=[1], keepdims=0),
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
            helper.make_tensor_value_info("inner", TensorProto.FLOAT, [1, "width"]),
        ],
        builder.constants,
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
    tokenizer = json.dumps(json.loads(checkpoint.tokenizer.to_str(), object_hook=in_oldest_format), ensure_ascii=False)
    helper.set_model_props(model, {"tokenizer": tokenizer, "longest": str(len(checkpoint.positions))})
    return model.SerializeToString()


def in_oldest_format(part: dict[str, Any]) -> dict[str, Any]:
    """A part of a tokenizer, as tokenizers 0.15 and all later versions read it.

    Rasa's transformers holds that version, while the hook, which shares our cache, gets the newest.
    """
    if part.get("type") == "Metaspace":
        return {"add_prefix_space": part.get("prepend_scheme") != "never"} | part
    if part.get("type") == "BPE":
        return part | {"merges": [pair if isinstance(pair, str) else " ".join(pair) for pair in part["merges"]]}
    return part


def _integer(value: int) -> np.ndarray:
    return np.array([value], np.int64)


def _quantize(matrix: np.ndarray, *, axis: int, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """With no float copy of the matrix, since a multilingual word table is hundreds of megabytes."""
    peaks = np.maximum(matrix.max(axis=axis, keepdims=True), -matrix.min(axis=axis, keepdims=True))
    scale = np.maximum(peaks, 1e-12) / np.float32(limit)
    divisors, quantized = np.broadcast_to(scale, matrix.shape), np.empty(matrix.shape, np.int8)
    for start in range(0, len(matrix), 4096):
        rows = slice(start, start + 4096)
        quantized[rows] = np.rint(matrix[rows] / divisors[rows])
    return quantized, scale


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

    def _constant(self, value: Any, name: str = "") -> str:
        name = name or f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name

    def embed(self, ids: str) -> str:
        if self.int8:
            table, scales = _quantize(self.checkpoint.words, axis=1, limit=127)
            rows = self.op("Cast", self.op("Gather", table, ids), to=TensorProto.FLOAT)
            words = self.op("Mul", rows, self.op("Gather", scales, ids))
        else:
            words = self.op("Gather", self.checkpoint.words, ids)
        start, axis = _integer(0), _integer(1)
        positions = self.op("Slice", self.checkpoint.positions[None], start, self.op("Shape", ids, start=1), axis)
        return self.add_and_norm("embedding_norm", words, positions, self.checkpoint.embedding_norm)

    def attention_bias(self, ids: str) -> str:
        table = self.checkpoint.distance_bias
        if table is None:
            return ""
        longest = len(self.checkpoint.positions)
        places = self.op("Slice", np.arange(longest, dtype=np.int64), _integer(0), self.op("Shape", ids, start=1))
        distances = self.op("Sub", places, self.op("Unsqueeze", places, _integer(1)))
        return self.op("Gather", table[None], self.op("Add", distances, _integer(longest - 1)), axis=2)

    def layer(self, index: int, hidden: str, attention_bias: str) -> str:
        parts = self.checkpoint.layers[index]
        last_norm = self.checkpoint.layers[index - 1]["down_norm"] if index else self.checkpoint.embedding_norm
        three = [parts[name] for name in ("query", "key", "value")]
        joined = Affine(np.hstack([part.weight for part in three]), np.hstack([part.bias for part in three]))
        query_key_value = self.linear_after_norm(f"{index}.query_key_value", hidden, joined, last_norm)
        attended = self.op(
            "MultiHeadAttention",
            *self.op("Split", query_key_value, n_outputs=3, axis=2),
            *(["", "", attention_bias] if attention_bias else []),
            num_heads=self.checkpoint.n_heads,
            domain=_FUSED,
        )
        mixed = self.linear(f"{index}.mix", attended, parts["mix"])
        hidden = self.add_and_norm(f"{index}.mix_norm", mixed, hidden, parts["mix_norm"])
        kind, domain = _ACTIVATIONS[self.checkpoint.activation]
        wide = self.op(
            kind, self.linear_after_norm(f"{index}.up", hidden, parts["up"], parts["mix_norm"]), domain=domain
        )
        narrow = self.linear_after_activation(f"{index}.down", wide, parts["down"])
        return self.add_and_norm(f"{index}.down_norm", narrow, hidden, parts["down_norm"])

    def linear(self, name: str, value: str, layer: Affine, *, row_scales: str = "") -> str:
        bias = self._constant(layer.bias, f"{name}.bias")
        if not self.int8:
            return self.op("Add", self.op("MatMul", value, self._constant(layer.weight, f"{name}.weight")), bias)
        weight, scales = _quantize(layer.weight, axis=0, limit=WEIGHT_LIMIT)
        stored = self._constant(weight, f"{name}.weight"), self._constant(scales.ravel(), f"{name}.scales")
        if not row_scales:
            return self.op("DynamicQuantizeMatMul", value, *stored, "", bias, domain=_FUSED)
        product = self.op("DynamicQuantizeMatMul", self.op("Div", value, row_scales), *stored, domain=_FUSED)
        return self.op("Add", self.op("Mul", product, row_scales), bias)

    def linear_after_norm(self, name: str, value: str, layer: Affine, norm: Affine) -> str:
        """A few channels of a norm's output dwarf the rest, and would use up the byte's range.

        So half of each channel's size moves into the weights (SmoothQuant, Xiao et al. 2023), judged from the norm's
        own gain and shift and not from sample texts.
        """
        if self.int8:
            reach = 3 * np.abs(norm.weight) + np.abs(norm.bias) + 1e-3
            gains = np.sqrt((layer.weight.std(axis=1) + 1e-6) / reach).astype(np.float32)
            value = self.op("Mul", value, self._constant(gains, f"{name}.gains"))
            layer = Affine(layer.weight / gains[:, None], layer.bias)
        return self.linear(name, value, layer)

    def linear_after_activation(self, name: str, value: str, layer: Affine) -> str:
        """Here a few pieces dwarf the rest, so each gets a scale of its own. GELU's minimum is -0.17."""
        if not self.int8:
            return self.linear(name, value, layer)
        peaks = self.op("Add", self.op("ReduceMax", value, axes=[2]), np.array([0.25], np.float32))
        return self.linear(name, value, layer, row_scales=peaks)

    def add_and_norm(self, name: str, value: str, skip: str, norm: Affine) -> str:
        stored = self._constant(norm.weight, f"{name}.weight"), self._constant(norm.bias, f"{name}.bias")
        epsilon = self.checkpoint.norm_epsilon
        return self.op("SkipLayerNormalization", value, skip, *stored, epsilon=epsilon, domain=_FUSED)

    def pool(self, hidden: str) -> str:
        if self.checkpoint.pooling == "cls":
            hidden = self.op("Gather", hidden, _integer(0), axis=1)
        kind = "ReduceMax" if self.checkpoint.pooling == "max" else "ReduceMean"
        sentence = self.op(kind, hidden, axes=[1], keepdims=0)
        for layer, tanh in self.checkpoint.dense:
            sentence = self.op("Gemm", sentence, layer.weight, layer.bias)
            if tanh:
                sentence = self.op("Tanh", sentence)
        return self.op("LpNormalization", sentence, axis=1) if self.checkpoint.normalize else sentence
