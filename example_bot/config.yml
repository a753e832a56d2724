recipe: default.v1
assistant_id: bike-rental
language: en

pipeline:
- name: rasa_nlu_ext.Tokenizer
- name: rasa_nlu_ext.EncoderFeaturizer
- name: rasa_nlu_ext.LVQClassifier
- name: FallbackClassifier
  threshold: 0.4

policies:
- name: MemoizationPolicy
  max_history: 2
- name: RulePolicy
