# capsule-zh with one part left out, to show what it buys.
recipe: default.v1
assistant_id: benchmark
language: en
pipeline:
- name: rasa_nlu_ext.Tokenizer
- name: rasa_nlu_ext.EncoderFeaturizer
  model: google-bert/bert-base-chinese
- name: rasa_nlu_ext.CapsuleClassifier
  use_bilstm: false
