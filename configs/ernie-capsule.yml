# ERNIE, a BiLSTM and capsules, for Chinese intents. google-bert/bert-base-chinese fits here too.
# For any other language, leave `model` out.
recipe: default.v1
assistant_id: my-assistant
language: zh
pipeline:
- name: rasa_nlu_ext.Tokenizer
- name: rasa_nlu_ext.EncoderFeaturizer
  model: nghuyong/ernie-3.0-base-zh
- name: rasa_nlu_ext.CapsuleClassifier
- name: FallbackClassifier
  threshold: 0.4
