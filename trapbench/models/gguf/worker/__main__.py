import time

from trapbench.core.errors import ModelUnavailableError
from trapbench.core.processes.parent import Parent, serve
from trapbench.models.gguf.messages import Cancel

_IDLE_SECONDS = 0.005


def _work(parent: Parent) -> None:
    try:
        from trapbench.models.gguf.worker.scheduler import Scheduler
    except (ImportError, OSError, RuntimeError) as error:
        raise ModelUnavailableError(
            f"llama-cpp-python is installed but does not load ({error}); "
            'install it again, or set engine = "llama-server"'
        ) from None

    scheduler = Scheduler(parent.inbox.get())
    parent.send(scheduler.loaded)
    while True:
        while scheduler.is_empty or not parent.inbox.empty():
            message = parent.inbox.get()
            if isinstance(message, Cancel):
                scheduler.cancel(message.number)
            else:
                scheduler.submit(message)
        if events := scheduler.step():
            parent.send(*events)
        elif not scheduler.is_running:  # every sequence is held for a conversation's next turn
            time.sleep(_IDLE_SECONDS)


if __name__ == "__main__":
    serve(_work)
