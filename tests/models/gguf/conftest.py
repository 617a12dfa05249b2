from importlib.util import find_spec

# Without the `local` extra only the parts that need none are tested.
if not find_spec("llama_cpp"):
    collect_ignore = [
        f"test_{name}.py" for name in ("batching", "convert", "generation", "model", "vocabulary")
    ]
