# The Universal Sentence Encoder, in 16 languages. It needs tensorflow_text. Other values for `model`:
#   https://tfhub.dev/google/universal-sentence-encoder/4        English, with no tensorflow_text
#   sentence-transformers/distiluse-base-multilingual-cased-v2   USE distilled, served by ONNX Runtime
#   the folder of a SavedModel that you have unpacked
recipe: default.v1
assistant_id: my-assistant
language: en
pipeline:
- name: rasa_nlu_ext.Tokenizer
- name: rasa_nlu_ext.EncoderFeaturizer
  model: https://tfhub.dev/google/universal-sentence-encoder-multilingual/3
- name: rasa_nlu_ext.LVQClassifier
- name: FallbackClassifier
  threshold: 0.4
