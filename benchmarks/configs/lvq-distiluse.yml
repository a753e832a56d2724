# LVQ on the distilled multilingual USE.
recipe: default.v1
assistant_id: benchmark
language: en
pipeline:
- name: rasa_nlu_ext.Tokenizer
- name: rasa_nlu_ext.EncoderFeaturizer
  model: sentence-transformers/distiluse-base-multilingual-cased-v2
- name: rasa_nlu_ext.LVQClassifier
