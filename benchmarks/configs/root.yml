# The root config.yml's pipeline without its fallback, which would hide the predicted intent.
recipe: default.v1
assistant_id: benchmark
language: en
pipeline:
- name: rasa_nlu_ext.Tokenizer
- name: rasa_nlu_ext.EncoderFeaturizer
- name: rasa_nlu_ext.LVQClassifier
- name: rasa_nlu_ext.BertCRFExtractor
- name: EntitySynonymMapper
- name: rasa_nlu_ext.RetrievalSelector
