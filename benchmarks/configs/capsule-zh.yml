# Capsules on a Chinese encoder.
recipe: default.v1
assistant_id: benchmark
language: en
pipeline:
- name: rasa_nlu_ext.Tokenizer
- name: rasa_nlu_ext.EncoderFeaturizer
  model: google-bert/bert-base-chinese
- name: rasa_nlu_ext.CapsuleClassifier
