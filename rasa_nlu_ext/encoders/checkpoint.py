"""Reads a transformers or sentence-transformers folder into one form, whatever its architecture.

All supported architectures are BERT after a change of names and a shift of the position table, MPNet adds a bias to
attention, and ERNIE adds a task's row to the embeddings. Both the ONNX graph and fine-tuning start from that form.
"""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, deserialize, safe_open
from tokenizers import Tokenizer

from rasa_nlu_ext.encoders.torch_file import from_bfloat16, read_torch_file
from rasa_nlu_ext.encoders.vocabulary import tokenizer_from_vocabulary
from rasa_nlu_ext.errors import UserError

ARCHITECTURES = {
    "bert": "BERT",
    "distilbert": "DistilBERT",
    "roberta": "RoBERTa",
    "xlm-roberta": "XLM-R",
    "mpnet": "MPNet",
    "ernie": "ERNIE",
}
ACTIVATIONS = ("gelu", "gelu_new", "relu")
_POOLINGS = {"cls_token": "cls", "mean_tokens": "mean", "max_tokens": "max"}

# Our name for each part of a layer, and its name in BERT, DistilBERT and MPNet.
LAYER_PARTS = {
    "query": ("attention.self.query", "attention.q_lin", "attention.attn.q"),
    "key": ("attention.self.key", "attention.k_lin", "attention.attn.k"),
    "value": ("attention.self.value", "attention.v_lin", "attention.attn.v"),
    "mix": ("attention.output.dense", "attention.out_lin", "attention.attn.o"),
    "mix_norm": ("attention.output.LayerNorm", "sa_layer_norm", "attention.LayerNorm"),
    "up": ("intermediate.dense", "ffn.lin1", "intermediate.dense"),
    "down": ("output.dense", "ffn.lin2", "output.dense"),
    "down_norm": ("output.LayerNorm", "output_layer_norm", "output.LayerNorm"),
}


@dataclass(frozen=True)
class Affine:
    """A linear layer, with `weight` as (inputs, outputs), or the gain and shift of a layer norm."""

    weight: np.ndarray
    bias: np.ndarray


@dataclass(frozen=True)
class Checkpoint:
    tokenizer: Tokenizer
    words: np.ndarray  # (vocabulary, width)
    positions: np.ndarray  # (longest input, width), with the rows of the first token type and task added
    embedding_norm: Affine
    layers: list[dict[str, Affine]]  # keyed as LAYER_PARTS
    n_heads: int
    norm_epsilon: float
    activation: str
    # MPNet only: (heads, 2 * longest input - 1), indexed by key position - query position + longest input - 1.
    distance_bias: np.ndarray | None
    pooling: str
    dense: list[tuple[Affine, bool]]  # the layers after pooling, each with whether tanh follows it
    normalize: bool


def read_checkpoint(folder: Path) -> Checkpoint:
    try:
        return _read(folder)
    except KeyError as error:
        raise UserError(f"The model in {folder} lacks {error}. Download or save it again, with all files.") from error
    except (OSError, ValueError, TypeError, SafetensorError) as error:
        raise UserError(f"Could not read the model in {folder}: {error}. Download or save it again.") from error


def _read(folder: Path) -> Checkpoint:
    modules = _json(folder / "modules.json", default=[])
    body = folder / modules[0]["path"] if modules else folder
    config = _json(body / "config.json")
    kind = config.get("model_type", "bert")
    activation = config.get("hidden_act", config.get("activation", "gelu"))
    _require("architecture", kind, ARCHITECTURES)
    _require("activation", activation, ACTIVATIONS)
    _require("position embedding", config.get("position_embedding_type", "absolute"), ["absolute"])

    weights = {_bare_name(name): array for name, array in _read_weights(body).items()}
    # These count positions from the one after padding's.
    first_position = config.get("pad_token_id", 1) + 1 if kind in ("roberta", "xlm-roberta", "mpnet") else 0
    longest = _json(body / "sentence_bert_config.json", default={}).get("max_seq_length") or 512
    positions = weights["embeddings.position_embeddings.weight"][first_position:][:longest]
    if "embeddings.token_type_embeddings.weight" in weights:
        positions = positions + weights["embeddings.token_type_embeddings.weight"][0]
    if kind == "ernie" and config.get("use_task_id"):
        positions = positions + weights["embeddings.task_type_embeddings.weight"][0]
    column = {"distilbert": 1, "mpnet": 2}.get(kind, 0)
    return Checkpoint(
        tokenizer=_read_tokenizer(body, config),
        words=weights["embeddings.word_embeddings.weight"],
        positions=positions,
        embedding_norm=_affine(weights, "embeddings.LayerNorm"),
        layers=[
            {part: _affine(weights, f"layer.{index}.{names[column]}") for part, names in LAYER_PARTS.items()}
            for index in range(config.get("n_layers") or config["num_hidden_layers"])
        ],
        n_heads=config.get("n_heads") or config["num_attention_heads"],
        norm_epsilon=config.get("layer_norm_eps", 1e-12),
        activation=activation,
        distance_bias=_distance_bias(weights, len(positions)) if kind == "mpnet" else None,
        **_read_sentence_modules(folder, modules[1:]),
    )


