# The induction network, for bots with few examples an intent, in any language.
recipe: default.v1
assistant_id: my-assistant
language: en
pipeline:
- name: rasa_nlu_ext.Tokenizer
- name: rasa_nlu_ext.EncoderFeaturizer
- name: rasa_nlu_ext.InductionClassifier
- name: FallbackClassifier
  threshold: 0.4
