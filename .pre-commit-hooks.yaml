- id: rasa-nlu-ext-validate
  name: rasa-nlu-ext validate
  description: Check staged Rasa NLU files against the whole data set.
  entry: rasa-nlu-ext validate --staged
  language: python
  files: (?i)\.(ya?ml|json|md|toml)$
  require_serial: true
  # Warnings do not fail the hook, and pre-commit hides the output of a hook that passes.
  verbose: true
