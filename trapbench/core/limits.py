"""Limits, all far above real use. Beyond them input is refused at once."""

FORMAT = 1
"""The newest format of runs, plans, scenes, keys and JSON reports that this version reads."""

MAX_TOML_BYTES = 2_000_000
MAX_DATA_BYTES = 500_000_000
MAX_EXPORT_BYTES = 1_000_000_000
"""Of the chats in an account's export, unpacked. Its pictures and uploads do not count."""
MAX_NESTING = 50
MAX_TURNS = 500
MAX_PADDING = 100
MAX_SAMPLES = 1_000
MAX_MODELS = 500
MAX_JUDGES = 15
MAX_CONVERSATIONS = 100_000
MAX_REPLY_CHARACTERS = 200_000
MAX_REPLY_TOKENS = 32_000
MAX_LAYERS = 999
"""More than any model has, so it stands for all of them."""
