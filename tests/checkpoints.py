"""Small random checkpoints, laid out as transformers saves them from PyTorch."""

import json
import string

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

WIDTH, INNER, LAYERS, HEADS, POSITIONS = 32, 64, 2, 4, 160
_CHARACTERS = string.ascii_lowercase + string.digits + string.punctuation + "帮我打开设置订两张去成都的票北京"
_LAYER_NAMES = {
    "bert": "encoder.layer.{}. attention.self.query attention.self.key attention.self.value attention.output.dense "
    "intermediate.dense output.dense attention.output.LayerNorm output.LayerNorm",
    "distilbert": "transformer.layer.{}. attention.q_lin attention.k_lin attention.v_lin attention.out_lin "
    "ffn.lin1 ffn.lin2 sa_layer_norm output_layer_norm",
    "mpnet": "encoder.layer.{}. attention.attn.q attention.attn.k attention.attn.v attention.attn.o "
    "intermediate.dense output.dense attention.LayerNorm output.LayerNorm",
}


def make_tokenizer():
    """One piece a character."""
    pieces = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", *_CHARACTERS, *(f"##{character}" for character in _CHARACTERS)]
    tokenizer = Tokenizer(models.WordPiece({piece: index for index, piece in enumerate(pieces)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=True)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    return tokenizer


def make_checkpoint(folder, kind="bert", *, seed=0, prefix="", tokenizer=None, **config):
    random, tokenizer, weights = np.random.default_rng(seed), tokenizer or make_tokenizer(), {}

    def add(name, *shape, mean=0.0, spread=0.15):
        weights[prefix + name] = random.normal(mean, spread, shape).astype(np.float32)

    def add_norm(name):
        add(f"{name}.weight", WIDTH, mean=1.0)
        add(f"{name}.bias", WIDTH, spread=0.05)

    add("embeddings.word_embeddings.weight", tokenizer.get_vocab_size(), WIDTH, spread=0.5)
    add("embeddings.position_embeddings.weight", POSITIONS, WIDTH)
    add_norm("embeddings.LayerNorm")
    if kind == "mpnet":
        add("encoder.relative_attention_bias.weight", 32, HEADS, spread=2)
    elif kind != "distilbert":
        add("embeddings.token_type_embeddings.weight", 2, WIDTH)
    layer, *names = _LAYER_NAMES.get(kind, _LAYER_NAMES["bert"]).split()
    for index in range(LAYERS):
        for name, shape in zip(names[:6], [(WIDTH, WIDTH)] * 4 + [(INNER, WIDTH), (WIDTH, INNER)], strict=True):
            add(f"{layer.format(index)}{name}.weight", *shape)
            add(f"{layer.format(index)}{name}.bias", shape[0], spread=0.05)
        for name in names[6:]:
            add_norm(layer.format(index) + name)

    if kind == "distilbert":
        sizes = {"dim": WIDTH, "hidden_dim": INNER, "n_layers": LAYERS, "n_heads": HEADS}
    else:
        sizes = {"hidden_size": WIDTH, "intermediate_size": INNER}
        sizes |= {"num_hidden_layers": LAYERS, "num_attention_heads": HEADS}
    sizes |= {"vocab_size": tokenizer.get_vocab_size(), "max_position_embeddings": POSITIONS, "pad_token_id": 1}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps({"model_type": kind, **sizes, **config}))
    tokenizer.save(str(folder / "tokenizer.json"))
    save_file(weights, folder / "model.safetensors", metadata={"format": "pt"})
    return folder
