# For English bots that will trade time for accuracy: two larger encoders side by side.
recipe: default.v1
assistant_id: my-assistant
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
- name: rasa_nlu_ext.BertCRFExtractor  # skipped if no entity is annotated
- name: EntitySynonymMapper
- name: rasa_nlu_ext.RetrievalSelector  # skipped if there is no retrieval intent
  kernel_scale: 3
  ngram_share: 0.08
- name: FallbackClassifier
  threshold: 0.4
