# configs/accurate.yml, for intents alone.
recipe: default.v1
assistant_id: benchmark
language: en
pipeline:
- name: rasa_nlu_ext.Tokenizer
- name: rasa_nlu_ext.EncoderFeaturizer
  model: sentence-transformers/all-mpnet-base-v2
- name: rasa_nlu_ext.EncoderFeaturizer
  model: intfloat/e5-base-v2
- name: rasa_nlu_ext.LVQClassifier
  kernel_scale: 3
  ngram_share: 0.08
