"""Reads the transformer layers back from a graph, so that an archive needs no second copy of them for --finetune."""

from pathlib import Path

import numpy as np
import onnx

from rasa_nlu_ext.encoders.checkpoint import Affine


def read_layers(path: Path) -> list[dict[str, Affine]]:
    """What `build_graph` was given as `checkpoint.layers`, but for the rounding to int8."""
    stored = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in onnx.load(str(path)).graph.initializer}

    def affine(name: str) -> Affine:
        weight = stored[f"{name}.weight"] * stored.get(f"{name}.scales", np.float32(1))
        return Affine((weight.T * stored.get(f"{name}.gains", np.float32(1))).T, stored[f"{name}.bias"])

    layers: list[dict[str, Affine]] = []
    while f"{len(layers)}.mix.weight" in stored:
        joined = affine(f"{len(layers)}.query_key_value")
        three = map(Affine, np.hsplit(joined.weight, 3), np.hsplit(joined.bias, 3))
        others = {part: affine(f"{len(layers)}.{part}") for part in ("mix", "mix_norm", "up", "down", "down_norm")}
        layers.append(dict(zip(("query", "key", "value"), three, strict=True)) | others)
    return layers
