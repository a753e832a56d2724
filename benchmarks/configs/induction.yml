# The induction network on the default encoder.
recipe: default.v1
assistant_id: benchmark
language: en
pipeline:
- name: rasa_nlu_ext.Tokenizer
- name: rasa_nlu_ext.EncoderFeaturizer
- name: rasa_nlu_ext.InductionClassifier
