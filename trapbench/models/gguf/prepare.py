"""The child process that fetches a model and finds out what it can do."""

import faulthandler
from pathlib import Path

from trapbench.core.processes.parent import Parent, serve
from trapbench.models.gguf.finder import parts_of
from trapbench.models.gguf.header import read_metadata
from trapbench.models.gguf.messages import Prepared
from trapbench.models.gguf.template import ChatFormat, find_thinking

_TEMPLATE_SECONDS = 60


def inspect_file(path: Path) -> Prepared:
    metadata = read_metadata(path)
    chat = ChatFormat(path, metadata)
    return Prepared(parts_of(path)[0], metadata, find_thinking(chat.plain), chat.no_tools_because)


def _prepare(parent: Parent) -> None:
    provider, target = parent.inbox.get()
    if provider == "hf":
        from trapbench.models.gguf.hub import fetch

        path = fetch(target, parent.send)
    else:
        path = Path(target)
    # The sandbox keeps a template from the machine, but not from looping for ever.
    faulthandler.dump_traceback_later(_TEMPLATE_SECONDS, exit=True)
    parent.send(inspect_file(path))


if __name__ == "__main__":
    serve(_prepare)
