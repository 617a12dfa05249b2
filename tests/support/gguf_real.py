"""The real SmolLM2, downloaded by name and converted once for a test session."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.util import find_spec

import pytest

from trapbench.core.model_spec import ModelSpec
from trapbench.models import open_model
from trapbench.models.gguf.finder import converted_folder
from trapbench.models.protocol import Surroundings

SMOL = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"


@cache
def smol_gguf():
    """The file. It lies in the session's cache folder, so a plan that names SMOL finds it too."""
    if not find_spec("llama_cpp"):
        pytest.skip("the local extra is not installed")
    model = open_model(ModelSpec(model=SMOL), Surroundings())
    with ThreadPoolExecutor(1) as thread:  # the caller may be inside an event loop
        thread.submit(asyncio.run, model.describe()).result()
    (path,) = converted_folder().glob("*SmolLM2-135M-Instruct*.gguf")
    return path
