"""NLU components for Rasa 3.6, and a checker for NLU training data."""

from importlib import import_module

__version__ = "0.1.0"

# Imported on first use: the components pull in Rasa and TensorFlow, which the checker runs without.
# Model archives record these module paths, so they never change.
_MODULE_OF = {
    "Tokenizer": "tokenizer",
    "EncoderFeaturizer": "encoder_featurizer",
    "LVQClassifier": "lvq_classifier",
    "CapsuleClassifier": "capsule_classifier",
    "InductionClassifier": "induction_classifier",
    "ValidatingImporter": "validating_importer",
    "BertCRFExtractor": "bert_crf_extractor",
    "RetrievalSelector": "retrieval_selector",
}


def __getattr__(name: str) -> type:
    if name not in _MODULE_OF:
        raise AttributeError(f"rasa_nlu_ext has no '{name}'. Its components are: {', '.join(_MODULE_OF)}.")
    return getattr(import_module(f"rasa_nlu_ext.components.{_MODULE_OF[name]}"), name)
