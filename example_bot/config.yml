recipe: default.v1
assistant_id: bike-rental
language: en

importers:
- name: rasa_nlu_ext.ValidatingImporter

pipeline:
- name: rasa_nlu_ext.Tokenizer
- name: rasa_nlu_ext.EncoderFeaturizer
- name: rasa_nlu_ext.LVQClassifier
- name: rasa_nlu_ext.BertCRFExtractor
- name: EntitySynonymMapper
- name: rasa_nlu_ext.RetrievalSelector
  corpus: small_talk.jsonl
  corpus_intent: small_talk
- name: FallbackClassifier
  threshold: 0.4

policies:
- name: MemoizationPolicy
  max_history: 2
- name: RulePolicy
