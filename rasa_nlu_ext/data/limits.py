"""The largest input that is read. Each limit is far above the largest bots known."""

MAX_FILE_BYTES = 64 * 2**20
MAX_FILE_LINES = 3_000_000
MAX_NODES = 3_000_000
MAX_DEPTH = 100
# What a file's aliases may add to it, counted in characters.
MAX_ALIAS_GROWTH = 2_000_000
# Rasa's annotation pattern takes time in proportion to the product of these two.
MAX_EXAMPLE_CHARACTERS = 20_000
MAX_EXAMPLE_BRACKETS = 200
