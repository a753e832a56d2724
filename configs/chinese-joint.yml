# Chinese intents and entities from one fine-tuned encoder.
# google-bert/bert-base-chinese and nghuyong/ernie-3.0-base-zh fit here too.
recipe: default.v1
assistant_id: my-assistant
language: zh
pipeline:
- name: rasa_nlu_ext.Tokenizer
- name: rasa_nlu_ext.BertCRFExtractor
  model: hfl/chinese-roberta-wwm-ext
  intent_classification: true
- name: EntitySynonymMapper
- name: FallbackClassifier
  threshold: 0.4
