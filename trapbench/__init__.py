"""Play a scene with traps against language models, and score what they wrote."""

__version__ = "0.1.0"
