"""Errors that reach the user. Each message names the cause and says what to do next."""

DONE, UNFINISHED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130
"""A command's exit statuses."""


class TrapbenchError(Exception):
    """Shown as its message, never as a traceback."""


class InputError(TrapbenchError):
    """A file, a folder or an argument that cannot be used."""


class StoreError(TrapbenchError):
    """The run could not be written to; what is already on disk is whole."""


class ModelError(TrapbenchError):
    """A model gave no usable answer."""


class CallFailedError(ModelError):
    """One call failed for good. Its conversation stops; the model's other conversations go on."""


class ContextFullError(CallFailedError):
    """The conversation no longer fits the context that its server has."""


class ModelUnavailableError(ModelError):
    """No call to this model can succeed now: a wrong key, a broken file, spent credit."""


class BudgetError(ModelUnavailableError):
    """The run's budget allows no further call to this model."""

    def __str__(self) -> str:
        return f"{self.args[0]}; raise it with `trapbench resume RUN --budget DOLLARS`"


EXPECTED = (TrapbenchError, OSError)
"""What the user is told of. Anything else is a fault of ours, and keeps its traceback."""


def explain(error: TrapbenchError | OSError) -> str:
    if isinstance(error, OSError):
        return f"{error.filename or 'trapbench'}: {error.strerror or error}"
    return str(error)