def _require(what: str, found: str, supported: Any) -> None:
    if found not in supported:
        names = supported.values() if isinstance(supported, dict) else supported
        raise UserError(f"The model's {what} is '{found}', which is not supported. Choose one of: {', '.join(names)}.")


def _json(path: Path, default: Any = None) -> Any:
    if default is not None and not path.exists():
        return default
    return json.loads(path.read_bytes())


def _read_weights(folder: Path) -> dict[str, np.ndarray]:
    files, load = sorted(folder.glob("model*.safetensors")), _read_safetensors
    if not files:
        files, load = sorted(folder.glob("pytorch_model*.bin")), read_torch_file
    if not files:
        others = [path.name for path in folder.iterdir() if path.suffix in (".bin", ".h5", ".msgpack", ".onnx")]
        raise UserError(
            f"The model in {folder} has no model.safetensors or pytorch_model.bin "
            f"(found: {', '.join(others) or 'no other weights'}). "
            "Load it with transformers, call save_pretrained(folder, safe_serialization=True) and give that folder."
        )
    return {name: array.astype(np.float32, copy=False) for file in files for name, array in load(file).items()}


def _read_safetensors(path: Path) -> dict[str, np.ndarray]:
    with safe_open(path, "np") as file:
        names = file.keys()
        arrays = {name: file.get_tensor(name) for name in names if file.get_slice(name).get_dtype() != "BF16"}
    if len(arrays) < len(names):
        for name, raw in deserialize(path.read_bytes()):
            if name not in arrays:
                arrays[name] = from_bfloat16(np.frombuffer(raw["data"], "<u2").reshape(raw["shape"]))
    return arrays


def _bare_name(name: str) -> str:
    """A weight's name without the prefix of its task model, and with the oldest BERT spellings updated."""
    name = re.sub(r"^.*?\b(?=embeddings\.|layer\.\d|relative_attention_bias)", "", name)
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")


def _affine(weights: dict[str, np.ndarray], name: str) -> Affine:
    return Affine(weights[f"{name}.weight"].T, weights[f"{name}.bias"])


def _distance_bias(weights: dict[str, np.ndarray], longest: int) -> np.ndarray:
    """Spread MPNet's 32 buckets over distances: a side has 8 exact ones, then 8 on a log scale up to 128."""
    offsets = np.arange(1 - longest, longest)
    far = 8 + np.floor(2 * np.log2(np.maximum(np.abs(offsets), 8) / 8)).astype(int)
    buckets = np.where(np.abs(offsets) < 8, np.abs(offsets), np.minimum(far, 15)) + 16 * (offsets > 0)
    return weights["relative_attention_bias.weight"][buckets].T


def _read_tokenizer(folder: Path, config: dict[str, Any]) -> Tokenizer:
    if not (folder / "tokenizer.json").exists():
        return tokenizer_from_vocabulary(folder, config | _json(folder / "tokenizer_config.json", default={}))
    text = (folder / "tokenizer.json").read_text(encoding="utf-8")
    try:
        tokenizer = Tokenizer.from_str(text)
    except Exception as error:  # the library raises nothing more specific
        raise ValueError(f"tokenizer.json: {error}") from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def _read_sentence_modules(folder: Path, modules: list[dict[str, str]]) -> dict[str, Any]:
    """What turns token vectors into a sentence vector. A plain transformers checkpoint gets their mean."""
    head: dict[str, Any] = {"pooling": "mean", "dense": [], "normalize": False}
    for module in modules:
        kind, place = module["type"].rpartition(".")[2], folder / module["path"]
        _require("module", kind, ["Pooling", "Dense", "Normalize"])
        if kind == "Normalize":
            head["normalize"] = True
        elif kind == "Pooling":
            config = _json(place / "config.json")
            modes = [key.removeprefix("pooling_mode_") for key in config if "pooling_mode_" in key and config[key]]
            mode = config.get("pooling_mode") or "+".join(_POOLINGS.get(mode, mode) for mode in modes)
            _require("pooling", mode, _POOLINGS.values())
            head["pooling"] = mode
        else:
            activation = _json(place / "config.json")["activation_function"].rpartition(".")[2]
            _require("dense activation", activation, ["Tanh", "Identity"])
            weights = _read_weights(place)
            weights.setdefault("linear.bias", np.zeros(len(weights["linear.weight"]), np.float32))
            head["dense"].append((_affine(weights, "linear"), activation == "Tanh"))
    return head
