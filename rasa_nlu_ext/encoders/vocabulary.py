"""Builds the tokenizer of a checkpoint that has no `tokenizer.json`, as transformers would."""

from pathlib import Path
from typing import Any

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from rasa_nlu_ext.errors import UserError

# Others, such as BertJapaneseTokenizer, keep a vocab.txt too, but split words in ways of their own.
_KNOWN_CLASSES = ("BertTokenizer", "DistilBertTokenizer", "ErnieTokenizer", "MPNetTokenizer", "RobertaTokenizer")


def tokenizer_from_vocabulary(folder: Path, config: dict[str, Any]) -> Tokenizer:
    """`config` is the model's, with `tokenizer_config.json` laid over it."""
    kind = (config.get("tokenizer_class") or "BertTokenizer").removesuffix("Fast")
    if kind in _KNOWN_CLASSES and (folder / "vocab.txt").exists():
        return _word_pieces(folder, config)
    if kind in _KNOWN_CLASSES and (folder / "vocab.json").exists() and (folder / "merges.txt").exists():
        return _byte_pairs(folder, config)
    lacking = "no vocab.txt, nor vocab.json with merges.txt" if kind in _KNOWN_CLASSES else f"needs a {kind}"
    raise UserError(
        f"The model in {folder} has no tokenizer.json, and {lacking}. Write that file with transformers: "
        "AutoTokenizer.from_pretrained(name).save_pretrained(folder)."
    )


def _word_pieces(folder: Path, config: dict[str, Any]) -> Tokenizer:
    # Not splitlines: Chinese vocabularies have the line separator U+2028 as a piece.
    pieces = (folder / "vocab.txt").read_text(encoding="utf-8-sig").removesuffix("\n").split("\n")
    ids = {piece: index for index, piece in enumerate(pieces)}
    # Of a repeated piece the last counts. The others get a name that no text matches, as ids must leave no gaps.
    ids |= {f"unused {index}": index for index, piece in enumerate(pieces) if ids[piece] != index}
    first, last = ("<s>", "</s>") if config.get("model_type") == "mpnet" else ("[CLS]", "[SEP]")
    special = {name: ids[name] for name in (last, first, "[UNK]")}
    tokenizer = Tokenizer(models.WordPiece(ids, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer(
        handle_chinese_chars=config.get("tokenize_chinese_chars", True),
        strip_accents=config.get("strip_accents"),
        lowercase=config.get("do_lower_case", True),
    )
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing((last, special[last]), (first, special[first]))
    return tokenizer


def _byte_pairs(folder: Path, config: dict[str, Any]) -> Tokenizer:
    try:
        ids, merges = models.BPE.read_file(str(folder / "vocab.json"), str(folder / "merges.txt"))
        tokenizer = Tokenizer(models.BPE(ids, merges))
    except Exception as error:  # the library raises nothing more specific
        raise ValueError(f"vocab.json and merges.txt: {error}") from error
    space = config.get("add_prefix_space", False)
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=space)
    ends = ("</s>", ids["</s>"]), ("<s>", ids["<s>"])
    tokenizer.post_processor = processors.RobertaProcessing(*ends, add_prefix_space=space)
    return tokenizer
