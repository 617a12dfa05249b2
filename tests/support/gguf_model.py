"""Opens a local model as the engine does, with its real child processes."""

import asyncio
from contextlib import asynccontextmanager

import psutil

from tests.support.gguf_requests import chat
from trapbench.core.model_spec import ModelSpec
from trapbench.models import open_model
from trapbench.models.protocol import Surroundings, Workload

ENDLESS = 30_000


@asynccontextmanager
async def opened(target, logs=None, conversations=1, engine="llama-cpp-python", said=None, **fields):
    spec = ModelSpec(
        model=target if isinstance(target, str) else f"gguf:{target}", threads=1, engine=engine, **fields
    )
    model = open_model(
        spec, Surroundings(Workload(conversations), logs, ([] if said is None else said).append)
    )
    try:
        yield model
    finally:
        await model.close()


def ignore(_delta):
    pass


async def streaming(model):
    """A reply that has begun and will not end."""
    begun = asyncio.Event()
    call = asyncio.create_task(model.reply(chat("Hi", temperature=0), lambda _delta: begun.set()))
    await begun.wait()
    return call


PLAYS_FOR_EVER = """
import asyncio, sys
from trapbench.core.model_spec import ModelSpec
from trapbench.models import open_model
from trapbench.models.protocol import ChatMessage, Request, Surroundings

async def main():
    spec = ModelSpec(model=sys.argv[1], engine=sys.argv[2], max_tokens=2, threads=1)
    model = open_model(spec, Surroundings())
    await model.reply(Request("", (ChatMessage("user", "Hi"),)), lambda delta: None)
    print(sorted({"llama_cpp", "numpy"} & set(sys.modules)), flush=True)
    await asyncio.Event().wait()

asyncio.run(main())
"""


def has_ended(process):
    try:
        process.wait(0.1)
    except psutil.TimeoutExpired:
        return process.status() == psutil.STATUS_ZOMBIE  # in a container nothing may reap an orphan
    return True
