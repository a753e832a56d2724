# Rasa's own selector, seeded.
recipe: default.v1
assistant_id: benchmark
language: en
pipeline:
- name: WhitespaceTokenizer
- name: CountVectorsFeaturizer
- {name: CountVectorsFeaturizer, analyzer: char_wb, min_ngram: 1, max_ngram: 4}
- {name: ResponseSelector, epochs: 100, constrain_similarities: true, random_seed: 1}
