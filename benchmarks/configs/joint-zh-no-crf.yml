# The joint model on a Chinese encoder, without the CRF.
recipe: default.v1
assistant_id: benchmark
language: zh
pipeline:
- name: rasa_nlu_ext.Tokenizer
- name: rasa_nlu_ext.BertCRFExtractor
  intent_classification: true
  model: google-bert/bert-base-chinese
  use_crf: false
