"""Training files to examples that know their file and line."""
