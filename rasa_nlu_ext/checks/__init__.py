"""The data checker: examples and vectors to findings, one module a rule."""
