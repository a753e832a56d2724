# The joint model.
recipe: default.v1
assistant_id: benchmark
language: en
pipeline:
- name: rasa_nlu_ext.Tokenizer
- name: rasa_nlu_ext.BertCRFExtractor
  intent_classification: true
