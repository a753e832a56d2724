# The recommended pipeline. It trains on any bot as it is, in any language.
recipe: default.v1
assistant_id: my-assistant
language: en  # Rasa requires it; our components go by the training text instead

pipeline:
- name: rasa_nlu_ext.Tokenizer
- name: rasa_nlu_ext.EncoderFeaturizer
- name: rasa_nlu_ext.LVQClassifier
- name: rasa_nlu_ext.BertCRFExtractor  # skipped if no entity is annotated
- name: EntitySynonymMapper
- name: rasa_nlu_ext.RetrievalSelector  # skipped if there is no retrieval intent, such as faq/hours
- name: FallbackClassifier
  threshold: 0.4

# Keep your own policies if you have them. These two train in a moment, and follow rules and stories to the letter.
policies:
- name: MemoizationPolicy
- name: RulePolicy
