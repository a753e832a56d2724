# Rasa's own cost: a pipeline with nothing to learn.
recipe: default.v1
assistant_id: benchmark
language: en
pipeline:
- name: WhitespaceTokenizer
- name: EntitySynonymMapper
